/* SPDX-License-Identifier: MIT */
/* An object's profile by places in its source, which is how GCC's -fauto-profile takes it. */
#ifndef EXPORT_GCC_SOURCE_PROFILE_H
#define EXPORT_GCC_SOURCE_PROFILE_H

#include "base/sink.h"
#include "export/object_profile.h"

/*
 * Each of these is a key. Names are numbers in `names`. A location has the lines from the start of
 * its function in its upper 16 bits, and a discriminator in its lower 16.
 */

/* A function; or, if it has a parent, the copy of one that was inlined at a location there. */
struct instance {
	uint64_t parent; /* or KEY_NONE */
	uint64_t location, name;
};

struct position {
	uint64_t instance, location;
};

/* Of an indirect call. */
struct call_target {
	uint64_t position, name;
};

/* Weights, under the numbers of their keys. */
struct weighted_keys {
	struct key_table keys;
	u64_array weights;
};

/* Zeroed, it is empty. */
struct source_profile {
	unsigned gcc_version;           /* the newest that compiled code which ran, or 0 */
	struct string_table names;      /* the first is empty, as GCC wants */
	struct weighted_keys instances; /* how often each function was entered */
	struct weighted_keys positions, targets;
	uint64_t period; /* for count_at_period() */
	size_t functions_ran;
	size_t functions_used; /* those of them with GCC's DWARF */
};

/* Reads the DWARF of the object's files. False when memory runs out. */
bool source_profile_make(struct source_profile *source, const struct object_profile *profile);

/* In the format that its version of GCC reads. False when memory runs out. */
bool write_gcov_file(const struct source_profile *source, struct sink *sink);

void source_profile_free(struct source_profile *source);

#endif
