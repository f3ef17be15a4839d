/* SPDX-License-Identifier: MIT */
#include "model/ending.h"

#include <stdio.h>

#include "base/compiler.h"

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
