/* SPDX-License-Identifier: MIT */
/*
 * The ways into and out of the runtime. None of them writes to the program's stack.
 *
 * A signal may come at any instruction here. signals.c puts it off, except where the program's
 * whole state is known: around its system calls, and between `resumed` and `resume_end`.
 */
#include <asm/errno.h>
#include <asm/unistd.h>

#include "capture/step/runtime/offsets.h"

#define SIG_BLOCK 0
#define SIG_UNBLOCK 1

.macro label name
	.globl \name
	.hidden \name
\name:
.endm

.macro save register, number
	mov %\register, %gs:8 * \number
.endm

.macro load register, number
	mov %gs:8 * \number, %\register
.endm

.macro each_unspilled operation
	\operation rbx, 3
	\operation rbp, 5
	\operation rsi, 6
	\operation rdi, 7
	.irp number, 8, 9, 10, 12, 13, 14, 15
	\operation r\number, \number
	.endr
.endm

	.globl image_limit
	.set image_limit, PROCESS_PLACE

	.section .text.first, "ax"
label annex
	.org ENTRY_THREAD
	jmp begin_thread
	.org ENTRY_EXIT
	jmp take_exit
	.org ENTRY_FLAGS_EXIT
	jmp take_flags_exit
	.org ENTRY_FRAME_EXIT
	jmp take_frame_exit

/*
 * Every system call of the program's is made here, so that no thread sleeps in the cache. The flags
 * and R11 are the program's throughout.
 */
	.org ENTRY_SYSCALL
	mov annex + CONTROL_PLACE(%rip), %ecx
	lea (, %rcx, 4), %ecx /* leaves the id of the supervisor's thread */
	jrcxz 1f
	movzbl %al, %ecx
	movzbl %gs:THREAD_SYSCALL_FILTER(%rcx), %ecx
	jrcxz syscall_allowed
1:	jmp take_exit_with_r11
label syscall_allowed
	/* The kernel must not look for a descriptor in a cache that has been freed. */
	mov %gs:THREAD_SEQUENCE_FIELD, %rcx
	movq $0, (%rcx)
	movb $1, %gs:THREAD_IS_PARKED
	syscall
label syscall_made
	mov $0, %ecx
	xchg %cl, %gs:THREAD_IS_PARKED
	jrcxz 2f
	mov %gs:THREAD_SYSCALL_NEXT, %rcx
	jmp *%gs:THREAD_SYSCALL_RETURN
2:	mov %gs:THREAD_SYSCALL_NEXT, %rcx
	jmp *%rcx

/*
 * The kernel calls this for every signal that the program handles. A thread that has left the cache
 * may have another GS by now, so it goes straight on to the program's handler. Which kind of thread
 * this is shows in the outermost frame that has not been dealt with.
 */
	.org ENTRY_SIGNAL
label signal_entry
	lea annex(%rip), %r8
	cmpl $0, PROCESS_PLACE + PROCESS_IS_LEAVING(%r8)
	je 3f
	/* A handler that the program has set since may call this one, as the one before it. */
	lea FRAME_CONTEXT(%rsp), %rcx
	cmp %rcx, %rdx
	jne 2f
	mov %rsp, %r9
1:	mov FRAME_RIP(%r9), %rcx
	mov FRAME_RSP(%r9), %r9
	sub %r8, %rcx
	lea -ENTRY_SIGNAL(%rcx), %r10
	cmp $(3f - signal_entry), %r10
	jbe 1b
	mov PROCESS_PLACE + PROCESS_EXTENT(%r8), %r10d
	cmp %r10, %rcx
	jb 3f
pass_on:
	lea annex + ENTRY_FATAL(%rip), %rcx
	cmp %rcx, (%rsp)
	je signal_takes_default
2:	lea annex + PROCESS_PLACE + PROCESS_HANDLERS(%rip), %rcx
	jmp *(%rcx, %rdi, 8)
3:	push %rdi
	push %rsi
	push %rdx
	pushq $0
	popfq
	mov %gs:THREAD_SELF, %rdi
	lea -FRAME_CONTEXT(%rdx), %rsi
	call signal_arrives
	pop %rdx
	pop %rsi
	pop %rdi
	test %al, %al
	jz pass_on
	movl $SIGNAL_EXIT, %gs:THREAD_EXIT

take_exit_with_r11:
	save r11, 11
	mov %gs:THREAD_TRAIL, %r11
take_exit:
	save rax, 0
	lahf
	seto %al
take_flags_exit:
	save rcx, 1
	save rdx, 2
