/* SPDX-License-Identifier: MIT */
/* perf's numbers for the registers of x86. */
#ifndef DECODE_REGISTERS_H
#define DECODE_REGISTERS_H

enum {
	REGISTER_AX,
	REGISTER_BX,
	REGISTER_CX,
	REGISTER_DX,
	REGISTER_SI,
	REGISTER_DI,
	REGISTER_BP,
	REGISTER_SP,
	REGISTER_IP,
	REGISTER_FLAGS,
	REGISTER_R8 = 16,
	REGISTER_R15 = 23,
	REGISTER_XMM0 = 32, /* each takes two numbers, the low half first */
};

enum {
	REGISTER_ABI_32 = 1,
	REGISTER_ABI_64 = 2,
};

/* ax to flags, and r8 to r15. */
#define GENERAL_REGISTERS 0xff03ffU

struct register_name {
	char text[16];
};

/* It is empty if the architecture is not x86, or the number is not known. */
struct register_name register_name(const char *architecture, unsigned number);

#endif
