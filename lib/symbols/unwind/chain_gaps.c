/* SPDX-License-Identifier: MIT */
/* Counts the call chains that could not be unwound in full, by cause and by object. */
#include "symbols/unwind/unwind.h"

#include <inttypes.h>

#include "model/mappings.h"

static const struct {
	const char *what, *why;
	bool names_object;
} explanations[GAP_CAUSE_COUNT] = {
	[GAP_COPY_ENDS] = { .what = "stop where the copy of the stack ends",
			    .why = "a larger --stack-size helps (for perf, --call-graph "
				   "dwarf,SIZE)" },
	[GAP_LARGEST_COPY_ENDS] = { .what = "stop where the largest copy of a stack ends",
				    .why = "only frame pointers lead further "
					   "(-fno-omit-frame-pointer)" },
	[GAP_NOT_COPIED] = { .what = "stop",
			     .why = "the caller's frame is on another stack, or on a page that the "
				    "kernel could not copy",
			     .names_object = true },
	[GAP_NO_FILE] = { .what = "stop",
			  .why = "its file is needed to unwind them, and was not found",
			  .names_object = true },
	[GAP_NO_TABLE] = { .what = "stop",
			   .why = "the code there has no unwind table and no frame pointer "
				  "(-fasynchronous-unwind-tables or its debug file gives a table)",
			   .names_object = true },
	[GAP_GENERATED_CODE] = { .what = "stop in generated code",
				 .why = "it keeps no frame pointer (Java does with "
					"-XX:+PreserveFramePointer)" },
	[GAP_UNMAPPED] = { .what = "stop at once", .why = "no known mapping holds their code" },
	[GAP_WRONG_TABLE] = { .what = "stop",
			      .why = "its unwind table leads to no caller there",
			      .names_object = true },
	[GAP_TOO_DEEP] = { .what = "are cut short",
			   .why = "they have more frames than a sample holds" },
	[GAP_GUESSED] = { .what = "may skip a caller",
			  .why = "the code there has no unwind table or no known frame pointer, "
				 "and " GUESSED_CALLER_NAME " marks the place",
			  .names_object = true },
};

bool chain_gaps_add(struct chain_gaps *gaps, enum gap_cause cause, uint32_t object)
{
	if (!array_extend(&gaps->by_object[cause], object + 1))
		return false;
	gaps->by_object[cause].items[object]++;
	return true;
}

static const char *name_of(const struct pebt_writer *writer, uint32_t object)
{
	return object_is_anonymous(writer_object(writer, object))
		       ? "generated code"
		       : writer_object(writer, object)->path;
}

void chain_gaps_note(const struct chain_gaps *gaps, const struct pebt_writer *writer,
		     const struct notes *notes)
{
	for (enum gap_cause cause = GAP_NONE + 1; cause < GAP_CAUSE_COUNT; cause++) {
		const u64_array *counts = &gaps->by_object[cause];
		const char *in = "", *name = "";
		uint64_t total = 0;
		uint32_t most = 0;

		for (uint32_t object = 0; object < counts->count; object++) {
			total += counts->items[object];
			most = counts->items[object] > counts->items[most] ? object : most;
		}
		if (total <= gaps->chains / 100)
			continue;
		if (most && explanations[cause].names_object) {
			in = counts->items[most] == total ? " in " : ", most often in ";
			name = name_of(writer, most);
		}
		note(notes, "%" PRIu64 " of %" PRIu64 " call chains %s%s%s: %s", total,
		     gaps->chains, explanations[cause].what, in, name, explanations[cause].why);
	}
}

void chain_gaps_free(struct chain_gaps *gaps)
{
	for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		array_free(&gaps->by_object[cause]);
}
