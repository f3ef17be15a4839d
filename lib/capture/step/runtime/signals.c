/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/signals.h"

#include <signal.h>
#include <sys/ucontext.h>
#include <time.h>

#include "capture/step/runtime/flow.h"
#include "capture/step/runtime/handlers.h"
#include "capture/step/runtime/log.h"

extern IN_IMAGE const char resume_check[], resume_release[], resumed[], resume_end[];

/* Linux's struct rt_sigframe. */
struct signal_frame {
	uint64_t return_address;
	uint64_t context_flags, link;
	stack_t stack;
	uint64_t registers[NGREG];
	uint64_t floating_point, reserved[8];
	uint64_t mask;
	siginfo_t info;
};

_Static_assert(offsetof(struct signal_frame, registers[REG_RSP]) == FRAME_RSP,
	       "entry.S must agree");
_Static_assert(offsetof(struct signal_frame, registers[REG_RIP]) == FRAME_RIP,
	       "entry.S must agree");

enum {
	FIRST_QUEUED_SIGNAL = 32,
	MARKER_ERRNO = 0x70656274,
};

static const uint8_t frame_slots[REGISTER_COUNT] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX,
						     REG_RSP, REG_RBP, REG_RSI, REG_RDI,
						     REG_R8,  REG_R9,  REG_R10, REG_R11,
						     REG_R12, REG_R13, REG_R14, REG_R15 };

static bool send_to_self(const siginfo_t *info)
{
	return system_call(rt_tgsigqueueinfo, (uint64_t)system_call(getpid, 0),
			   (uint64_t)system_call(gettid, 0), (uint64_t)info->si_signo,
			   address_of(info)) == 0;
}

/*
 * Queues a signal again, ahead of any others with its number. To keep that order, those are
 * dequeued and queued again behind it, up to a marker.
 */
static void send_again(const siginfo_t *info, uint64_t bit)
{
	siginfo_t other = { .si_signo = info->si_signo,
			    .si_errno = MARKER_ERRNO,
			    .si_code = SI_QUEUE };
	bool has_marker = info->si_signo >= FIRST_QUEUED_SIGNAL && send_to_self(&other);
	const struct timespec no_wait = { 0 };

	send_to_self(info);
	while (has_marker &&
	       system_call(rt_sigtimedwait, address_of(&bit), address_of(&other),
			   address_of(&no_wait), sizeof(bit)) > 0 &&
	       other.si_errno != MARKER_ERRNO)
		send_to_self(&other);
}

/* Defers a signal: it is sent again, and stays blocked until the thread leaves the runtime. */
static _Noreturn void put_off(struct thread *thread, struct signal_frame *frame)
{
	const uint64_t all = UINT64_MAX, bit = UINT64_C(1) << (frame->info.si_signo - 1);
	uint64_t *rip = &frame->registers[REG_RIP];

	system_call(rt_sigprocmask, SIG_BLOCK, address_of(&all), 0, sizeof(all));
	handlers_rearm(frame->info.si_signo);
	send_again(&frame->info, bit);
	frame->mask |= bit;
	thread->held |= bit;
	thread->has_put_off = true;
	if (*rip >= address_of(resume_release) && *rip < address_of(resumed))
		thread->held |= thread->releasing;
	if (*rip >= address_of(resume_check) && *rip < address_of(resumed))
		*rip = address_of(resume_check);
	return_from_signal(frame);
}

static void take_back_spills(const struct thread *thread, struct signal_frame *frame,
			     uint32_t spills)
{
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		if (spills >> i & 1)
			frame->registers[frame_slots[i]] = thread->registers[i];
}

/* Makes the frame show the program's own state, except for RIP. */
static void undo_translation(struct thread *thread, struct signal_frame *frame, uint32_t place)
{
	struct mark *mark = &thread->interrupted;

	*mark = cache_mark_at(place);
	if (mark->kind == MARK_COPIED) {
		mark->offset += (uint16_t)(place - mark->place);
		mark->restart = place;
	}
	if (mark->has_flags_in_ax)
		frame->registers[REG_EFL] =
			with_arithmetic_flags(frame->registers[REG_EFL], frame->registers[REG_RAX]);
	thread->interrupted_target = frame->registers[REG_RDX];
	frame->registers[REG_RSP] += mark->has_pushed * sizeof(uint64_t);
	if (mark->has_spoilt_slot)
		((uint64_t *)pointer_to(frame->registers[REG_RSP]))[-1] =
			thread->interrupted_target;
	take_back_spills(thread, frame, mark->spills);
}

