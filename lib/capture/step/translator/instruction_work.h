/* SPDX-License-Identifier: MIT */
/* What the model needs to know of an instruction: its kind of work, and the memory that it uses. */
#ifndef CAPTURE_STEP_TRANSLATOR_INSTRUCTION_WORK_H
#define CAPTURE_STEP_TRANSLATOR_INSTRUCTION_WORK_H

#include "capture/step/costs/work.h"
#include "capture/step/runtime/accesses.h"
#include "capture/step/translator/assembler.h"

enum {
	MAX_MEMORY_OPERANDS = 2
};

struct accessed_operand {
	uint64_t displacement; /* with no base and no index, the whole address */
	uint8_t base, index;   /* each may be NO_BASE; with lanes, the index is a vector register */
	uint8_t scale;
	uint8_t size_bits; /* the logarithm of its bytes, or of those of a lane */
	uint8_t use;       /* enum access_use */
};

/* Of a gather or a scatter. */
struct gather_lanes {
	uint8_t count;      /* 0 for any other instruction */
	uint8_t index_size; /* in bytes */
	uint8_t mask;       /* the number of a register */
	bool has_opmask;    /* or else the mask is the signs of a vector */
};

struct instruction_work {
	uint8_t kind; /* enum work */
	bool compares_string;
	uint8_t element_bits; /* of a repeated string: the logarithm of an element's bytes */
	uint8_t operand_count;
	struct accessed_operand operands[MAX_MEMORY_OPERANDS];
	struct gather_lanes lanes;
};

struct ZydisDecodedInstruction_;
struct ZydisDecodedOperand_;

/* Decoding them is slow, and most instructions have their kind of work without them. */
bool work_depends_on_operands(const struct ZydisDecodedInstruction_ *decoded);

/* It takes all of the operands, the hidden ones too; or NULL, and then gives only the kind. */
struct instruction_work instruction_work_of(const struct ZydisDecodedInstruction_ *decoded,
					    const struct ZydisDecodedOperand_ *operands,
					    uint64_t pc);

static inline bool is_repeated_string(const struct instruction_work *work)
{
	return work->kind == WORK_STRING;
}

#endif
