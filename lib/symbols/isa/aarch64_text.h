/* SPDX-License-Identifier: MIT */
/* The text of AArch64 instructions, from LLVM's disassembler. */
#ifndef SYMBOLS_ISA_AARCH64_TEXT_H
#define SYMBOLS_ISA_AARCH64_TEXT_H

#include "symbols/isa/isa.h"

/* Addresses are given as distances. It is empty without LLVM, or if that does not know the word. */
struct instruction_text aarch64_text(uint32_t word);

#endif
