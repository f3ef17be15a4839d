/* SPDX-License-Identifier: MIT */
#include "render/page/data/memory.h"

#include "render/views/answers.h"

/* A trace may touch as many cache lines as it has samples. */
enum {
	USUAL_ROWS = 2000
};

static const char *const groupings[PAGE_MEMORY_TABLES] = {
	[MEMORY_BY_INSTRUCTION] = "instruction",
	[MEMORY_BY_FUNCTION] = "function",
	[MEMORY_BY_LEVEL] = "level",
	[MEMORY_BY_PAGE] = "page",
	[MEMORY_BY_CACHE_LINE] = "cache-line",
	[MEMORY_BY_VARIABLE] = "variable",
	[MEMORY_BY_FIELD] = "field",
};

int page_memory_join(struct page_memory *memory, struct pebt_query *query, struct pebt_error *err)
{
	int ret = sharing_report_join(&memory->sharing, query, err);

	for (enum memory_grouping by = 0; ret == 0 && by < COUNT_OF(groupings); by++) {
		memory->reports[by].grouping = by;
		ret = memory_report_join(&memory->reports[by], query, err);
	}
	return ret;
}

static struct document begin_table(struct parts *parts, size_t top)
{
	json_number(part_begin(parts), "top", top);
	return part_document(parts, "rows", top);
}

/* `ret` is what its view gave. */
static int end_table(struct parts *parts, const char *grouping, int ret)
{
	if (ret == 0)
		part_end(parts, "memory-%s", grouping);
	else
		part_drop(parts);
	return ret == NOTHING_TO_SHOW ? 0 : ret;
}

int page_memory_put(struct page_memory *memory, struct parts *parts, const struct pebt_query *query,
		    size_t top, struct pebt_error *err)
{
	size_t rows = top ? top : USUAL_ROWS;
	struct document document = begin_table(parts, rows);
	int ret = end_table(parts, "sharing",
			    sharing_table_show(&document, query, &memory->sharing, err));

	for (size_t by = 0; ret == 0 && by < COUNT_OF(groupings); by++) {
		memory->reports[by].top = rows;
		document = begin_table(parts, rows);
		ret = end_table(parts, groupings[by],
				memory_table_show(&document, query, &memory->reports[by], err));
	}
	return ret;
}

void page_memory_free(struct page_memory *memory)
{
	for (size_t by = 0; by < COUNT_OF(groupings); by++)
		memory_report_free(&memory->reports[by]);
	sharing_report_free(&memory->sharing);
}
