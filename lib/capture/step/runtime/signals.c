/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/signals.h"

#include "capture/step/runtime/departure.h"
#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/put_off.h"
#include "capture/step/runtime/trail.h"

extern IN_IMAGE const char resumed[], resume_end[], syscall_made[];

/* For these faults si_addr is the instruction's address, so it moves with RIP. */
static void set_rip(struct signal_frame *frame, uint64_t rip)
{
	siginfo_t *info = &frame->info;
	int signal = info->si_signo;

	if ((signal == SIGILL || signal == SIGFPE || signal == SIGTRAP || signal == SIGSYS) &&
	    info->si_code > 0 && address_of(info->si_addr) == frame->registers[REG_RIP])
		info->si_addr = pointer_to(rip);
	frame->registers[REG_RIP] = rip;
}

/* Moves a frame from the code that makes all system calls to the place that it was called from. */
static void undo_system_call(const struct thread *thread, struct signal_frame *frame, bool is_gone)
{
	uint64_t rip = frame->registers[REG_RIP];

	if (rip < address_of(at_place(ENTRY_SYSCALL)) || rip >= address_of(at_place(ENTRY_SIGNAL)))
		return;
	frame->registers[REG_RCX] = thread->syscall_next;
	if (rip >= address_of(syscall_made))
		set_rip(frame, is_gone ? thread->syscall_next : thread->syscall_return);
	else
		set_rip(frame, is_gone ? thread->syscall_next - SYSCALL_SIZE
				       : address_of(at_place(exit_at(thread->exit)->back)));
}

/* Makes the frame show the program's own state, except for RIP. */
static void undo_translation(struct thread *thread, struct signal_frame *frame, uint32_t place)
{
	struct placed_mark *placed = &thread->interrupted;
	struct mark *mark = &placed->mark;

	*placed = tables_mark_at(place);
	if (mark->kind == MARK_COPIED) {
		mark->offset += (uint16_t)(place - placed->place);
		placed->restart = place;
	}
	if (mark->has_flags_in_ax)
		frame->registers[REG_EFL] =
			with_arithmetic_flags(frame->registers[REG_EFL], frame->registers[REG_RAX]);
	thread->interrupted_target =
		mark->kind == MARK_RETURNING ? thread->target : frame->registers[REG_RDX];
	frame->registers[REG_RSP] += mark->has_pushed * sizeof(uint64_t);
	if (mark->has_spoilt_slot)
		((uint64_t *)pointer_to(frame->registers[REG_RSP]))[-1] =
			thread->interrupted_target;
	frame_take_registers(frame, thread, mark->spills);
	if (mark->kind == MARK_SEEKING || mark->kind == MARK_RETURNING)
		placed->owner = thread->exit;
	if (mark->kind == MARK_RESUMING)
		*placed = tables_mark_at((uint32_t)(thread->resume - address_of(annex)));
}

bool signal_arrives(struct thread *thread, struct signal_frame *frame)
{
	uint64_t *rip = &frame->registers[REG_RIP];

	/* From here on no other thread can declare this one gone. */
	__atomic_store_n(&thread->presence.is_parked, false, __ATOMIC_SEQ_CST);
	if (*rip >= address_of(resumed) && *rip < address_of(resume_end)) {
		frame_take_registers(frame, thread, UINT32_MAX);
		*rip = thread->resume;
		thread->presence.is_gone = thread->is_going;
	}
	undo_system_call(thread, frame, thread->presence.is_gone);
	if (thread->presence.is_gone)
		return false;
	if (*rip - address_of(annex) < CODE_PLACE)
		put_off(thread, frame);
	thread->signal_stack = address_of(frame->stack.ss_sp);
	thread->signal_stack_size = frame->stack.ss_size;
	thread->interrupted.place = 0;
	if (is_in_annex(*rip))
		undo_translation(thread, frame, (uint32_t)(*rip - address_of(annex)));
	return true;
}

/*
 * Works out where the program was, and ends the trail there. After a branch that was taken, the
 * signal comes at the start of the next fragment.
 */
static struct interruption settle(struct thread *thread, const struct signal_frame *frame)
{
	const struct placed_mark *placed = &thread->interrupted;
	struct interruption at = { .frame = address_of(frame), .pc = frame->registers[REG_RIP] };
	const struct fragment_facts *owner;

