/* SPDX-License-Identifier: MIT */
/* What the step engine, which knows x86, shares with this folder. */
#ifndef SYMBOLS_ISA_X86_H
#define SYMBOLS_ISA_X86_H

enum {
	X86_MAX_LENGTH = 15
};

#endif
