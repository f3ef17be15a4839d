/* SPDX-License-Identifier: MIT */
/* Tracks which builds of each object and function the base and the new side ran. */
#ifndef COMPARE_BUILDS_H
#define COMPARE_BUILDS_H

#include "compare/locator.h"

struct object_builds {
	const char *name;
	uint64_t build; /* the first known build */
	bool is_known[SIDE_COUNT];
	bool has_several, is_system_library, is_program;
	bool has_restored_names, has_carried_names; /* in some run; see struct dso */
};

/* One version of the code of a subject, or of a part or a clone of its function. */
struct function_build {
	uint32_t subject;
	bool is_seen[SIDE_COUNT];
	uint64_t starts[SIDE_COUNT];
};

struct builds {
	struct key_table object_keys, function_keys;
	ARRAY(struct object_builds) objects;
	ARRAY(struct function_build) functions;
	struct key_table fingerprint_keys; /* by build, start and size */
	u64_array fingerprints;
};

/* These give false when memory runs out. */
bool builds_add(struct builds *builds, const struct code_index *index, uint32_t subject,
		const struct known_function *function, enum side side);

/* Sets `code` in every subject. */
bool builds_tell_changes(const struct builds *builds, struct code_index *index);

/* The builds of a subject's object. The subject must have been given to builds_add(). */
const struct object_builds *builds_of(const struct builds *builds, const struct subject *subject);

void builds_free(struct builds *builds);

#endif
