/* SPDX-License-Identifier: MIT */
/* The known loops, as bytes to copy into a program of their own. Each takes about 50 ms. */
#include "capture/selftest/loop_layout.h"

#ifdef __x86_64__

#define SYS_MADVISE 28
#define SYS_EXIT_GROUP 231
#define MADV_DONTNEED 4
#define ADDRESS(label) (label - loop_code + LOOP_CODE_ADDRESS)

/* A chain of multiplications spaces the events out, so that the hardware can keep up. */
.macro delay
	imul %eax, %eax
	imul %eax, %eax
	imul %eax, %eax
.endm

.macro exit
	mov $SYS_EXIT_GROUP, %eax
	xor %edi, %edi
	syscall
.endm

	.section .rodata
	.balign 64
	.globl loop_code, loop_code_end, loop_places, loop_branches
loop_code:

.Lbranching:
	mov $12000000, %ebx
	lea .Lto_indirect(%rip), %rsi
.Lto_top:
	delay
.Lcall:
	call .Lto_leaf
.Lto_caller:
	nop
.Ljump:
	jmp .Lto_jump
	ud2
.Lto_leaf:
	nop
.Lreturn:
	ret
.Lto_jump:
	nop
.Lindirect:
	jmp *%rsi
	ud2
.Lto_indirect:
	dec %ebx
.Lback:
	jnz .Lto_top
	exit
.Lbranching_end:

.Lstoring:
	mov $12000000, %ebx
1:	delay
.Lstore:
	mov %eax, LOOP_DATA_ADDRESS
	dec %ebx
	jnz 1b
	exit
.Lstoring_end:

/* The line is flushed before each load, which then is slow enough for any latency threshold. */
.Lloading:
	mov $400000, %ebx
	mov %ebx, LOOP_DATA_ADDRESS
1:	clflush LOOP_DATA_ADDRESS
	mfence
.Lload:
	mov LOOP_DATA_ADDRESS, %eax
	lfence
	dec %ebx
	jnz 1b
	exit
.Lloading_end:

/* The page is given back after each store, so the next one faults. */
.Lfaulting:
	mov $1000, %ebx
.Lfault:
	mov %ebx, LOOP_DATA_ADDRESS
	mov $SYS_MADVISE, %eax
	mov $LOOP_DATA_PAGE, %edi
	mov $4096, %esi
	mov $MADV_DONTNEED, %edx
	syscall
	dec %ebx
	jnz .Lfault
	exit
.Lfaulting_end:

loop_code_end:

/* A struct loop_place for each of enum loop. */
	.balign 4
loop_places:
	.long ADDRESS(.Lbranching), ADDRESS(.Lbranching_end), 0
	.long ADDRESS(.Lstoring), ADDRESS(.Lstoring_end), ADDRESS(.Lstore)
	.long ADDRESS(.Lloading), ADDRESS(.Lloading_end), ADDRESS(.Lload)
	.long ADDRESS(.Lfaulting), ADDRESS(.Lfaulting_end), ADDRESS(.Lfault)

/* A struct loop_branch for each taken branch, in the order that they run. */
loop_branches:
	.long ADDRESS(.Lcall), ADDRESS(.Lto_leaf)
	.long ADDRESS(.Lreturn), ADDRESS(.Lto_caller)
	.long ADDRESS(.Ljump), ADDRESS(.Lto_jump)
	.long ADDRESS(.Lindirect), ADDRESS(.Lto_indirect)
	.long ADDRESS(.Lback), ADDRESS(.Lto_top)

#else

	.section .rodata
	.globl loop_code, loop_code_end, loop_places, loop_branches
loop_code:
loop_code_end:
loop_places:
loop_branches:

#endif

	.section .note.GNU-stack, "", %progbits
