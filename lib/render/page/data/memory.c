/* SPDX-License-Identifier: MIT */
#include "render/page/data/memory.h"

#include "render/views/memory_table.h"

/* A trace may touch as many cache lines as it has samples. */
enum {
	USUAL_ROWS = 2000
};

static const struct {
	enum memory_grouping grouping;
	const char *name;
} tables[PAGE_MEMORY_TABLES] = {
	{ .grouping = MEMORY_BY_INSTRUCTION, .name = "instruction" },
	{ .grouping = MEMORY_BY_FUNCTION, .name = "function" },
	{ .grouping = MEMORY_BY_LEVEL, .name = "level" },
	{ .grouping = MEMORY_BY_PAGE, .name = "page" },
	{ .grouping = MEMORY_BY_CACHE_LINE, .name = "cache-line" },
};

int page_memory_join(struct page_memory *memory, struct pebt_query *query, struct pebt_error *err)
{
	int ret = 0;

	for (size_t i = 0; ret == 0 && i < PAGE_MEMORY_TABLES; i++) {
		memory->reports[i].grouping = tables[i].grouping;
		ret = memory_report_join(&memory->reports[i], query, err);
	}
	return ret;
}

int page_memory_put(struct page_memory *memory, struct parts *parts, const struct pebt_query *query,
		    size_t top, struct pebt_error *err)
{
	for (size_t i = 0; i < PAGE_MEMORY_TABLES; i++) {
		struct memory_report *report = &memory->reports[i];
		struct document document;
		int ret;

		report->top = top ? top : USUAL_ROWS;
		json_number(part_begin(parts), "top", report->top);
		document = part_document(parts, "rows", report->top);
		ret = memory_table_show(&document, query, report, err);
		if (ret == 0)
			part_end(parts, "memory-%s", tables[i].name);
		else
			part_drop(parts);
		if (ret < 0)
			return ret;
	}
	return 0;
}

void page_memory_free(struct page_memory *memory)
{
	for (size_t i = 0; i < PAGE_MEMORY_TABLES; i++)
		memory_report_free(&memory->reports[i]);
}
