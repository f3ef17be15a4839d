/* SPDX-License-Identifier: MIT */
/* What the files that know x86 share. They decode through Zydis, if the build has it. */
#ifndef SYMBOLS_ISA_X86_H
#define SYMBOLS_ISA_X86_H

#include "symbols/isa/moves.h"

enum {
	X86_MAX_LENGTH = 15
};

#endif
