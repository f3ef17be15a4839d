/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/handlers.h"

#include <errno.h>
#include <signal.h>

/* As the kernel takes it, which is not the C library's struct sigaction. */
struct action {
	uint64_t handler, flags, restorer, mask;
};

enum {
	DEFAULT_HANDLER = 0,
	IGNORING_HANDLER = 1,
};

static uint64_t own_handler(void)
{
	return address_of(at_place(ENTRY_SIGNAL));
}

static long change(uint64_t signal, const struct action *new, struct action *old)
{
	return system_call(rt_sigaction, signal, address_of(new), address_of(old),
			   sizeof(uint64_t));
}

static void divert(struct handlers *handlers, uint64_t signal, struct action *action)
{
	if (action->handler <= IGNORING_HANDLER)
		return;
	handlers->addresses[signal] = action->handler;
	handlers->want_info[signal] = action->flags & SA_SIGINFO;
	action->handler = own_handler();
	action->flags |= SA_SIGINFO;
}

/*
 * Puts the program's own handler into `action`, if it has the handler of the runtime at the address
 * `runtime`.
 */
static void reveal(const struct handlers *handlers, uint64_t runtime, uint64_t signal,
		   struct action *action)
{
	/* SA_RESETHAND resets the handler, but leaves the flags. */
	bool was_reset = action->handler == DEFAULT_HANDLER && action->flags & SA_RESETHAND &&
			 handlers->addresses[signal];

	if (action->handler != runtime + ENTRY_SIGNAL && !was_reset)
		return;
	action->handler = was_reset ? DEFAULT_HANDLER : handlers->addresses[signal];
	if (!handlers->want_info[signal])
		action->flags &= ~(uint64_t)SA_SIGINFO;
}

void handlers_take_over(struct handlers *handlers)
{
	uint64_t earlier = settings()->earlier_region;

	for (uint64_t signal = 1; signal <= SIGNAL_COUNT; signal++) {
		struct action action = { 0 };

		if (change(signal, NULL, &action) < 0 || action.handler <= IGNORING_HANDLER)
			continue;
		if (earlier)
			reveal(pointer_to(earlier + PROCESS_PLACE + PROCESS_HANDLERS), earlier,
			       signal, &action);
		divert(handlers, signal, &action);
		change(signal, &action, NULL);
	}
}

void handlers_give_back(const struct handlers *handlers)
{
	for (uint64_t signal = 1; signal <= SIGNAL_COUNT; signal++) {
		struct action action = { 0 };

		if (change(signal, NULL, &action) < 0 || action.handler != own_handler())
			continue;
		reveal(handlers, address_of(region), signal, &action);
		change(signal, &action, NULL);
	}
}

long handlers_change(struct thread *thread)
{
	const uint64_t *r = thread->registers, signal = (uint32_t)r[RDI];
	struct action new = { 0 }, old = { 0 };
	long ret;

	if (r[R10] != sizeof(uint64_t) || signal - 1 >= SIGNAL_COUNT ||
	    (r[RSI] && !can_read(r[RSI], sizeof(new))))
		return programs_system_call(thread);
	change(signal, NULL, &old);
	reveal(thread->handlers, address_of(region), signal, &old);
	if (r[RSI]) {
		__builtin_memcpy(&new, pointer_to(r[RSI]), sizeof(new));
		divert(thread->handlers, signal, &new);
		ret = change(signal, &new, NULL);
		if (ret < 0)
			return ret;
	}
	if (!r[RDX])
		return 0;
	if (!can_write(r[RDX], sizeof(old)))
		return -EFAULT;
	__builtin_memcpy(pointer_to(r[RDX]), &old, sizeof(old));
	return 0;
}

void handlers_rearm(int signal)
{
	struct action action = { 0 };

	if (change((uint64_t)signal, NULL, &action) < 0 || action.handler != DEFAULT_HANDLER ||
	    !(action.flags & SA_RESETHAND))
		return;
	action.handler = own_handler();
	change((uint64_t)signal, &action, NULL);
}

uint64_t signals_hold_all(struct thread *thread)
{
	const uint64_t all = UINT64_MAX;
	uint64_t mask = 0;

	system_call(rt_sigprocmask, SIG_BLOCK, address_of(&all), address_of(&mask), sizeof(mask));
	mask &= ~thread->held;
	thread->held = ~mask;
	return mask;
}
