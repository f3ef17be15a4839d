/* SPDX-License-Identifier: MIT */
#include "compare/builds.h"

/* What the versions of one subject's code have shown. */
struct evidence_of_change {
	bool has_own[SIDE_COUNT]; /* a version that the other side lacks */
	bool has_common, has_moved;
};

static bool add_object(struct builds *builds, const char *name,
		       const struct known_function *function, enum side side)
{
	const uint64_t key[] = { (uintptr_t)name };
	uint32_t number = key_table_add(&builds->object_keys, &key);
	struct object_builds *object;

	if (number == KEY_NONE || !array_extend(&builds->objects, number + 1))
		return false;
	object = &builds->objects.items[number];
	object->name = name;
	object->is_program = function->is_in_program;
	/* A redacted baseline's paths have no folders, so believe either side. */
	object->is_system_library |= function->is_in_system_library;
	if (function->dso && function->dso->has_restored_names)
		object->has_restored_names = true;
	else if (function->dso)
		object->has_carried_names = true;
	if (!function->build)
		return true;
	object->is_known[side] = true;
	object->build = object->build ? object->build : function->build;
	object->has_several |= object->build != function->build;
	return true;
}

/* Decoding is slow, and most builds are in several runs. False when memory runs out. */
static bool find_fingerprint(struct builds *builds, const struct known_function *function,
			     uint64_t *fingerprint)
{
	const uint64_t key[] = { function->build, function->start, function->size };
	uint32_t number = key_table_add(&builds->fingerprint_keys, &key);

	if (number == KEY_NONE || !array_extend(&builds->fingerprints, number + 1))
		return false;
	if (!function->build || !builds->fingerprints.items[number])
		builds->fingerprints.items[number] = fingerprint_of_code(
			function->dso,
			(struct span){ .address = function->start, .size = function->size });
	*fingerprint = builds->fingerprints.items[number];
	return true;
}

bool builds_add(struct builds *builds, const struct code_index *index, uint32_t subject,
		const struct known_function *function, enum side side)
{
	struct {
		uint64_t subject, fingerprint;
	} key = { .subject = subject };
	struct function_build *version;
	uint32_t number;

	if (!add_object(builds, index->subjects.items[subject].object, function, side) ||
	    !find_fingerprint(builds, function, &key.fingerprint))
		return false;
	if (!key.fingerprint)
		return true;
	number = key_table_add(&builds->function_keys, &key);
	if (number == KEY_NONE || !array_extend(&builds->functions, number + 1))
		return false;
	version = &builds->functions.items[number];
	version->subject = subject;
	version->is_seen[side] = true;
	version->starts[side] = function->start;
	return true;
}

const struct object_builds *builds_of(const struct builds *builds, const struct subject *subject)
{
	const uint64_t key[] = { (uintptr_t)subject->object };

	return &builds->objects.items[key_table_find(&builds->object_keys, &key)];
}

/*
 * Code has changed only if each side has a version that the other lacks: a function's cold part may
 * simply have been sampled on one side only.
 */
static enum code_change change_of(const struct object_builds *object,
				  struct evidence_of_change seen)
{
	if (object->is_known[BASE] && object->is_known[NEW] && !object->has_several)
		return CODE_SAME;
	if (seen.has_own[BASE] && seen.has_own[NEW])
		return CODE_CHANGED;
	return seen.has_moved ? CODE_MOVED : seen.has_common ? CODE_SAME : CODE_UNKNOWN;
}

bool builds_tell_changes(const struct builds *builds, struct code_index *index)
{
	ARRAY(struct evidence_of_change) evidence = { 0 };

	if (!array_reset(&evidence, index->subjects.count))
		return false;
	array_each (version, &builds->functions) {
		struct evidence_of_change *seen = &evidence.items[version->subject];
		bool is_common = version->is_seen[BASE] && version->is_seen[NEW];

		seen->has_own[version->is_seen[NEW] ? NEW : BASE] |= !is_common;
		seen->has_common |= is_common;
		seen->has_moved |= is_common && version->starts[BASE] != version->starts[NEW];
	}
	for (size_t i = 0; i < evidence.count; i++) {
		struct subject *subject = &index->subjects.items[i];

		if (subject->object)
			subject->code = change_of(builds_of(builds, subject), evidence.items[i]);
	}
	array_free(&evidence);
	return true;
}

void builds_free(struct builds *builds)
{
	key_table_free(&builds->object_keys);
	key_table_free(&builds->function_keys);
	array_free(&builds->objects);
	array_free(&builds->functions);
	key_table_free(&builds->fingerprint_keys);
	array_free(&builds->fingerprints);
}
