/* SPDX-License-Identifier: MIT */
/* A loop that calls a leaf in three of every four turns. Local labels mark each of its blocks. */
void loop(int turns);

#ifndef START
#define START ""
#endif

__asm__(".text\n"
	".globl loop\n"
	".type loop, @function\n"
	"loop:" START "xor %eax, %eax\n"
	"top:	test $3, %edi\n"
	"skip:	jz skipped\n"
	"body:	add $0x10000, %eax\n"
	"call:	call leaf\n"
	"after:	add $2, %eax\n"
	"skipped: dec %edi\n"
	"back:	jnz top\n"
	"done:	ret\n"
	"never:	xor %eax, %eax\n"
	"	jmp after\n"
	".size loop, . - loop\n"
	".type leaf, @function\n"
	"leaf:	nop\n"
	"	nop\n"
	"return: ret\n"
	".size leaf, . - leaf\n");

int main(void)
{
	loop(8);
	return 0;
}
