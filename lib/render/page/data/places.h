/* SPDX-License-Identifier: MIT */
/* Numbers the functions, source frames and addresses that the other tables of a page refer to. */
#ifndef RENDER_PAGE_DATA_PLACES_H
#define RENDER_PAGE_DATA_PLACES_H

#include "base/string_table.h"
#include "program/functions.h"
#include "query/naming/source_frames.h"
#include "render/page/data/compared.h"
#include "table/json.h"

struct page_function {
	struct symbolized start; /* as in struct function */
	uint32_t frame;          /* of its first instruction */
	uint32_t pack;           /* the part that has its code, or KEY_NONE */
	uint64_t heat;           /* how often it was seen, which orders the code */
};

/* Code of a function that has a symbol of its own: a cold part, or a JIT compiler's copy. */
struct page_part {
	uint32_t function;
	struct span span;
	bool is_cold;
};

/* One level of inlining at one line. Its members are numbers, or KEY_NONE. */
struct page_frame {
	uint32_t inlined, file; /* among the texts */
	uint32_t line;
	uint32_t caller; /* the frame that it was inlined into */
	bool is_own;
};

/* An address in the code. */
struct place {
	struct dso *dso; /* may be NULL */
	uint64_t address;
	uint32_t function, frame;
	bool starts_instruction; /* a caller in a chain is known only by its call's last byte */
};

/* Set `symbolizer` and `compared`, and zero the rest. */
struct places {
	struct symbolizer *symbolizer;
	struct compared_side compared;
	struct string_table texts;
	struct functions numbered;             /* only those that the page refers to */
	ARRAY(struct page_function) functions; /* parallel to those */
	ARRAY(struct page_part) parts;
	ARRAY(struct page_frame) frames;
	ARRAY(struct place) all;
	struct key_table part_keys, frame_keys, place_keys;
	bool failed;
};

/* When memory runs out, these give KEY_NONE and set `failed`. */
uint32_t places_function(struct places *places, const struct symbolized *where);
uint32_t places_add(struct places *places, const struct symbolized *where, bool starts_instruction);

/* These also give KEY_NONE for NULL, and for code with no line. The frame is the innermost. */
uint32_t places_text(struct places *places, const char *text);
uint32_t places_frame(struct places *places, const struct symbolized *where);

/* Adds to the heat of a place's function. The place may be KEY_NONE. */
void places_warm(struct places *places, uint32_t place, uint64_t count);

/* Writes the tables, once nothing more will be added. */
void places_put(struct places *places, struct json *json);

void places_free(struct places *places);

#endif
