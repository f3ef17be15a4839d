/* SPDX-License-Identifier: MIT */
/*
 * Splits a query into one for each recording. Memory then follows the largest recording and not
 * their number, and the answer about one does not depend on the other inputs.
 */
#include "query/query.h"

#include "base/error.h"
#include "query/state.h"

struct splitter {
	struct pebt_query *whole;
	int (*visit)(void *context, const struct recording_query *one, struct pebt_error *err);
	void *context;

	const uint8_t *id; /* of the current recording */
	struct string_table notes_shown;
};

/* Every recording of a fleet may miss the same binary. */
static void show_once(void *context, const char *text)
{
	struct splitter *splitter = context;
	size_t shown = splitter->notes_shown.strings.count;

	if (string_table_add(&splitter->notes_shown, text) >= shown)
		note(&splitter->whole->notes, "%s", text);
}

/* NULL if there is no selection. */
static const struct scan_filter *selection_of(const struct splitter *splitter)
{
	return splitter->whole->inputs.settings.filter;
}

static bool wants_recording(const void *context, const uint8_t *id)
{
	return memcmp(((const struct splitter *)context)->id, id, PEBT_RECORDING_ID_SIZE) == 0;
}

static bool may_keep(const void *context, const struct summary *summary,
		     const struct pebt_recording *recording)
{
	const struct scan_filter *selection = selection_of(context);

	return !selection || selection->may_keep(selection->context, summary, recording);
}

static int narrow(const void *context, struct batch *batch, uint32_t trace, struct pebt_error *err)
{
	const struct scan_filter *selection = selection_of(context);

	return selection ? selection->narrow(selection->context, batch, trace, err) : 0;
}

/* The input keeps its number, by which the selection knows its objects. */
static int open_input(struct splitter *splitter, size_t input, struct pebt_query **result,
		      struct pebt_error *err)
{
	const struct pebt_query *whole = splitter->whole;
	const struct pebt_query_options options = { .size = sizeof(options),
						    .binaries = whole->search.binaries,
						    .binary_count = whole->search.binary_count,
						    .sysroot = whole->search.sysroot,
						    .note = show_once,
						    .context = splitter };
	const char *path = whole->inputs.paths[input];
	int ret = pebt_query_open(&path, 1, &options, result, err);
	struct pebt_query *query = *result;

	if (ret < 0)
		return ret;
	query->stage = QUERY_PREPARED;
	search_path_share(&query->search, &whole->search);
	query->inputs = inputs_again(&whole->inputs);
	query->inputs.notes = &query->notes;
	query->inputs.first = query->inputs.opened = input;
	query->inputs.path_count = input + 1;
	query->inputs.settings.filter = selection_of(splitter);
	query_keep_events(query, ~query_left_out_events(whole));
	/* So that --under fails before a recording's results are written. */
	query->selection.chains = whole->selection.chains;
	query->symbolizer.selection = whole->symbolizer.selection;
	query->symbolizer.ignores_inlining = whole->symbolizer.ignores_inlining;
	return 0;
}

static int close_input(const struct splitter *splitter, struct pebt_query *query, int ret,
		       struct pebt_error *err)
{
	if (ret >= 0 && symbolizer_failed(&query->symbolizer))
		ret = error_no_memory(err);
	splitter->whole->inputs.damaged |= query && query->inputs.damaged;
	pebt_query_close(query);
	return ret < 0 ? ret : 0;
}

static int visit_recording(struct splitter *splitter, size_t input, bool is_alone,
			   struct pebt_error *err)
{
	const struct pebt_query *whole = splitter->whole;
	const struct scan_filter *selection = selection_of(splitter);
	const struct scan_filter filter = { .wants_recording = wants_recording,
					    .may_keep = may_keep,
					    .narrow = narrow,
					    .context = splitter };
	bool were_merged = whole->inputs.path_count < whole->paths.count;
	struct recording_query one = { .id = splitter->id,
				       .sources = whole->paths.items + input,
				       .source_count = were_merged ? whole->paths.count : 1 };
	int ret;

	if (selection && !selection->wants_recording(selection->context, splitter->id))
		return 0;
	ret = open_input(splitter, input, &one.query, err);
	if (ret == 0 && !is_alone)
		one.query->inputs.settings.filter = &filter;
	if (ret == 0)
		ret = splitter->visit(splitter->context, &one, err);
	return close_input(splitter, one.query, ret, err);
}

/* An input may be so damaged that it shows no recording, and the user must still be told. */
static int read_for_damage(struct splitter *splitter, size_t input, struct pebt_error *err)
{
	struct pebt_query *query = NULL;
	int ret = open_input(splitter, input, &query, err);

	if (ret == 0)
		ret = pebt_query_run(query, err);
	return close_input(splitter, query, ret, err);
}

/* Parts have been united, so each recording is in one input, and they are in the inputs' order. */
static int visit_inputs(struct splitter *splitter, const struct catalog *catalog,
			struct pebt_error *err)
{
	uint32_t next = 0;
	int ret = 0;

	for (size_t input = 0; ret == 0 && input < splitter->whole->inputs.path_count; input++) {
		uint32_t first = next;

		while (next < catalog->recordings.count &&
		       catalog->recordings.items[next].first_trace == input)
			next++;
		if (first == next)
			ret = read_for_damage(splitter, input, err);
		for (uint32_t number = first; ret == 0 && number < next; number++) {
			splitter->id = catalog_recording(catalog, number)->id;
			ret = visit_recording(splitter, input, next - first == 1, err);
		}
	}
	return ret;
}

int query_each_recording(struct pebt_query *whole,
			 int (*visit)(void *context, const struct recording_query *one,
				      struct pebt_error *err),
			 void *context, struct pebt_error *err)
{
	struct splitter splitter = { .whole = whole, .visit = visit, .context = context };
	struct inputs outline = { 0 };
	int ret = query_prepare(whole, err);

	if (ret == 0)
		ret = pass_outline(&whole->inputs, false, &outline, err);
	if (ret == 0)
		ret = visit_inputs(&splitter, &outline.catalog, err);
	if (ret == 0)
		ret = query_review_selection(whole, err);
	inputs_close(&outline);
	string_table_free(&splitter.notes_shown);
	return ret;
}
