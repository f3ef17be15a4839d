/* SPDX-License-Identifier: MIT */
#include "query/selection_survey.h"

#include <stdio.h>

#include "base/error.h"
#include "base/words.h"
#include "query/naming/identity.h"
#include "query/naming/symbolizer.h"
#include "query/pass/pass.h"

enum {
	LEAST_ID_DIGITS = 6
};

struct survey {
	struct selection *selection;
	struct inputs *inputs;
	struct symbolizer *symbolizer;
};

static struct location locate(const struct batch *batch, struct slot_address at)
{
	struct location location = batch_slot(batch, at.slot).start;

	location.offset += at.displacement;
	if (location.object)
		location.object = batch->object_numbers.items[location.object - 1];
	return location;
}

/* Until judge_objects() runs, `object_rows` holds each object's location_space(). */
static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	const struct survey *survey = context;
	struct selection *selection = survey->selection;
	const struct batch *batch = item->batch;

	for (size_t slot = 1; batch && slot < batch_slot_count(batch); slot++) {
		struct location start = locate(batch, (struct slot_address){ .slot = slot });
		uint64_t key[] = { pack_pair((uint32_t)survey->inputs->opened - 1,
					     batch_slot(batch, slot).object_id),
				   start.is_run_time };
		uint32_t number = key_table_add(&selection->object_ids, &key);

		if (number == KEY_NONE || !array_extend(&selection->object_rows, number + 1))
			return error_no_memory(err);
		selection->object_rows.items[number] = location_space(start);
	}
	for (size_t i = 0; batch && i < batch_branch_count(batch); i++) {
		struct batch_branch branch = batch_branch(batch, i);

		symbolizer_offer_branch(survey->symbolizer, locate(batch, branch.from),
					locate(batch, branch.to));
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

static bool judge_recordings(struct selection *selection, const struct catalog *catalog)
{
	for (uint32_t number = 0; number < catalog->recordings.count; number++) {
		const struct pebt_recording *recording = catalog_recording(catalog, number);
		uint64_t key[PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)];

		memcpy(key, recording->id, sizeof(key));
		if (passes_recording(&selection->criteria[SELECT_RECORDING], recording, number) &&
		    key_table_add(&selection->recordings, &key) == KEY_NONE)
			return false;
	}
	return true;
}

static int survey(struct selection *selection, struct inputs *inputs, struct symbolizer *symbolizer,
		  const struct notes *notes, struct pebt_error *err)
{
	/* Branches are decoded as evidence that a file with no build-id is the recorded one. */
	const struct pass of_code = { .decoding.parts = BATCH_BRANCHES_UNLESS_IDENTIFIED,
				      .take = take_chunk,
				      .context = &(struct survey){ .selection = selection,
								   .inputs = inputs,
								   .symbolizer = symbolizer } };
	bool names_code = selection->criteria[SELECT_SYMBOL].items.count ||
			  selection->criteria[SELECT_ADDRESS].items.count;
	int ret;

	inputs->settings.skips_contents = !names_code;
	ret = pass_run(inputs, names_code ? &of_code : &(struct pass){ 0 }, err);
	if (ret < 0)
		return ret;
	return judge_recordings(selection, &inputs->catalog) &&
			       judge_objects(selection, symbolizer, inputs->damaged, notes)
		       ? 0
		       : error_no_memory(err);
}

int selection_survey(struct selection *selection, struct inputs *inputs,
		     const struct search_path *search, struct pebt_error *err)
{
	int ret = inputs_spool(inputs, err);
	struct inputs again = inputs_again(inputs);
	struct symbolizer symbolizer = { .catalog = &again.catalog, .search = search };

	if (ret == 0)
		ret = survey(selection, &again, &symbolizer, inputs->notes, err);
	symbolizer_free(&symbolizer);
	inputs_close(&again);
	return ret;
}
