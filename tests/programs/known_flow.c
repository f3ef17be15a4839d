/* SPDX-License-Identifier: MIT */
/*
 * Goes round one cycle of taken branches, of every kind. Each is labelled from_N and to_N, in the
 * order that they are taken. The other conditional branches are never taken.
 */
#include <stdlib.h>

void cycle(unsigned long times);

__asm__(".text\n"
	".globl cycle\n"
	".type cycle, @function\n"
	"cycle:\n"
	"to_7:	xor %eax, %eax\n"
	"	jnz never\n"
	"from_0: jz to_0\n"
	"never:	ud2\n"
	"to_0:	nop\n"
	"from_1: call leaf\n"
	"to_2:	lea leaf(%rip), %rax\n"
	"from_3: call *%rax\n"
	"to_4:	lea to_5(%rip), %rax\n"
	"from_5: jmp *%rax\n"
	"	ud2\n"
	"to_5:	mov $-1, %ecx\n"
	"	cmp $1, %ecx\n"
	"	jg never\n"
	"	jb never\n"
	"from_6: jmp to_6\n"
	"	ud2\n"
	"to_6:	dec %rdi\n"
	"from_7: jnz to_7\n"
	"	ret\n"
	".size cycle, . - cycle\n"
	".type leaf, @function\n"
	"leaf:\n"
	"to_1:\n"
	"to_3:	nop\n"
	"from_2:\n"
	"from_4: ret\n"
	".size leaf, . - leaf\n");

int main(int argc, char **argv)
{
	cycle(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
	return 0;
}
