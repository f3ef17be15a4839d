/* SPDX-License-Identifier: MIT */
#include "reading.h"

#include "console.h"
#include "heap.h"

struct inputs inputs_from(const struct options *options)
{
	static char default_path[] = DEFAULT_TRACE;
	static char *const default_paths[] = { default_path };

	heap_prefer_huge_pages();
	return (struct inputs){
		.paths = options->operand_count ? options->operands : default_paths,
		.path_count = options->operand_count ? options->operand_count : 1,
		.threads = (unsigned)options->values[OPTION_THREADS].number,
		.notes = &console_notes,
	};
}

int status_after(const struct inputs *inputs)
{
	return inputs->damaged ? STATUS_DAMAGED : STATUS_SUCCESS;
}
