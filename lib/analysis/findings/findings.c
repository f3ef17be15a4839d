/* SPDX-License-Identifier: MIT */
#include "analysis/findings/findings.h"

int findings_join(struct findings *findings, struct pebt_query *query, struct pebt_error *err)
{
	int ret = sampled_stacks_join(&findings->hot.stacks, query, err);

	findings->query = query;
	findings->memory.grouping = MEMORY_BY_FIELD;
	findings->memory.top = MOST_CANDIDATES;
	query_count_branches(query, (struct counting_options){ .with_ranges = true });
	if (ret == 0)
		ret = memory_report_join(&findings->memory, query, err);
	return ret == 0 ? sharing_report_join(&findings->sharing, query, err) : ret;
}

const char *summary_kind_name(enum summary_kind kind)
{
	static const char *const names[SUMMARY_KIND_COUNT] = {
		[SUMMARY_HOT] = "hot",
		[SUMMARY_LOOP] = "loop",
		[SUMMARY_MISPREDICTS] = "mispredicts",
		[SUMMARY_TARGET] = "target",
		[SUMMARY_MEMORY] = "memory",
		[SUMMARY_SHARING] = "sharing"
	};

	return names[kind];
}

void findings_free(struct findings *findings)
{
	hot_report_free(&findings->hot);
	memory_report_free(&findings->memory);
	sharing_report_free(&findings->sharing);
	array_free(&findings->chosen);
	array_free(&findings->candidates);
	buffer_free(&findings->evidence);
	buffer_free(&findings->command);
	arena_free(&findings->texts);
}
