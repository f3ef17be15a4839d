/* SPDX-License-Identifier: MIT */
/* A fragment once it is translated: all that any process, and any follower, needs of it. */
#ifndef CAPTURE_STEP_TRANSLATOR_PASSAGE_H
#define CAPTURE_STEP_TRANSLATOR_PASSAGE_H

#include "base/arena.h"
#include "capture/step/translator/assembler.h"
#include "capture/step/translator/source_fragment.h"

struct instruction_record {
	uint8_t length;
	uint8_t work; /* enum work */
};

/* A way out of a fragment. */
struct point_record {
	uint64_t target;      /* 0 if it is not known beforehand */
	uint32_t fragment;    /* never a stretch */
	uint32_t next;        /* for a joint within a leg: the stretch that it leads to */
	uint16_t offset, end; /* of its instruction */
	uint8_t number;       /* among the fragment's points */
	uint8_t count;        /* the fragment's instructions up to this point */
	uint8_t type;         /* enum branch_type; unknown where the fragment is merely cut */
	uint8_t way;
};

/* Its addresses are those of the process that it was read from. */
struct passage {
	uint64_t pc, hash;
	uint32_t shape; /* a hash of its instructions, less all that depends on where code lies */
	uint16_t size;
	uint8_t count, point_count;
	const struct point_record *points;
	const struct instruction_record *instructions;
	const uint8_t *bytes;
	const struct parcel *parcel;
};

/* The room in which one is made. */
struct passage_draft {
	struct passage passage;
	struct source_fragment source;
	struct point_record points[MAX_SOURCE_INSTRUCTIONS + 1];
	struct instruction_record instructions[MAX_SOURCE_INSTRUCTIONS];
	struct assembler assembler;
	_Alignas(struct parcel) uint8_t parcel[MAX_PARCEL_SIZE];
};

/* Translates the draft's source. NULL if the code is too long for a parcel. */
const struct passage *passage_make(struct passage_draft *draft, const struct settings *settings,
				   const struct code_reader *reader);

/* NULL when memory runs out. */
const struct passage *passage_copy(const struct passage *passage, struct arena *arena);

#endif
