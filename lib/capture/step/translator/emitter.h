/* SPDX-License-Identifier: MIT */
/* The state that the parts of the code generator share. */
#ifndef CAPTURE_STEP_TRANSLATOR_EMITTER_H
#define CAPTURE_STEP_TRANSLATOR_EMITTER_H

#include "capture/step/translator/assembler.h"
#include "capture/step/translator/stretch.h"

enum {
	MODRM_REGISTER_BITS = 0x38
};

/* A call whose stub is still to be put. */
struct pending_call {
	uint64_t return_address;
	uint32_t distance_at;
	uint32_t literal_at; /* of one that is inlined, and needs only that */
	uint32_t exit;       /* to its target, if that is direct */
	struct mark before;
	bool is_direct;
};

/* A jump to a detour that is still to be put. */
struct pending_detour {
	uint32_t distance_at;
	bool has_checked_limit;
};

struct emitter {
	struct assembler *as;
	const struct stretch *stretch;
	const struct source_instruction *instruction;
	const uint8_t *bytes;   /* of that instruction */
	uint64_t next;          /* the address after it */
	struct mark before;     /* the mark at the start of its translation */
	uint8_t way;            /* what the next entry of the trail has as its detail */
	bool is_copying;        /* the last mark also covers the next copied bytes */
	bool has_checked_limit; /* on every path that comes here */
	/* The offsets of a restartable sequence. */
	uint32_t descriptor_distance, sequence_start, sequence_end;
	/* Where the last instruction's effect ends, if more code had to follow it. */
	uint32_t effect_end;
	size_t call_count;
	struct pending_call *calls;
	struct pending_detour *detours; /* by stretch */
};

static inline struct mark mark_spill(struct emitter *at, unsigned reg)
{
	struct mark mark = at->before;

	mark.spills = (uint16_t)(1U << reg);
	put_mark(at->as, mark);
	return mark;
}

static inline uint32_t end_of_instruction(const struct emitter *at)
{
	return at->instruction->offset + at->instruction->length;
}

static inline void put_way(struct emitter *at, uint8_t way)
{
	if (way != at->way) {
		put_lone_operation(at->as, BITS_32, MOVE_BYTE, IN_TRAIL(detail));
		PUT(at->as, way);
	}
	at->way = way;
}

#endif
