/* SPDX-License-Identifier: MIT */
/* The records of the branch trace store. */
#include "decode/branch_records.h"

#include "decode/raw_fields.h"

enum {
	PREDICTED = 1 << 4,
	FLAGS_WIDTH = 8,
};

void bts_decode(struct cursor *bytes, size_t word_size, bool marks_predictions,
		struct sample_draft *draft)
{
	struct pebt_branch *branch = draft->branches;
	uint64_t flags;

	*branch = (struct pebt_branch){ .from = cursor_le(bytes, word_size, "source") };
	branch->to = cursor_le(bytes, word_size, "target");
	flags = cursor_le(bytes, word_size, "flags");
	if (!address_is_canonical(branch->from) || !address_is_canonical(branch->to))
		cursor_reject(bytes, "a branch", "has an end that is no address");
	if (flags >> FLAGS_WIDTH)
		cursor_reject(bytes, "the flags", "have bits that BTS does not set");
	branch->flags = flags & PREDICTED   ? PEBT_BRANCH_PREDICTED
			: marks_predictions ? PEBT_BRANCH_MISPREDICTED
					    : 0;
	draft->sample.branch_count = 1;
	sample_set_ip(&draft->sample, branch->from, true);
	if (word_size < sizeof(uint64_t))
		draft->sample.privilege = PEBT_PRIVILEGE_UNKNOWN;
}

bool bts_marks_predictions(struct cursor bytes, size_t word_size)
{
	while (cursor_items(&bytes, 2, word_size, "branch"))
		if (cursor_le(&bytes, word_size, "flags") & PREDICTED)
			return true;
	return false;
}
