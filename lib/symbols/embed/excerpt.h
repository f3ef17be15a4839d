/* SPDX-License-Identifier: MIT */
/* Takes from a binary the functions and variables that hold some addresses, and no others. */
#ifndef SYMBOLS_EMBED_EXCERPT_H
#define SYMBOLS_EMBED_EXCERPT_H

#include "base/key_table.h"
#include "symbols/search/binary.h"

/* How much of a binary is embedded in a trace. */
enum embed_level {
	EMBED_NONE,
	EMBED_SYMBOLS, /* and source lines */
	EMBED_CODE,
};

enum offset_kind {
	OFFSETS_OF_INSTRUCTIONS,
	OFFSETS_WITHIN_CALLS, /* of which only the function's name and that place's source are taken
			       */
	OFFSETS_OF_ACCESSES,  /* instructions, of which only the field is taken */
	OFFSETS_OF_CACHE_LINES, /* as contents_data_address() takes them */
	OFFSET_KIND_COUNT
};

/* Set `binary` and `level`, and zero the rest. */
struct excerpt {
	struct binary *binary;
	enum embed_level level;
	struct key_table named, whole; /* the spans of the functions and variables so far */
	struct key_table originals;    /* the binary's texts that `contents` has copies of */
	ARRAY(const char *) copies;
	struct contents contents; /* the new ones, copied out of the binary */
};

/*
 * Adds what is at these offsets, and was not taken before. Leaves in `offsets` the code that no
 * function is known for. False when memory runs out.
 */
bool excerpt_extend(struct excerpt *excerpt, u64_array *offsets, enum offset_kind kind);

void excerpt_free(struct excerpt *excerpt);

#endif
