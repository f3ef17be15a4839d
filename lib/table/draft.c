/* SPDX-License-Identifier: MIT */
#include "table/draft.h"

bool draft_next(struct draft *draft)
{
	struct sink *sink = draft->document->sink;
	bool is_for_people = format_is_for_people(draft->document->format);

	if (!draft->has_begun) {
		draft->has_begun = true;
		draft->start = sink->bytes.size;
		sink->holders += is_for_people;
	} else if (is_for_people && draft->revisions != draft->labels->revisions) {
		sink->bytes.size = draft->start;
	} else {
		sink->holders -= is_for_people;
		sink->bytes.failed |= draft->labels->failed;
		return false;
	}
	draft->revisions = draft->labels->revisions;
	return true;
}
