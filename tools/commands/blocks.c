/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "commands/commands.h"
#include "render/views/answers.h"
#include "render/views/view.h"

enum {
	BY_CACHE_LINE = BY_RANGE + 1,
	BY_PAGE
};

static const struct option_spec sort_option = {
	.name = "sort",
	.letter = 's',
	CHOICES([BLOCK_ORDER_WEIGHT] = "weight", [BLOCK_ORDER_COUNT] = "count",
		[BLOCK_ORDER_INSTRUCTIONS] = "instructions",
		[BLOCK_ORDER_MISPREDICTS] = "mispredicts", [BLOCK_ORDER_MEAN_CYCLES] = "cycles",
		[BLOCK_ORDER_TOTAL_CYCLES] = "total-cycles"),
	.help = "the order of the rows (default weight)",
};

static const struct option_spec by_option = {
	.name = "by",
	CHOICES([BY_BLOCK] = "block", [BY_RANGE] = "range", [BY_CACHE_LINE] = "cache-line",
		[BY_PAGE] = "page"),
	.help = "a range runs between two taken branches, and is what LBR times; cache lines and "
		"pages show how much code holds the run",
};

static const struct option_spec format_option = {
	.name = "format",
	CHOICES([FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json",
		[FORMAT_DOT] = "dot"),
	.help = "dot draws the --annotate function, or else the hottest",
};

static int show_function(const struct request *request, const struct block_counts *blocks,
			 struct pebt_error *err)
{
	const char *name = option_text(request->options, &annotate_option);
	listing_list listings = { 0 };
	bool is_sampled = !blocks->blocks.count;
	bool ok = is_sampled ? listings_find_sampled(blocks, name, &listings)
		  : name     ? listings_find(blocks, name, &listings)
			     : listings_find_heaviest(blocks, &listings);
	bool found = listings.count;

	if (ok && found && is_sampled)
		note(query_notes(request->query),
		     "no branches show which blocks ran, so these are samples, and not counts "
		     "of runs; `pebt record -b` gives those");
	if (ok && found)
		each_draft (&request->document, request->query)
			ok = request->document.format == FORMAT_DOT
				     ? dot_graph_show(request->document.sink, blocks, &listings)
				     : annotation_show(&request->document, blocks, &listings);
	listings_free(&listings);
	if (!ok)
		return error_no_memory(err);
	if (!found && is_sampled)
		return nothing_to_show(err,
				       "%s: no sample is in a function '%s'; `pebt hot` names "
				       "those that have some",
				       query_name(request->query), name);
	return found ? 0
		     : nothing_to_show(err,
				       "%s: no blocks ran in a function %s%s%s; `pebt blocks` "
				       "names those that have some",
				       query_name(request->query), name ? "'" : "",
				       name ? name : "that the selection names", name ? "'" : "");
}

static int show(const struct request *request, struct pebt_error *err)
{
	const struct block_counts *blocks = program_blocks(request->query);
	uint64_t by = option_number(request->options, &by_option);
	const struct block_report table = {
		.grouping = (enum block_grouping)by,
		.order = (enum block_order)option_number(request->options, &sort_option),
		.top = request->document.top,
		.counts = blocks,
	};
	struct pebt_query *query = request->query;
	int ret = find_blocks(query, "blocks", err);

	if (ret != 0)
		return ret > 0 && blocks && branch_table_count(&query_counts(query)->ips)
			       ? show_function(request, blocks, err)
			       : ret;
	if (option_given(request->options, &annotate_option) ||
	    request->document.format == FORMAT_DOT)
		return show_function(request, blocks, err);
	if (by >= BY_CACHE_LINE)
		return footprint_table_show(&request->document, query,
					    by == BY_PAGE ? CODE_PAGE_SIZE : CACHE_LINE_SIZE, err);
	return block_table_show(&request->document, query, table, err);
}

static int answer(const struct request *request, struct pebt_error *err)
{
	struct pebt_query *query = request->query;
	int ret;

	query_count_branches(
		query, (struct counting_options){
			       .with_ranges = true,
			       .with_bins = true,
			       .with_lone_ips = option_given(request->options, &annotate_option) &&
						request->document.format != FORMAT_DOT });
	ret = pebt_query_run(query, err);
	return ret < 0 ? ret : show(request, err);
}

static int run(const struct options *options)
{
	enum output_format format = (enum output_format)option_number(options, &format_option);

	if ((option_given(options, &annotate_option) || format == FORMAT_DOT) &&
	    (option_given(options, &sort_option) || option_given(options, &by_option) ||
	     option_given(options, &top_option)))
		return usage_error(
			"blocks",
			"--sort, --by and --top are for the table, not for --annotate or dot");
	if (option_given(options, &sort_option) &&
	    option_number(options, &by_option) >= BY_CACHE_LINE)
		return usage_error("blocks", "--sort is for blocks and ranges");
	return answer_query(options);
}

const struct command blocks_command = {
	.name = "blocks",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show the hottest basic blocks, or one function's code",
	.example = "pebt blocks run.pebt --annotate main",
	.options = OPTION_LIST(&selected_function_option, &annotate_option, &sort_option,
			       &by_option, &top_option, &format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = run,
	.answer = answer,
};
