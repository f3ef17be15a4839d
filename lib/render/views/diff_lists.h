/* SPDX-License-Identifier: MIT */
/* The lists and tables of a comparison for people, which diff_text.c arranges. */
#ifndef RENDER_VIEWS_DIFF_LISTS_H
#define RENDER_VIEWS_DIFF_LISTS_H

#include "compare/comparison.h"
#include "table/draft.h"
#include "table/table.h"

struct printing {
	const struct comparison *comparison;
	const struct document *document;
	struct function_labels *labels;
	struct result_table table;
};

/* How many of a verdict's entries and rows there are, or are shown. */
struct portion {
	size_t entries, rows;
};

const char *shown_function(const struct printing *printing, const char *name);
const char *measure_name(const struct comparison *comparison, const struct finding *finding);
struct portion all_with(const struct comparison *comparison, enum verdict verdict);
size_t most_shown(const struct printing *printing, size_t count);
void print_portion(struct printing *printing, enum verdict verdict, struct portion first,
		   struct portion end);
void print_findings(struct printing *printing, enum verdict verdict, struct portion done);
void print_unmatched(struct printing *printing, const char *heading, const finding_list *list);
void print_benchmarks(struct printing *printing);
void print_unchanged(struct printing *printing);
const char *whole_program_title(const struct comparison *comparison);
void print_whole_program(struct printing *printing);

#endif
