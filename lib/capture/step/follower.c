/* SPDX-License-Identifier: MIT */
#include "capture/step/follower.h"

#include <elf.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "base/compiler.h"

#define DEBUG_REGISTER(number) offsetof(struct user, u_debugreg[number])

enum {
	MAX_STOPS = 2048,
	MAX_LOOKAHEAD = 1 << 14,    /* instructions */
	BREAK_ON_FIRST_ADDRESS = 1, /* for DR7 */

	CARRY_FLAG = 1 << 0,
	PARITY_FLAG = 1 << 2,
	ZERO_FLAG = 1 << 6,
	SIGN_FLAG = 1 << 7,
	TRAP_FLAG = 1 << 8,
	OVERFLOW_FLAG = 1 << 11,
	RESUME_FLAG = 1 << 16,
};

/* Conditions come in pairs, of which the odd one is the negation. */
static bool condition_holds(int condition, uint64_t flags)
{
	bool carry = flags & CARRY_FLAG, zero = flags & ZERO_FLAG, sign = flags & SIGN_FLAG;
	bool overflow = flags & OVERFLOW_FLAG, parity = flags & PARITY_FLAG;
	const bool tests[] = { overflow,
			       carry,
			       zero,
			       carry || zero,
			       sign,
			       parity,
			       sign != overflow,
			       zero || sign != overflow };

	return tests[condition / 2] != condition % 2;
}

/* The others do not come back to the next instruction, or touch the signals that stops rely on. */
static bool syscall_may_be_followed(uint64_t number)
{
	enum {
		SYS_CLONE3 = 435
	};
	static const uint64_t others[] = { SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_rt_sigaction,
					   SYS_execve,       SYS_execveat,       SYS_clone,
					   SYS_CLONE3,       SYS_fork,           SYS_vfork,
					   SYS_exit,         SYS_exit_group };

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (number == others[i])
			return false;
	return true;
}

static void plan_branch(struct follower *follower, uint64_t from, uint64_t to,
			enum branch_type type)
{
	follower->branches[follower->planned++] = (struct pebt_branch){
		.from = from, .to = to, .flags = (uint64_t)type << PEBT_BRANCH_TYPE_SHIFT
	};
}

static bool is_certain(const struct instruction *instruction)
{
	return instruction->flow == FLOW_NEXT || instruction->type == BRANCH_JUMP ||
	       instruction->type == BRANCH_CALL;
}

/* Plans the instruction at `*address`, and moves to the one that follows it. */
static void plan_certain(struct follower *follower, const struct instruction *instruction,
			 uint64_t *address)
{
	if (instruction->flow == FLOW_BRANCH)
		plan_branch(follower, *address, instruction->target, instruction->type);
	*address = instruction->flow == FLOW_BRANCH ? instruction->target
						    : *address + instruction->length;
}

/* Plans the instruction that the thread is stopped at. False if only running it can tell. */
static bool plan_current(struct follower *follower, const struct instruction *instruction,
			 const registers *regs, uint64_t *next)
{
	*next = regs->rip;
	if (instruction->type == BRANCH_RETURN) {
		*next = 0;
		if (!tracee_read(follower->code.tid, regs->rsp, next,
				 runs_64_bit_code(regs) ? 8 : 4))
			return false;
		plan_branch(follower, regs->rip, *next, BRANCH_RETURN);
	} else if (instruction->is_syscall ||
		   (instruction->condition >= 0 &&
		    !condition_holds(instruction->condition, regs->eflags))) {
		*next += instruction->length;
	} else if (instruction->condition >= 0 || is_certain(instruction)) {
		plan_certain(follower, instruction, next);
	} else {
		return false;
	}
	return true;
}

static uint64_t look_ahead(struct follower *follower, uint64_t address)
{
	struct instruction instruction;

	for (int i = 0; i < MAX_LOOKAHEAD && follower->planned < follower->settings.depth; i++) {
		if (!code_cache_decode(&follower->code, address, &instruction) ||
		    !is_certain(&instruction))
			break;
		plan_certain(follower, &instruction, &address);
	}
	return address;
}

static bool set_breakpoint(struct follower *follower, uint64_t address)
{
	pid_t tid = follower->code.tid;

	if (address == follower->breakpoint)
		return true;
	if (address && !tracee_request(PTRACE_POKEUSER, tid, DEBUG_REGISTER(0), address))
		return false;
	if (!address != !follower->breakpoint &&
	    !tracee_request(PTRACE_POKEUSER, tid, DEBUG_REGISTER(7),
			    address ? BREAK_ON_FIRST_ADDRESS : 0))
		return false;
	follower->breakpoint = address;
	return true;
}

/* A breakpoint on the current instruction would fire at once, unless the resume flag is set. */
static bool pass_own_breakpoint(const struct follower *follower, registers regs)
{
	if (follower->breakpoint != regs.rip || regs.eflags & RESUME_FLAG)
		return true;
	regs.eflags |= RESUME_FLAG;
	return tracee_set_registers(follower->code.tid, &regs);
}

