/* SPDX-License-Identifier: MIT */

#include "render/views/info_words.h"

#include "base/compiler.h"
#include "base/numbers.h"

const char *origin_name(struct pebt_fact fact)
{
	return fact.origin == PEBT_READ ? "read" : fact.origin == PEBT_INFERRED ? "inferred" : NULL;
}

const char *unnumbered_format_name(uint64_t format)
{
	return format == PEBT_FORMAT_ARCHITECTURAL ? "architectural"
	       : format == PEBT_FORMAT_PENTIUM4    ? "pentium4"
						   : NULL;
}

const char *branch_source_name(uint32_t source)
{
	static const char *const names[] = { NULL, "stack", "stepped", "trace", "counted" };

	return source < COUNT_OF(names) ? names[source] : "other";
}
