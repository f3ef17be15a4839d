/* SPDX-License-Identifier: MIT */
#include "model/extent.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

#define CUT_SAMPLES "samples outside selection "

const struct pebt_omission *recording_omission(const struct pebt_recording *recording,
					       const char *start)
{
	for (size_t i = 0; i < recording->omission_count; i++) {
		const char *what = recording->omissions[i]->what;

		if (what && strncmp(what, start, strlen(start)) == 0)
			return recording->omissions[i];
	}
	return NULL;
}

struct cut recording_cut(const struct pebt_recording *recording)
{
	const struct pebt_omission *omission = recording_omission(recording, CUT_SAMPLES);

	if (!omission)
		return (struct cut){ 0 };
	return (struct cut){ .selection = strtoull(omission->what + strlen(CUT_SAMPLES), NULL, 16),
			     .samples = omission->count };
}

void recording_set_cut(struct pebt_recording *recording, struct cut cut, struct arena *arena)
{
	const struct pebt_omission *old = recording_omission(recording, CUT_SAMPLES);
	const struct pebt_omission omission = {
		.size = sizeof(omission),
		.what = arena_printf(arena, CUT_SAMPLES "%016" PRIx64, cut.selection),
		.count = cut.samples,
	};
	const struct pebt_omission **list =
		arena_alloc(arena, (recording->omission_count + 1) * sizeof(void *));
	uint32_t count = 0;

	for (size_t i = 0; list && i < recording->omission_count; i++)
		if (recording->omissions[i] != old)
			list[count++] = recording->omissions[i];
	if (list && cut.selection)
		list[count++] = arena_copy(arena, &omission, sizeof(omission));
	if (arena->failed)
		return;
	recording->omissions = list;
	recording->omission_count = count;
}

static const struct {
	const char *name, *format;
} endings[] = {
	[PEBT_ENDING_UNKNOWN] = { .name = NULL, .format = "" },
	[PEBT_ENDING_EXIT] = { .name = "exit", .format = "the command exited with status %u" },
	[PEBT_ENDING_SIGNAL] = { .name = "signal", .format = "signal %u killed the command" },
	[PEBT_ENDING_LIMIT] = { .name = "limit", .format = "the recorder reached its limit" },
	[PEBT_ENDING_INTERRUPT] = { .name = "interrupt",
				    .format = "signal %u stopped the recorder" },
};

struct ending_text ending_text(const struct pebt_recording *recording)
{
	struct ending_text result = { .text = "it ended in a way that this pebt does not know" };

	if (recording->ending < COUNT_OF(endings))
		snprintf(result.text, sizeof(result.text), endings[recording->ending].format,
			 (unsigned)recording->ending_code);
	return result;
}

const char *ending_name(const struct pebt_recording *recording)
{
	return recording->ending < COUNT_OF(endings) ? endings[recording->ending].name : "other";
}
