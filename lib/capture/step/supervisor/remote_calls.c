/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/remote_calls.h"

#include <errno.h>

extern const char remote_call_code[], remote_call_code_end[];

/* In the order in which remote_call_code.S reads it. */
struct saved_state {
	uint64_t signal_mask, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rip;
};

/* Some kernels do not let /proc/PID/mem write to what the process cannot. */
static bool write_words(const struct remote_calls *calls, const uint64_t *words)
{
	for (size_t i = 0; i < REMOTE_CODE_WORDS; i++)
		if (!tracee_request(PTRACE_POKETEXT, calls->caller.tid,
				    calls->code + i * sizeof(*words), words[i]))
			return false;
	return true;
}

bool remote_calls_begin(struct remote_calls *calls, const struct tracee *caller, uint64_t vdso_end)
{
	const struct user_regs_struct *r = &caller->registers;
	const struct saved_state saved = { .signal_mask = caller->signal_mask,
					   .rax = r->rax,
					   .rcx = r->rcx,
					   .rdx = r->rdx,
					   .rsi = r->rsi,
					   .rdi = r->rdi,
					   .r8 = r->r8,
					   .r9 = r->r9,
					   .r10 = r->r10,
					   .r11 = r->r11,
					   .rip = r->rip };
	size_t code_size = (size_t)(remote_call_code_end - remote_call_code);
	uint64_t words[REMOTE_CODE_WORDS] = { 0 };

	*calls = (struct remote_calls){ .caller = *caller, .code = vdso_end - sizeof(words) };
	memcpy(words, remote_call_code, code_size);
	memcpy((char *)words + code_size, &saved, sizeof(saved));
	for (size_t i = 0; i < REMOTE_CODE_WORDS; i++)
		if (!tracee_request(PTRACE_PEEKTEXT, caller->tid, calls->code + i * sizeof(*words),
				    (uintptr_t)&calls->replaced[i]))
			return false;
	return write_words(calls, words);
}

int64_t remote_calls_make(const struct remote_calls *calls, uint64_t number,
			  const uint64_t arguments[6])
{
	struct tracee caller = calls->caller;
	struct user_regs_struct *r = &caller.registers;

	caller.signal_mask = UINT64_MAX;
	r->rip = calls->code;
	r->rax = number;
	r->orig_rax = UINT64_MAX;
	r->rdi = arguments[0];
	r->rsi = arguments[1];
	r->rdx = arguments[2];
	r->r10 = arguments[3];
	r->r8 = arguments[4];
	r->r9 = arguments[5];
	if (!tracee_write(&caller))
		return -ESRCH;
	/* It stops on its way into the kernel, and on its way out. */
	for (int stops = 0; stops < 2;) {
		enum tracee_stop stop = tracee_run(PTRACE_SYSCALL, &caller.tid);

		if (stop == STOP_ENDED)
			return -ESRCH;
		stops += stop == STOP_SYSCALL;
	}
	return tracee_read(&caller) ? (int64_t)r->rax : -ESRCH;
}

void remote_calls_end(const struct remote_calls *calls)
{
	if (tracee_write(&calls->caller))
		write_words(calls, calls->replaced);
}
