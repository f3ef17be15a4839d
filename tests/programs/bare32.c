/* SPDX-License-Identifier: MIT */
/* A busy loop for i386 that needs no C library. */
static volatile long sink;

static __attribute__((noinline)) void spin(void)
{
	for (int i = 0; i < 50000000; i++)
		sink++;
}

static __attribute__((noinline, used)) void middle(void)
{
	spin();
	sink++;
}

__asm__(".pushsection .text; .globl _start; .type _start, @function\n"
	"_start: .cfi_startproc; .cfi_undefined %eip\n"
	"call middle; mov $1, %eax; xor %ebx, %ebx; int $0x80\n"
	".cfi_endproc; .size _start, . - _start; .popsection");
