/* SPDX-License-Identifier: MIT */
/*
 * The code with which a stopped thread makes a system call for the supervisor. The supervisor stops
 * it again right after the first instruction. If it is killed instead, the rest puts the thread back
 * as it was, from the struct saved_state that follows the code.
 */
#include <asm/unistd.h>

#define SIG_SETMASK 2

	.section .rodata
	.globl remote_call_code, remote_call_code_end
	.balign 8
remote_call_code:
	syscall
	mov $__NR_rt_sigprocmask, %eax
	mov $SIG_SETMASK, %edi
	lea .Lsaved(%rip), %rsi
	mov $0, %edx
	mov $8, %r10d
	syscall
	.set .Loffset, 8
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov .Lsaved + .Loffset(%rip), %\register
	.set .Loffset, .Loffset + 8
	.endr
	jmp *.Lsaved + .Loffset(%rip)
	.balign 8
.Lsaved:
remote_call_code_end:

	.section .note.GNU-stack, "", @progbits
