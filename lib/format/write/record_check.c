/* SPDX-License-Identifier: MIT */
/* Checks the records that a program hands to a writer. These give 0 or -PEBT_EINVAL. */
#include "format/write/batch_builder.h"

#include "base/error.h"
#include "format/columns/schema.h"

enum {
	MAX_NAME_SIZE = 1 << 16
};

static bool is_known(const struct pebt_mapping *mapping, struct known_ids known)
{
	return !mapping || mapping->object - 1 < known.objects;
}

static bool is_list(const void *items, size_t count)
{
	return count <= PEBT_MAX_LIST && (items || !count);
}

static bool is_name(const char *text)
{
	return !text || strnlen(text, MAX_NAME_SIZE) < MAX_NAME_SIZE;
}

static bool objects_are_known(const struct pebt_sample *sample, struct known_ids known)
{
	bool ok = (!(sample->has & PEBT_HAS_IP) || is_known(sample->ip_mapping, known)) &&
		  (!(sample->has & PEBT_HAS_DATA_ADDRESS) || is_known(sample->data_mapping, known));

	for (size_t i = 0; i < sample->branch_count; i++)
		ok &= is_known(sample->branches[i].from_mapping, known) &&
		      is_known(sample->branches[i].to_mapping, known);
	for (size_t i = 0; i < sample->frame_count; i++)
		ok &= is_known(sample->frames[i].mapping, known);
	return ok;
}

static bool events_are_known(const struct pebt_sample *sample, struct known_ids known)
{
	bool ok = sample->event < known.events;

	for (size_t i = 0; i < sample->counter_count; i++)
		ok &= sample->counters[i].event < known.events;
	return ok;
}

int check_sample(const struct pebt_sample *sample, struct known_ids known, struct pebt_error *err)
{
	if (!is_list(sample->branches, sample->branch_count) ||
	    !is_list(sample->frames, sample->frame_count) ||
	    !is_list(sample->counters, sample->counter_count) ||
	    !is_list(sample->registers.values, bit_count(sample->registers.mask)) ||
	    !is_list(sample->user_registers.values, bit_count(sample->user_registers.mask)))
		return error_set(err, PEBT_EINVAL, "a sample's list is missing or longer than %d",
				 PEBT_MAX_LIST);
	if (sample->has & ~known_sample_bits)
		return error_set(err, PEBT_EINVAL, "a sample's `has` holds unknown bits");
	if (!is_name(sample->comm))
		return error_set(err, PEBT_EINVAL, "a sample's comm is too long");
	if (!events_are_known(sample, known))
		return error_set(err, PEBT_EINVAL,
				 "a sample names an event that its recording lacks");
	if (!objects_are_known(sample, known))
		return error_set(err, PEBT_EINVAL, "a sample names an object that was not added");
	return 0;
}

int check_sideband(const struct pebt_sideband *sideband, struct known_ids known,
		   struct pebt_error *err)
{
	if (sideband->has & ~known_sideband_bits)
		return error_set(err, PEBT_EINVAL, "a side-band record's `has` holds unknown bits");
	if (!is_name(sideband->name))
		return error_set(err, PEBT_EINVAL, "a side-band record's name is too long");
	if (sideband->has & PEBT_HAS_EVENT && sideband->event >= known.events)
		return error_set(err, PEBT_EINVAL,
				 "a side-band record names an event that its recording lacks");
	if (sideband->object > known.objects)
		return error_set(err, PEBT_EINVAL,
				 "a side-band record names an object that was not added");
	return 0;
}

int check_object(const struct pebt_object *object, struct pebt_error *err)
{
	if (!object->path || !is_name(object->path) || !is_name(object->anchor))
		return error_set(err, PEBT_EINVAL, "an object's path is missing or too long");
	if (object->anchor && !*object->anchor)
		return error_set(err, PEBT_EINVAL, "an object's anchor is empty");
	if (object->build_id.size > PEBT_MAX_BUILD_ID ||
	    !is_list(object->build_id.data, object->build_id.size))
		return error_set(err, PEBT_EINVAL, "a build-id is missing or longer than %d bytes",
				 PEBT_MAX_BUILD_ID);
	return 0;
}
