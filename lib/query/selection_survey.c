/* SPDX-License-Identifier: MIT */
/* Looks through the inputs for the recordings and functions that a selection names. */
#include <stdio.h>

#include "base/error.h"
#include "base/words.h"
#include "query/state.h"

enum {
	LEAST_ID_DIGITS = 6
};

struct survey {
	struct selection *selection;
	struct inputs *inputs;
};

/* Until judge_objects() runs, `object_rows` holds each object's location_space(). */
static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	const struct survey *survey = context;
	struct selection *selection = survey->selection;
	const struct batch *batch = item->batch;

	for (size_t slot = 1; batch && slot < batch_slot_count(batch); slot++) {
		struct location start = batch_locate(batch, (struct slot_address){ .slot = slot });
		uint64_t key[] = { pack_pair((uint32_t)survey->inputs->opened - 1,
					     batch_slot(batch, slot).object_id),
				   start.is_run_time };
		uint32_t number = key_table_add(&selection->object_ids, &key);

		if (number == KEY_NONE || !array_extend(&selection->object_rows, number + 1))
			return error_no_memory(err);
		selection->object_rows.items[number] = location_space(start);
	}
	return 0;
}

/*
 * Judges each function in `list` by the name that tables would show for its address. That name may
 * come from another symbol list.
 */
static bool judge_functions(const struct selection *selection, struct symbolizer *symbolizer,
			    struct dso *dso, const struct contents *list,
			    struct judged_object *object)
{
	unsigned usual = criterion_on_nothing(&selection->criteria[SELECT_SYMBOL]);

	for (size_t i = 0; i < list->symbols.count; i++) {
		const struct symbol *function =
			dso_function(dso, list->symbols.items[i].span.address);
		unsigned verdict =
			function && *function->name
				? selection_on_symbol(selection, function->name,
						      symbolizer_name(symbolizer, function))
				: usual;

		if (function && verdict != usual &&
		    !array_append(&object->functions,
				  ((struct judged_function){ .span = function->span,
							     .verdict = verdict })))
			return false;
	}
	return true;
}

static bool judge_object(const struct selection *selection, struct symbolizer *symbolizer,
			 struct location start, bool may_lack_functions,
			 struct judged_object *object)
{
	struct dso *dso = symbolizer_dso(symbolizer, start);

	if (!array_append_all(&object->layout.segments, &dso_layout(dso)->segments))
		return false;
	if (!selection->criteria[SELECT_SYMBOL].items.count)
		return true;
	if (!judge_functions(selection, symbolizer, dso, &dso->embedded, object))
		return false;
	return (dso->embedded.symbols.count && !may_lack_functions) ||
	       judge_functions(selection, symbolizer, dso, dso_file_contents(dso), object);
}

static bool judge_objects(struct selection *selection, struct symbolizer *symbolizer,
			  bool was_damaged, const struct notes *notes)
{
	struct identities identities = { .catalog = symbolizer->catalog };
	struct key_table spaces = { 0 };
	bool ok = identities_settle(&identities), found = false;

	for (size_t i = 0; ok && i < selection->object_rows.count; i++) {
		struct location start = location_in(selection->object_rows.items[i], 0);
		uint64_t space;
		uint32_t row;

		start.object = identities_object(&identities, start.object);
		space = location_space(start);
		row = selection->object_rows.items[i] = key_table_add_words(&spaces, &space, 1);
		if (row < selection->objects.count)
			continue;
		ok = row != KEY_NONE && array_extend(&selection->objects, row + 1) &&
		     judge_object(selection, symbolizer, start, was_damaged,
				  &selection->objects.items[row]) &&
		     spans_sort(&selection->objects.items[row].functions);
		found |= ok && selection->objects.items[row].functions.count;
	}
	if (ok && !found && selection->criteria[SELECT_SYMBOL].items.count)
		note(notes, "--symbol names no function that is known here");
	identities_free(&identities);
	key_table_free(&spaces);
	return ok && !symbolizer_failed(symbolizer);
}

/* A recording is selected by its number, its host, its id or a prefix of its id. */
static bool passes_recording(const struct criterion *criterion,
			     const struct pebt_recording *recording, uint32_t number)
{
	struct build_id_text id = build_id_text(
		(struct pebt_bytes){ .data = recording->id, .size = sizeof(recording->id) });
	char digits[sizeof("4294967295")];
	const char *const names[] = { digits, id.text, recording->host };
	unsigned verdict;

	snprintf(digits, sizeof(digits), "%u", (unsigned)number);
	verdict = criterion_on_names(criterion, names, COUNT_OF(names));
	for (size_t i = 0; i < criterion->items.count; i++) {
		const struct criterion_item *item = &criterion->items.items[i];
		struct word range = word_of(item->glob), start = word_split(&range, '-');
		uint64_t first, last;

		if ((strlen(item->glob) >= LEAST_ID_DIGITS &&
		     strncmp(id.text, item->glob, strlen(item->glob)) == 0) ||
		    (word_to_number(start, &first) && word_to_number(range, &last) &&
		     first <= number && number <= last))
			verdict |= item->is_negated ? VERDICT_UNWANTED : VERDICT_WANTED;
	}
	return verdict == VERDICT_WANTED;
}

static bool judge_recordings(struct pebt_query *query, const struct catalog *catalog)
{
	const struct catalog_recording *entries = catalog->recordings.items;
	struct selection *selection = &query->selection;

	for (uint32_t number = 0, first = 0; number < catalog->recordings.count; number++) {
		const struct pebt_recording *recording = catalog_recording(catalog, number);
		uint64_t key[PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)];

		if (query->counts_by_recording &&
		    entries[number].first_trace != entries[first].first_trace)
			first = number;
		memcpy(key, recording->id, sizeof(key));
		if (passes_recording(&selection->criteria[SELECT_RECORDING], recording,
				     number - first) &&
		    key_table_add(&selection->recordings, &key) == KEY_NONE)
			return false;
	}
	return true;
}

static int survey_code(struct pebt_query *query, struct inputs *inputs, struct pebt_error *err)
{
	const struct pass pass = { .decoding.parts = BATCH_BRANCHES_UNLESS_IDENTIFIED,
				   .take = take_chunk,
				   .context = &(struct survey){ .selection = &query->selection,
								.inputs = inputs } };
	struct symbolizer symbolizer = { .catalog = &inputs->catalog,
					 .evidence = &inputs->evidence,
					 .search = &query->search };
	int ret = inputs_spool(&query->inputs, err);

	*inputs = inputs_again(&query->inputs);
	inputs->keeps_evidence = true;
	if (ret == 0)
		ret = pass_run(inputs, &pass, err);
	if (ret == 0 &&
	    !judge_objects(&query->selection, &symbolizer, inputs->damaged, query->inputs.notes))
		ret = error_no_memory(err);
	symbolizer_free(&symbolizer);
	return ret;
}

int query_survey(struct pebt_query *query, struct pebt_error *err)
{
	const struct criterion *criteria = query->selection.criteria;
	struct inputs inputs;
	int ret = criteria[SELECT_SYMBOL].items.count || criteria[SELECT_ADDRESS].items.count
			  ? survey_code(query, &inputs, err)
			  : pass_outline(&query->inputs, &inputs, err);

	if (ret == 0 && !judge_recordings(query, &inputs.catalog))
		ret = error_no_memory(err);
	inputs_close(&inputs);
	return ret;
}
