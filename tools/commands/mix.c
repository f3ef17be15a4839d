/* SPDX-License-Identifier: MIT */
/* All that this command knows of a trace comes through the installed headers. */
#include <inttypes.h>
#include <pebt/program.h>

#include "cli/answering.h"
#include "commands/commands.h"
#include "table/table.h"

enum trait {
	MNEMONIC,
	CATEGORY,
	EXTENSION,
	TRAIT_COUNT
};

struct mix_row {
	uint32_t event;
	bool is_software;
	char name[32];
	const char *traits[TRAIT_COUNT]; /* those after the name's, where its instructions agree */
	uint64_t count, weight, executions;
};

struct mix {
	struct pebt_query *query;
	enum trait by;
	ARRAY(struct mix_row) rows; /* by event and name, until they are ranked */
	const struct pebt_block *block;
	uint64_t runs, runs_without_code;
};

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([MNEMONIC] = "mnemonic", [CATEGORY] = "category", [EXTENSION] = "extension"),
	.help = "what a row stands for (default mnemonic)",
};

static int compare_names(const void *first, const void *second)
{
	const struct mix_row *a = first, *b = second;

	return a->event != b->event ? compare_u64(a->event, b->event) : strcmp(a->name, b->name);
}

static int compare_weights(const void *first, const void *second)
{
	const struct mix_row *a = first, *b = second;

	return a->event == b->event && a->weight != b->weight ? compare_u64(b->weight, a->weight)
							      : compare_names(a, b);
}

static struct mix_row *find_row(const struct mix *mix, const struct mix_row *key)
{
	return mix->rows.count
		       ? bsearch(key, mix->rows.items, mix->rows.count, sizeof(*key), compare_names)
		       : NULL;
}

static int take_instruction(void *context, const struct pebt_instruction *instruction,
			    struct pebt_error *err)
{
	const char *traits[] = { instruction->mnemonic, instruction->category,
				 instruction->extension };
	struct mix *mix = context;
	struct mix_row key = { .event = mix->block->event,
			       .is_software = mix->block->flags & PEBT_BLOCK_SOFTWARE },
		       *row;

	memccpy(key.name, traits[mix->by], '\0', sizeof(key.name) - 1);
	if (!find_row(mix, &key)) {
		if (!array_append(&mix->rows, key))
			return error_no_memory(err);
		array_sort(&mix->rows, compare_names);
	}
	row = find_row(mix, &key);
	for (enum trait trait = mix->by + 1; trait < TRAIT_COUNT; trait++)
		row->traits[trait] = !row->count || (row->traits[trait] &&
						     strcmp(row->traits[trait], traits[trait]) == 0)
					     ? traits[trait]
					     : NULL;
	row->count = saturating_add(row->count, mix->block->count);
	row->weight = saturating_add(row->weight, mix->block->weight);
	row->executions = saturating_add(row->executions, mix->block->executions);
	return 0;
}

static int take_block(void *context, const struct pebt_block *block, struct pebt_error *err)
{
	struct mix *mix = context;

	mix->block = block;
	mix->runs = saturating_add(mix->runs, block->count);
	if (block->instructions)
		return pebt_program_code(mix->query, block->start, block->bytes, 0,
					 take_instruction, mix, err);
	mix->runs_without_code = saturating_add(mix->runs_without_code, block->count);
	return 0;
}

/* Shows the rows of one event, and gives where they end. */
static const struct mix_row *show_event(const struct document *document, struct result_table *table,
					const struct mix *mix, const struct mix_row *first)
{
	const struct pebt_event *event = pebt_query_event(mix->query, first->event);
	bool as_text = format_is_for_people(document->format);
	const struct mix_row *end = first;
	uint64_t total = 0;
	size_t shown;

	for (; end < mix->rows.items + mix->rows.count && end->event == first->event; end++)
		total = saturating_add(total, end->weight);
	shown = min_u64((size_t)(end - first), document->top ? document->top : SIZE_MAX);
	if (as_text) {
		put_plain(document_bytes(document), first == mix->rows.items ? "" : "\n");
		put_shown(document_bytes(document), event_label(event));
		put_format(document_bytes(document), ": the mix of %sblocks; %zu of %td rows\n",
			   first->is_software ? "software-made " : "", shown, end - first);
		table_begin(table, document, NULL);
	}
	for (const struct mix_row *row = first; row < first + shown; row++) {
		TEXT_COLUMN(table, "event", event->name);
		COUNT_COLUMN(table, "count", true, row->count);
		COUNT_COLUMN(table, "weight", true, row->weight);
		SHARE_COLUMN(table, "share", ratio_of(row->weight, total),
			     SHOWN("share", ESSENTIAL));
		COUNT_COLUMN(table, "executions", row->executions, row->executions,
			     SHOWN_IF_KNOWN("executions", IMPORTANT));
		for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
			TEXT_COLUMN(table, by_option.choices[trait],
				    trait == mix->by ? row->name : row->traits[trait],
				    SHOWN_IF_KNOWN(by_option.choices[trait],
						   trait == mix->by ? ESSENTIAL : USEFUL));
		table_end_row(table);
	}
	if (as_text)
		table_end(table);
	return end;
}

static void show(const struct document *document, struct mix *mix)
{
	struct result_table table;

	array_sort(&mix->rows, compare_weights);
	if (!format_is_for_people(document->format))
		table_begin(&table, document, NULL);
	for (const struct mix_row *row = mix->rows.items; row < mix->rows.items + mix->rows.count;)
		row = show_event(document, &table, mix, row);
	if (!format_is_for_people(document->format))
		table_end(&table);
}

static int answer(const struct request *request, struct pebt_error *err)
{
	struct mix mix = { .query = request->query,
			   .by = (enum trait)option_number(request->options, &by_option) };
	int ret = pebt_program_request(mix.query, err);

	if (ret == 0 && (ret = pebt_query_run(mix.query, err)) >= 0)
		ret = pebt_program_blocks(mix.query, take_block, &mix, err);
	if (ret == 0 && !mix.rows.count)
		ret = nothing_to_show(
			err, "no instruction mix to show: %s",
			mix.runs ? "the code is not at hand; give the files with --binary"
				 : "no block is known to have run; `pebt record --exact` or `-b` "
				   "shows which do");
	if (ret == 0 && mix.runs_without_code)
		note(&console_notes,
		     "left out %" PRIu64 " of %" PRIu64
		     " runs of a block, whose code is not at hand",
		     mix.runs_without_code, mix.runs);
	if (ret == 0)
		show(&request->document, &mix);
	array_free(&mix.rows);
	return ret;
}

const struct command mix_command = {
	.name = "mix",
	.operands = "[TRACE...]",
	.summary = "Show the instruction mix",
	.example = "pebt mix run.pebt --by extension",
	.options = OPTION_LIST(&by_option, &top_option, &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