take_frame_exit:
	mov %r11, %gs:THREAD_TRAIL
	mov %eax, %gs:THREAD_ARITHMETIC_FLAGS
	mov %rdx, %gs:THREAD_TARGET
	save rsp, 4
	each_unspilled save
	/* Off its signal stack, the kernel would put the next frame on top of the ones in use. */
	mov %rsp, %rax
	sub %gs:THREAD_SIGNAL_STACK, %rax
	cmp %gs:THREAD_SIGNAL_STACK_SIZE, %rax
	jae 1f
	mov $__NR_rt_sigprocmask, %eax
	mov $SIG_BLOCK, %edi
	lea all_signals(%rip), %rsi
	mov %gs:THREAD_SELF, %rdx
	add $THREAD_RELEASING, %rdx
	mov $8, %r10d
	syscall
	mov (%rdx), %rax
	not %rax
	or %rax, %gs:THREAD_HELD
1:	mov %gs:THREAD_SELF, %rsp
	pushfq
	popq %gs:THREAD_FLAGS
	pushq $0 /* C code needs the direction flag and the alignment check off */
	popfq
	mov %rsp, %rdi
	call dispatch

label resume
	mov %gs:THREAD_SELF, %rsp
	cmpq $0, %gs:THREAD_PUT_OFF
	je 1f
	pushq $0
	popfq
	mov %rsp, %rdi
	call dispatch_put_off
1:	pushq %gs:THREAD_FLAGS
	popfq
	load rsp, 4
	mov %gs:THREAD_HELD, %rcx
	jrcxz resumed
	mov %rcx, %gs:THREAD_RELEASING
	movq $0, %gs:THREAD_HELD
	mov $__NR_rt_sigprocmask, %eax
	mov $SIG_UNBLOCK, %edi
	mov %gs:THREAD_SELF, %rsi
	lea THREAD_RELEASING(%rsi), %rsi
	mov $0, %edx
	mov $8, %r10d
	syscall
label resumed
	movzbl %gs:THREAD_IS_GOING, %eax
	mov %al, %gs:THREAD_IS_GONE
	load rax, 0
	load rcx, 1
	load rdx, 2
	each_unspilled load
	mov %gs:THREAD_RESUMED_R11, %r11
	jmp *%gs:THREAD_RESUME
label resume_end

/* GS is set, and all signals are blocked. */
begin_thread:
	mov %gs:THREAD_SELF, %rsp
	cld
	mov %rsp, %rdi
	call thread_begins
	jmp resume

/*
 * long clone_thread(const struct thread *parent, struct thread *child)
 * The child of a fork has no struct of its own. It returns, as its parent does.
 */
label clone_thread
	push %rbx
	push %rbp
	mov %rsi, %rbx
	mov %rsp, %rbp
	mov 8 * 0(%rdi), %rax
	mov 8 * 2(%rdi), %rdx
	mov 8 * 4(%rdi), %rsp
	mov 8 * 6(%rdi), %rsi
	mov 8 * 8(%rdi), %r8
	mov 8 * 10(%rdi), %r10
	mov 8 * 7(%rdi), %rdi
	syscall
	test %rax, %rax
	jnz 1f
	test %rbx, %rbx
	jnz 2f
	save rsp, 4
1:	mov %rbp, %rsp
	pop %rbp
	pop %rbx
	ret
2:	mov %rsp, 8 * 4(%rbx)
	mov $__NR_arch_prctl, %eax
	mov $0x1001, %edi /* ARCH_SET_GS */
	mov %rbx, %rsi
	syscall
	jmp begin_thread

/*
 * long call_unless_signalled(void)
 * Makes the program's system call, or returns -EINTR if a signal must be delivered first.
 */
label call_unless_signalled
	cmpq $0, %gs:THREAD_PUT_OFF
	jne call_abandoned
	load rax, 0
	load rdx, 2
	load rsi, 6
	load rdi, 7
	load r8, 8
	load r10, 10
	syscall
label call_made
	ret
label call_abandoned
	mov $-EINTR, %rax
	ret

/* void return_from_signal(struct signal_frame *frame) */
label return_from_signal
	lea 8(%rdi), %rsp
	mov $__NR_rt_sigreturn, %eax
	syscall

/* void end_thread(uint32_t *is_in_use, long status): its stack is another's once the word is 0. */
label end_thread
	movl $0, (%rdi)
	mov %rsi, %rdi
	mov $__NR_exit, %eax
	syscall

/* Compilers call these two, also in freestanding code. */
label memcpy
	mov %rdi, %rax
	mov %rdx, %rcx
	rep movsb
	ret

label memset
	mov %rdi, %r8
	mov %esi, %eax
	mov %rdx, %rcx
	rep stosb
	mov %r8, %rax
	ret

all_signals:
	.quad -1

	.section .note.GNU-stack, "", @progbits
