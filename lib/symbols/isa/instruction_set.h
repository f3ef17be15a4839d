/* SPDX-License-Identifier: MIT */
/* What an instruction set provides. Each is one file of this folder, and is listed in isa.c. */
#ifndef SYMBOLS_ISA_INSTRUCTION_SET_H
#define SYMBOLS_ISA_INSTRUCTION_SET_H

#include "symbols/isa/isa.h"

struct instruction_set {
	uint32_t machine;
	const char *architecture; /* as uname names it */
	uint8_t least_length;
	struct plt_format plt; /* may be zeroed */

	/*
	 * Completes an instruction that has only its set, bytes and address. `size` bytes may be
	 * read. It is NULL in a build that lacks the library for it.
	 */
	bool (*decode)(struct instruction *instruction, size_t size);
	/* Sets the target of a direct branch. Only a set that gives head lengths needs it. */
	void (*find_target)(struct instruction *instruction);

	struct instruction_text (*format)(const struct instruction *instruction);
	struct instruction_class (*classify)(const struct instruction *instruction);
	uint64_t (*fingerprint)(struct code_walk walk, struct span image);
};

extern const struct instruction_set x86_64_set, i386_set, aarch64_set;

#endif