	if (!placed->place)
		return at;
	if (placed->mark.kind >= MARK_TAKEN) {
		at.pc = flow_stop_at_target(thread, exit_at(placed->owner),
					    thread->interrupted_target);
		return at;
	}
	owner = &fragment_at(placed->owner)->facts;
	at.pc = owner->pc + placed->mark.offset;
	if (placed->mark.kind == MARK_ENTERING) {
		trail_stop_at_entry(thread, owner->id);
	} else {
		at.fragment = placed->owner;
		at.restart = placed->restart;
		at.detail = thread->trail->detail;
		trail_put(thread, TRAIL_STOP, placed->mark.offset, owner->id);
	}
	return at;
}

void signal_takes_default(int signal, siginfo_t *info, uint64_t *context)
{
	struct signal_frame *frame = pointer_to(address_of(context) - FRAME_CONTEXT);

	handlers_set_default(signal);
	system_call(rt_tgsigqueueinfo, (uint64_t)system_call(getpid, 0),
		    (uint64_t)system_call(gettid, 0), (uint64_t)signal, address_of(info));
	frame->mask = ~signal_bit(signal);
	return_from_signal(frame);
}

static _Noreturn void end_process(struct thread *thread, struct signal_frame *frame)
{
	if (frame->info.si_signo == SIGPIPE)
		note_ending(thread, true);
	else
		depart_to_crash(thread);
	*thread->sequence_field = 0;
	process_unlock();
	signal_takes_default(frame->info.si_signo, &frame->info, &frame->context_flags);
}

/*
 * The handler gets the registers of the interrupted code, except for its arguments and
 * its stack.
 */
void signal_deliver(struct thread *thread, struct signal_frame *frame)
{
	int signal = frame->info.si_signo;
	struct interruption at;

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		thread->registers[i] = *frame_register(frame, i);
	if (frame->registers[REG_EFL] & TRAP_FLAG)
		cache_abandon(thread, LOSS_DEBUGGING);
	at = settle(thread, frame);
	frame_take_registers(frame, thread, UINT32_MAX);
	set_rip(frame, at.pc);
	thread->interruptions[thread->interruption_count++ % KEPT_INTERRUPTIONS] = at;
	if (frame->return_address == address_of(at_place(ENTRY_FATAL)))
		end_process(thread, frame);
	handlers_note_delivery(thread->handlers, signal);
	trail_put(thread, TRAIL_SIGNAL, 0, (uint32_t)thread->registers[RSP]);
	thread->registers[RAX] = 0;
	thread->registers[RDI] = (uint64_t)signal;
	thread->registers[RSI] = address_of(&frame->info);
	thread->registers[RDX] = address_of(&frame->context_flags);
	thread->registers[RSP] = address_of(frame);
	flow_begin_range(thread, thread->handlers->addresses[signal]);
}

/* Finds the latest interruption with this frame. Any later ones were abandoned by longjmp(). */
static struct interruption take_interruption(struct thread *thread,
					     const struct signal_frame *frame)
{
	for (uint32_t age = 1; age <= KEPT_INTERRUPTIONS; age++) {
		struct interruption *kept =
			&thread->interruptions[(thread->interruption_count - age) %
					       KEPT_INTERRUPTIONS];
		struct interruption at = *kept;

		if (at.frame == address_of(frame)) {
			kept->frame = 0;
			thread->interruption_count -= age;
			return at;
		}
	}
	return (struct interruption){ 0 };
}

/* Resuming in the same fragment, where possible, leaves the counts as if no signal had come. */
void signal_prepare_return(struct thread *thread)
{
	struct signal_frame *frame = frame_to_return_from(thread);
	struct interruption at;
	const struct fragment *fragment;

	if (!can_read(address_of(&frame->registers[REG_RIP]), sizeof(uint64_t)))
		return;
	at = take_interruption(thread, frame);
	fragment = fragment_at(at.fragment);
	thread->registers[RSP] = frame->registers[REG_RSP];
	thread->registers[R11] = frame->registers[REG_R11];
	trail_put(thread, TRAIL_END, 0, 0);
	trail_put(thread, TRAIL_SIGNAL_RETURN, 0, (uint32_t)thread->registers[RSP]);
	if (fragment_is_good(fragment) && !fragment->facts.checks_itself &&
	    at.pc == frame->registers[REG_RIP]) {
		trail_put(thread, TRAIL_RESUME, fragment->facts.id,
			  (uint32_t)(at.pc - fragment->facts.pc));
		thread->trail->detail = at.detail;
		thread->resume = address_of(at_place(at.restart));
	} else {
		flow_begin_range(thread, frame->registers[REG_RIP]);
	}
	frame->registers[REG_RIP] = thread->resume;
	frame->registers[REG_R11] = flow_resumed_r11(thread);
}
