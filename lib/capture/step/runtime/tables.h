/* SPDX-License-Identifier: MIT */
/*
 * What the runtime knows of the code in its cache. All but tables_mark_at() need the process's
 * lock.
 */
#ifndef CAPTURE_STEP_RUNTIME_TABLES_H
#define CAPTURE_STEP_RUNTIME_TABLES_H

#include "capture/step/runtime/system.h"

/* A fragment, or a stretch of a route. They are numbered in the order of their places. */
struct fragment {
	struct fragment_facts facts;
	uint64_t first_bytes; /* of its code, which a jump may have replaced */
	uint32_t entry;
	uint32_t head; /* the first fragment of its parcel, which has the next two for them all */
	uint32_t first_mark, first_exit;
	/*
	 * The newest translation of this address. Links lead to the first, which jumps to the
	 * newest if the code has changed. That jumps to the route that begins here, if there is
	 * one.
	 */
	uint32_t latest, route;
	uint32_t next_in_bucket, next_in_page;
	uint16_t mark_count;
	uint8_t parcel_fragments;
	bool is_good, is_in_route;
};

enum {
	PAGE_BITS = 12,
	PAGE_LISTS = 1 << 16,
	KNOWN_MAPPINGS = 1 << 8,
	MAX_FRAGMENTS = 5 << 18,
};

/* Number 0 stands for no fragment, and for no exit. */
struct tables {
	uint32_t fragment_count, stretch_count, exit_count, mark_count, code_size;
	uint32_t bucket_bits, mapping_count, request_count;
	struct code_mapping mappings[KNOWN_MAPPINGS]; /* that the supervisor has told of */
	uint32_t pages[PAGE_LISTS];                   /* the fragments that begin in each */
	struct fragment fragments[MAX_FRAGMENTS];
};

static inline struct tables *tables(void)
{
	return at_place(TABLES_PLACE);
}

static inline struct fragment *fragment_at(uint32_t number)
{
	return &tables()->fragments[number];
}

static inline uint32_t fragment_number(const struct fragment *fragment)
{
	return (uint32_t)(fragment - tables()->fragments);
}

static inline bool fragment_is_good(const struct fragment *fragment)
{
	return fragment_at(fragment->head)->is_good;
}

static inline struct exit *exit_at(uint32_t number)
{
	return at_place(exit_place(number));
}

/* Maps the first of their memory. */
bool tables_begin(void);

/* Puts a parcel into the cache, and gives its first fragment. NULL if there is no room. */
struct fragment *tables_install(struct parcel *parcel);

/* The first translation of an address, or NULL. */
struct fragment *tables_find(uint64_t pc);

/* Makes a fragment the one that tables_find() gives. */
void tables_list(struct fragment *first);

/* The mark that holds at a place in the cache's code. */
struct placed_mark tables_mark_at(uint32_t place);

#endif
