/* SPDX-License-Identifier: MIT */
/*
 * A parcel is translated code that suits any place in any cache, with all that the runtime must
 * know of it. It holds one fragment, or the stretches of one route. Its places are offsets in its
 * own code, and its fragments and exits are numbered from 0.
 */
#ifndef CAPTURE_STEP_RUNTIME_PARCEL_H
#define CAPTURE_STEP_RUNTIME_PARCEL_H

#include "capture/step/runtime/layout.h"

/* Code that goes straight on: a fragment, or a stretch of one. */
struct fragment_facts {
	uint64_t pc;
	uint32_t id;   /* the supervisor's number for it; 0 for none */
	uint16_t size; /* of the program's code */
	bool checks_itself;
	bool has_entry; /* other code leads to it, so it begins with bytes that can be patched */
};

struct parcel_fragment {
	struct fragment_facts facts;
	uint32_t original; /* the id of the fragment that a stretch is a part of */
	uint32_t entry;
};

/* What to add to a field of the code. */
enum fixup_kind {
	FIXUP_ID,          /* the id of the parcel's fragment */
	FIXUP_EXIT_NUMBER, /* the number of its first exit */
	FIXUP_TO_EXIT,     /* these three are distances */
	FIXUP_TO_PLACE,
	FIXUP_TO_PROGRAM,
	FIXUP_ADDRESS, /* how far the program's code has moved. This and the next have 64 bits */
	FIXUP_OWN_ADDRESS, /* the parcel's own address */
};

struct fixup {
	uint16_t at;
	uint8_t kind;
	uint8_t gap; /* from the low half of an address to the high one */
};

/* Its lists follow it, in the order of the functions below. */
struct parcel {
	uint64_t move; /* how far the program's code lies from where it was translated */
	uint16_t fragment_count, exit_count, fixup_count, mark_count, code_size;
	uint8_t alignment;
	bool is_route;
};

enum {
	MAX_STRETCHES = 1 << 18, /* of a process, so that they leave room for its fragments */
	MAX_PARCEL_FRAGMENTS = 1 << 6,
	MAX_PARCEL_EXITS = 1 << 8,
	MAX_PARCEL_FIXUPS = 1 << 10,
	MAX_PARCEL_MARKS = 1 << 10,
	MAX_PARCEL_CODE = 1 << 14,
	MAX_PARCEL_SIZE =
		sizeof(struct parcel) + MAX_PARCEL_FRAGMENTS * sizeof(struct parcel_fragment) +
		MAX_PARCEL_EXITS * sizeof(struct exit) + MAX_PARCEL_FIXUPS * sizeof(struct fixup) +
		MAX_PARCEL_MARKS * sizeof(struct mark) + MAX_PARCEL_CODE,
};

static inline struct parcel_fragment *parcel_fragments(struct parcel *parcel)
{
	return (struct parcel_fragment *)(parcel + 1);
}

static inline struct exit *parcel_exits(struct parcel *parcel)
{
	return (struct exit *)(parcel_fragments(parcel) + parcel->fragment_count);
}

static inline struct fixup *parcel_fixups(struct parcel *parcel)
{
	return (struct fixup *)(parcel_exits(parcel) + parcel->exit_count);
}

static inline struct mark *parcel_marks(struct parcel *parcel)
{
	return (struct mark *)(parcel_fixups(parcel) + parcel->fixup_count);
}

static inline uint8_t *parcel_code(struct parcel *parcel)
{
	return (uint8_t *)(parcel_marks(parcel) + parcel->mark_count);
}

/* With the padding that another parcel needs after it. */
static inline size_t parcel_size(const struct parcel *parcel)
{
	return align_up(sizeof(*parcel) + parcel->fragment_count * sizeof(struct parcel_fragment) +
				parcel->exit_count * sizeof(struct exit) +
				parcel->fixup_count * sizeof(struct fixup) +
				parcel->mark_count * sizeof(struct mark) + parcel->code_size,
			sizeof(uint64_t));
}

#endif
