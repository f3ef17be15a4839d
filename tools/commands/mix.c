/* SPDX-License-Identifier: MIT */
/* The options and the table of `pebt mix`. */
#include <inttypes.h>

#include "cli/answering.h"
#include "commands/commands.h"
#include "commands/mix_counts.h"
#include "table/table.h"

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([MNEMONIC] = "mnemonic", [CATEGORY] = "category", [EXTENSION] = "extension"),
	.help = "what a row stands for (default mnemonic)",
};

/* Shows the rows of one event, and gives where they end. */
static const struct mix_row *show_event(const struct document *document, struct result_table *table,
					const struct mix *mix, const struct mix_row *first)
{
	const struct pebt_event *event = pebt_query_event(mix->query, first->event);
	bool as_text = format_is_for_people(document->format);
	const struct mix_row *end = first;
	uint64_t total = 0;
	size_t shown;

	for (; end < mix->rows + mix->row_count && end->event == first->event; end++)
		total = saturating_add(total, end->weight);
	shown = min_u64((size_t)(end - first), document->top ? document->top : SIZE_MAX);
	if (as_text) {
		put_plain(document_bytes(document), first == mix->rows ? "" : "\n");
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

	if (!format_is_for_people(document->format))
		table_begin(&table, document, NULL);
	for (const struct mix_row *row = mix->rows; row < mix->rows + mix->row_count;)
		row = show_event(document, &table, mix, row);
	if (!format_is_for_people(document->format))
		table_end(&table);
}

static int answer(const struct request *request, struct pebt_error *err)
{
	struct mix mix = { .query = request->query,
			   .by = (enum trait)option_number(request->options, &by_option) };
	int ret = mix_count(&mix, err);

	if (ret == 0 && !mix.row_count)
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
	free(mix.rows);
	return ret;
}

const struct command mix_command = {
	.name = "mix",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the instruction mix",
	.example = "pebt mix run.pebt --by extension",
	.options = OPTION_LIST(&selected_function_option, &by_option, &top_option,
			       &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