void signal_arrives(struct thread *thread, struct signal_frame *frame)
{
	uint64_t *rip = &frame->registers[REG_RIP], place;

	if (*rip >= address_of(resumed) && *rip < address_of(resume_end)) {
		take_back_spills(thread, frame, UINT32_MAX);
		*rip = thread->resume;
	}
	place = *rip - address_of(region);
	if (place < CODE_PLACE)
		put_off(thread, frame);
	thread->signal_stack = address_of(frame->stack.ss_sp);
	thread->signal_stack_size = frame->stack.ss_size;
	thread->interrupted.place = 0;
	if (place < REGION_SIZE)
		undo_translation(thread, frame, (uint32_t)place);
}

static void log_interruption(struct thread *thread, enum log_kind kind,
			     const struct interruption *at)
{
	const struct fragment *fragment = fragment_at(at->fragment);

	if (at->has_begun_range && settings()->mode == ENGINE_COUNT && !at->is_unrecorded)
		log_put(thread, kind, fragment->facts.id, (uint32_t)(at->pc - fragment->pc));
}

/*
 * Works out where the program was. A branch that was taken is counted first, and the signal is then
 * treated as arriving between two fragments.
 */
static struct interruption settle(struct thread *thread, const struct signal_frame *frame)
{
	const struct mark *mark = &thread->interrupted;
	struct interruption at = { .frame = address_of(frame), .pc = frame->registers[REG_RIP] };

	if (mark->place && mark->kind >= MARK_TAKEN) {
		struct exit *exit = exit_at(mark->owner);

		at.pc = exit->kind == EXIT_INDIRECT || exit->kind == EXIT_LANDING
				? thread->interrupted_target
				: exit->target;
		if (exit->kind == EXIT_RESTART)
			flow_abort_sequence(thread);
		else if (exit->kind != EXIT_LANDING)
			flow_take_branch(thread, exit, at.pc, mark->kind == MARK_COUNTED);
	} else if (mark->place) {
		at.fragment = mark->owner;
		at.restart = mark->restart;
		at.pc = fragment_at(at.fragment)->pc + mark->offset;
		at.has_begun_range = mark->kind != MARK_ARRIVED;
	}
	at.is_unrecorded = thread->is_unrecorded;
	at.within_rsp = thread->within_rsp;
	return at;
}

/* For these faults si_addr is the instruction's address, so it must be the program's own. */
static void correct_address(siginfo_t *info, uint64_t translated, uint64_t pc)
{
	int signal = info->si_signo;

	if ((signal == SIGILL || signal == SIGFPE || signal == SIGTRAP || signal == SIGSYS) &&
	    info->si_code > 0 && address_of(info->si_addr) == translated)
		info->si_addr = pointer_to(pc);
}

/*
 * The handler gets the registers of the interrupted code, except for its arguments and
 * its stack.
 */
void signal_deliver(struct thread *thread)
{
	struct signal_frame *frame = pointer_to(thread->registers[RSP]);
	int signal = frame->info.si_signo;
	struct interruption at;

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		thread->registers[i] = frame->registers[frame_slots[i]];
	if (frame->registers[REG_EFL] & TRAP_FLAG)
		cache_abandon(thread, LOSS_DEBUGGING);
	at = settle(thread, frame);
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		frame->registers[frame_slots[i]] = thread->registers[i];
	correct_address(&frame->info, frame->registers[REG_RIP], at.pc);
	frame->registers[REG_RIP] = at.pc;
	thread->interruptions[thread->interruption_count++ % KEPT_INTERRUPTIONS] = at;
	log_interruption(thread, LOG_INTERRUPTED, &at);
	if (address_of(frame) - thread->signal_stack < thread->signal_stack_size)
		thread->within_rsp = UINT64_MAX;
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
	return (struct interruption){ .is_unrecorded = thread->is_unrecorded,
				      .within_rsp = thread->within_rsp };
}

/* Resuming in the same fragment, where possible, leaves the counts as if no signal had come. */
void signal_prepare_return(struct thread *thread, const struct exit *exit)
{
	struct signal_frame *frame = frame_to_return_from(thread);
	struct interruption at;
	const struct fragment *fragment;

	if (!can_read(address_of(&frame->registers[REG_RIP]), sizeof(uint64_t)))
		return;
	at = take_interruption(thread, frame);
	fragment = fragment_at(at.fragment);
	log_break(thread, exit->point, 0);
	thread->is_unrecorded = at.is_unrecorded;
	thread->within_rsp = at.within_rsp;
	if (fragment->is_good && !fragment->facts.checks_itself &&
	    at.pc == frame->registers[REG_RIP]) {
		log_interruption(thread, LOG_RESUMED, &at);
		log_break(thread, 0, fragment->facts.id);
		thread->resume = address_of(at_place(at.restart));
	} else {
		flow_begin_range(thread, frame->registers[REG_RIP]);
	}
	frame->registers[REG_RIP] = thread->resume;
}
