/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/put_off.h"

#include "capture/step/runtime/handlers.h"

extern IN_IMAGE const char resume[], resumed[], call_unless_signalled[], call_made[],
	call_abandoned[];

#define STACK_AUTODISARM (UINT32_C(1) << 31) /* the kernel's SS_AUTODISARM */

enum {
	RED_ZONE = 128,
	XSAVE_ALIGNMENT = 64,
	/* The registers of FXSAVE, whose last bytes say whether more follow, and how much. */
	FXSAVE_SIZE = 512,
	FXSAVE_MAGIC_AT = 464,
	XSAVE_MAGIC = 0x46505853,
};

/*
 * These lie at the bottom of the runtime's stack. There are several only if the kernel began their
 * handlers at once, and then the one that it began first is the last to be put off.
 */
struct put_off {
	struct put_off *next;
	uint64_t address, size; /* of the frame as it was, with its floating-point registers */
	uint64_t handler_mask;
	struct signal_frame frame;
};

static uint64_t size_of(const struct signal_frame *frame)
{
	const uint32_t *words = pointer_to(frame->floating_point + FXSAVE_MAGIC_AT);

	return frame->floating_point + (words[0] == XSAVE_MAGIC ? words[1] : FXSAVE_SIZE) -
	       address_of(frame);
}

static bool is_between(uint64_t address, const char *start, const char *end)
{
	return address >= address_of(start) && address < address_of(end);
}

void put_off(struct thread *thread, struct signal_frame *frame)
{
	uint64_t handler_mask = signals_hold_all(thread), *rip = &frame->registers[REG_RIP];
	struct put_off *last = thread->put_off;
	struct put_off *kept = pointer_to(last ? align_up(address_of(&last->frame) + last->size, 8)
					       : address_of(thread) - THREAD_STACK_SIZE);

	*kept = (struct put_off){ .next = last,
				  .address = address_of(frame),
				  .size = size_of(frame),
				  .handler_mask = handler_mask };
	__builtin_memcpy(&kept->frame, frame, kept->size);
	thread->put_off = kept;
	thread->held = ~frame->mask;
	frame->mask = UINT64_MAX;
	if (is_between(*rip, resume, resumed))
		*rip = address_of(resume);
	if (is_between(*rip, call_unless_signalled, call_made))
		*rip = address_of(call_abandoned);
	return_from_signal(frame);
}

static bool is_on(const stack_t *stack, uint64_t address)
{
	return address - address_of(stack->ss_sp) < stack->ss_size;
}

struct signal_frame *put_off_take(struct thread *thread)
{
	const struct put_off *kept = thread->put_off;
	uint64_t rsp = thread->registers[RSP], address = rsp - RED_ZONE - kept->size;
	struct signal_frame *frame;

	if (is_on(&kept->frame.stack, kept->address) && !is_on(&kept->frame.stack, rsp))
		address = kept->address;
	address -= (address - kept->address) % XSAVE_ALIGNMENT;
	frame = pointer_to(address);
	__builtin_memcpy(frame, &kept->frame, kept->size);
	frame->floating_point += address - kept->address;
	frame_take_registers(frame, thread, UINT32_MAX);
	frame->registers[REG_RIP] = thread->resume;
	frame->registers[REG_EFL] = thread->flags;
	frame->mask = ~thread->held;
	thread->held = ~kept->handler_mask;
	thread->flags = 0;
	thread->put_off = kept->next;
	return frame;
}

/* Returning from a frame that has no floating-point registers resets them. */
void put_off_resume(const struct signal_frame *frame)
{
	struct signal_frame start = { .context_flags = frame->context_flags,
				      .stack = frame->stack,
				      .registers = { [REG_RIP] = address_of(resume),
						     [REG_CSGSFS] = frame->registers[REG_CSGSFS] },
				      .mask = UINT64_MAX };

	if ((uint32_t)start.stack.ss_flags & STACK_AUTODISARM)
		start.stack = (stack_t){ .ss_flags = SS_DISABLE };
	return_from_signal(&start);
}
