/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/handlers.h"

#include <errno.h>
#include <signal.h>

enum {
	DEFAULT_HANDLER = 0,
	IGNORING_HANDLER = 1,
	HAS_RESTORER = 0x04000000, /* the kernel's SA_RESTORER */
};

static long change(int signal, const struct action *new, struct action *old)
{
	return system_call(rt_sigaction, (uint64_t)signal, address_of(new), address_of(old),
			   sizeof(uint64_t));
}

static struct action action_of(int signal)
{
	struct action action = { 0 };

	change(signal, NULL, &action);
	return action;
}

static void divert(struct handlers *handlers, int signal, struct action *action)
{
	if (action->handler <= IGNORING_HANDLER)
		return;
	handlers->addresses[signal] = action->handler;
	handlers->flags[signal] = action->flags;
	action->handler = address_of(at_place(ENTRY_SIGNAL));
	action->flags |= SA_SIGINFO;
}

/* SIGPIPE dumps no core. It is watched since a process that it ends has not failed. */
static bool is_watched(int signal)
{
	return signal_bit(signal) &
	       (signal_bit(SIGQUIT) | signal_bit(SIGILL) | signal_bit(SIGTRAP) |
		signal_bit(SIGABRT) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
		signal_bit(SIGSEGV) | signal_bit(SIGXCPU) | signal_bit(SIGXFSZ) |
		signal_bit(SIGSYS) | signal_bit(SIGPIPE));
}

static void watch_default(struct handlers *handlers, int signal)
{
	const struct action own = { .handler = address_of(at_place(ENTRY_SIGNAL)),
				    .flags = SA_SIGINFO | SA_ONSTACK | HAS_RESTORER,
				    .restorer = address_of(at_place(ENTRY_FATAL)),
				    .mask = UINT64_MAX };

	/* Linux spares the first process of a pid namespace the signals that it does not handle. */
	if (is_watched(signal) && !this_process()->is_leaving &&
	    action_of(signal).handler == DEFAULT_HANDLER && system_call(getpid, 0) != 1)
		change(signal, &own, &handlers->defaults[signal]);
}

/* What the program takes an action to be, given the runtime at the address `runtime`. */
static struct action reveal(const struct handlers *handlers, uint64_t runtime, int signal,
			    struct action action)
{
	bool was_reset;

	if (action.handler == runtime + ENTRY_SIGNAL && action.restorer == runtime + ENTRY_FATAL &&
	    is_watched(signal))
		action = handlers->defaults[signal];
	/* SA_RESETHAND resets the handler, but leaves the flags. */
	was_reset = action.handler == DEFAULT_HANDLER && action.flags & SA_RESETHAND &&
		    handlers->addresses[signal];
	if (action.handler != runtime + ENTRY_SIGNAL && !was_reset)
		return action;
	action.handler = was_reset ? DEFAULT_HANDLER : handlers->addresses[signal];
	if (!(handlers->flags[signal] & SA_SIGINFO))
		action.flags &= ~(uint64_t)SA_SIGINFO;
	return action;
}

bool handlers_take_over(struct handlers *handlers, const struct process *earlier)
{
	uint64_t runtime = address_of(earlier) - PROCESS_PLACE;
	bool may_be_held = false;

	for (int signal = 1; signal <= SIGNAL_COUNT; signal++) {
		struct action action = action_of(signal);
		bool has_handler = action.handler > IGNORING_HANDLER;

		if (earlier && action.handler == runtime + ENTRY_SIGNAL)
			action = reveal(&earlier->handlers, runtime, signal, action);
		else if (earlier && earlier->handlers.kept & signal_bit(signal))
			may_be_held = true;
		divert(handlers, signal, &action);
		if (has_handler)
			change(signal, &action, NULL);
		watch_default(handlers, signal);
	}
	return may_be_held;
}

void handlers_give_back(struct handlers *handlers, bool only_defaults)
{
	for (int signal = 1; signal <= SIGNAL_COUNT; signal++) {
		struct action action = action_of(signal);

		if (action.handler != address_of(at_place(ENTRY_SIGNAL)))
			continue;
		action = reveal(handlers, address_of(annex), signal, action);
		if (action.handler == DEFAULT_HANDLER || !only_defaults)
			change(signal, &action, NULL);
		else
			handlers->kept |= signal_bit(signal);
	}
}

long handlers_change(struct thread *thread)
{
	const uint64_t *r = thread->registers;
	int signal = (int)r[RDI];
	struct action new = { 0 }, old;
	long ret;

	if (r[R10] != sizeof(uint64_t) || signal < 1 || signal > SIGNAL_COUNT ||
	    (r[RSI] && !can_read(r[RSI], sizeof(new))))
		return programs_system_call(thread);
	old = reveal(thread->handlers, address_of(annex), signal, action_of(signal));
	if (r[RSI]) {
		__builtin_memcpy(&new, pointer_to(r[RSI]), sizeof(new));
		divert(thread->handlers, signal, &new);
		ret = change(signal, &new, NULL);
		if (ret < 0)
			return ret;
		if (new.handler == DEFAULT_HANDLER)
			watch_default(thread->handlers, signal);
	}
	if (!r[RDX])
		return 0;
	if (!can_write(r[RDX], sizeof(old)))
		return -EFAULT;
	__builtin_memcpy(pointer_to(r[RDX]), &old, sizeof(old));
	return 0;
}

void handlers_note_delivery(struct handlers *handlers, int signal)
{
	if (handlers->flags[signal] & SA_RESETHAND)
		watch_default(handlers, signal);
}

void handlers_set_default(int signal)
{
	change(signal, &(struct action){ .handler = DEFAULT_HANDLER }, NULL);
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

void signals_release(struct thread *thread)
{
	uint64_t held = thread->held;

	if (!held || thread->put_off)
		return;
	thread->held = 0;
	system_call(rt_sigprocmask, SIG_UNBLOCK, address_of(&held), 0, sizeof(held));
}
