/* SPDX-License-Identifier: MIT */
#include "fail.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *current_path = "";
static uint64_t current_offset;

void fail_set_place(const char *path, uint64_t offset)
{
	current_path = path;
	current_offset = offset;
}

void fail_begin(void)
{
	fflush(stdout);
	fprintf(stderr, "%s: offset 0x%" PRIx64 ": ", current_path, current_offset);
}

_Noreturn void fail_end(void)
{
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}