static bool step(struct follower *follower, const struct instruction *instruction,
		 const registers *regs)
{
	if (instruction->flow == FLOW_SYSTEM || instruction->moves_flags)
		return false;
	follower->planned = follower->count;
	follower->is_stepping = true;
	follower->stepped = *instruction;
	return pass_own_breakpoint(follower, *regs) &&
	       tracee_request(PTRACE_SINGLESTEP, follower->code.tid, 0, 0);
}

static bool may_pass(const struct follower *follower, const struct instruction *instruction,
		     const registers *regs)
{
	return instruction->flow != FLOW_SYSTEM ||
	       (instruction->is_syscall && !follower->settings.is_exact && runs_64_bit_code(regs) &&
		!follower->unblocked_trap && syscall_may_be_followed(regs->rax));
}

static bool advance(struct follower *follower, const registers *regs)
{
	struct instruction instruction;
	uint64_t next;

	follower->last_stop = regs->rip;
	if (follower->count == follower->settings.depth || follower->stops++ == MAX_STOPS ||
	    !code_cache_decode(&follower->code, regs->rip, &instruction) ||
	    !may_pass(follower, &instruction, regs))
		return false;
	if (!follower->settings.may_use_breakpoints ||
	    !plan_current(follower, &instruction, regs, &next))
		return step(follower, &instruction, regs);
	if (follower->planned == follower->settings.depth && !follower->settings.is_exact) {
		/* It is the very next thing that the thread does, so no stop need confirm it. */
		follower->count = follower->planned;
		return false;
	}
	next = look_ahead(follower, next);
	if (!next || !set_breakpoint(follower, next))
		return step(follower, &instruction, regs);
	follower->is_stepping = false;
	return pass_own_breakpoint(follower, *regs) &&
	       tracee_request(follower->settings.is_exact ? PTRACE_SYSCALL : PTRACE_CONT,
			      follower->code.tid, 0, 0);
}

static bool set_signal_mask(const struct follower *follower, uint64_t mask)
{
	return tracee_request(PTRACE_SETSIGMASK, follower->code.tid, sizeof(mask),
			      (uintptr_t)&mask);
}

/*
 * A trap that finds SIGTRAP blocked or ignored makes the kernel reset it, which the program could
 * see.
 */
bool follower_begin(struct follower *follower, pid_t tid, const registers *regs,
		    const struct tracee_status *status, struct follower_settings settings)
{
	*follower = (struct follower){
		.code = { .tid = tid, .machine = runs_64_bit_code(regs) ? EM_X86_64 : EM_386 },
		.settings = settings,
		.signal_mask = status->blocked
	};
	if ((status->ignored | status->pending) & SIGNAL_BIT(SIGTRAP) || regs->eflags & TRAP_FLAG)
		return false;
	if (status->blocked & SIGNAL_BIT(SIGTRAP)) {
		follower->unblocked_trap =
			set_signal_mask(follower, status->blocked & ~SIGNAL_BIT(SIGTRAP));
		if (!follower->unblocked_trap)
			return false;
	}
	return advance(follower, regs);
}

bool follower_on_trap(struct follower *follower)
{
	const struct instruction *stepped = &follower->stepped;
	registers regs;

	if (!tracee_get_registers(follower->code.tid, &regs) ||
	    (!follower->is_stepping && regs.rip != follower->breakpoint))
		return false;
	if (follower->is_stepping && stepped->flow == FLOW_BRANCH &&
	    (stepped->type != BRANCH_CONDITIONAL ||
	     regs.rip != follower->last_stop + stepped->length))
		plan_branch(follower, follower->last_stop, regs.rip, stepped->type);
	follower->count = follower->planned;
	code_cache_forget(&follower->code);
	return advance(follower, &regs);
}

/* A plan passes no address twice, but it may end where it began. */
bool follower_catch_up(struct follower *follower, const registers *regs)
{
	uint64_t start = follower->last_stop;

	if (regs->rip == follower->breakpoint &&
	    !(regs->rip == start && regs->eflags & RESUME_FLAG))
		follower->count = follower->planned;
	if (regs->rip == start || regs->rip == follower->breakpoint)
		return true;
	for (size_t taken = follower->count; taken <= follower->planned; taken++) {
		uint64_t end = taken < follower->planned ? follower->branches[taken].from
							 : follower->breakpoint;

		if (regs->rip >= start && regs->rip <= end) {
			follower->count = taken;
			return true;
		}
		start = taken < follower->planned ? follower->branches[taken].to : 0;
	}
	return false;
}

void follower_end(struct follower *follower)
{
	set_breakpoint(follower, 0);
	if (follower->unblocked_trap)
		set_signal_mask(follower, follower->signal_mask);
	follower->unblocked_trap = false;
}
