/* SPDX-License-Identifier: MIT */
/*
 * Finds the recordings and functions that a selection names, without a pass over the samples. The
 * index leads to the objects that a trace embeds. Any other is judged when a chunk first names it.
 */
#include <pthread.h>
#include <stdio.h>

#include "base/error.h"
#include "base/words.h"
#include "query/state.h"

enum {
	LEAST_ID_DIGITS = 6
};

struct known_objects {
	struct inputs inputs;
	struct identities identities;
	ARRAY(struct judged_object *) judged; /* by object, from 0 */
};

struct selection_survey {
	pthread_mutex_t lock; /* the threads that decode chunks ask about objects */
	struct pebt_query *query;
	struct known_objects indexed, all, *known;
	bool has_found_function;
	struct arena arena;
};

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
			 struct dso *dso, bool may_lack_functions, struct judged_object *object)
{

	if (!array_append_all(&object->layout.segments, &dso_layout(dso)->segments))
		return false;
	if (!selection->criteria[SELECT_SYMBOL].items.count)
		return true;
	if (!judge_functions(selection, symbolizer, dso, &dso->embedded, object))
		return false;
	return (dso->embedded.symbols.count && !may_lack_functions) ||
	       judge_functions(selection, symbolizer, dso, dso_file_contents(dso), object);
}

/* Without a build-id or a hash, only the other chunks can tell which file is the object's. */
static bool needs_every_chunk(const struct dso *dso)
{
	if (dso->object->build_id.size || !contents_is_empty(&dso->embedded))
		return false;
	return dso->is_run_time ? dso->object->anchor != NULL
				: dso->binary.remark || dso->search->binary_count;
}

/* Judges the objects that are new to the catalog. Gives 1 if that takes a pass over the inputs. */
static int judge_objects(struct selection_survey *survey, struct pebt_error *err)
{
	struct known_objects *known = survey->known;
	struct catalog *catalog = &known->inputs.catalog;
	struct symbolizer symbolizer = { .catalog = catalog,
					 .evidence = &known->inputs.evidence,
					 .search = &survey->query->search };
	bool ok = identities_settle(&known->identities), needs_pass = false;

	while (ok && known->judged.count < catalog->objects.count) {
		uint32_t number = (uint32_t)known->judged.count + 1;
		const struct location start = {
			.object = identities_object(&known->identities, number),
			.is_run_time = object_is_anonymous(catalog_object(catalog, number))
		};
		struct judged_object *object = arena_alloc(&survey->arena, sizeof(*object));
		struct dso *dso;

		ok = object && start.object && array_append(&known->judged, object);
		if (!ok || start.object != number)
			continue;
		dso = symbolizer_dso(&symbolizer, start);
		ok = judge_object(&survey->query->selection, &symbolizer, dso,
				  known->inputs.damaged, object) &&
		     spans_sort(&object->functions) && !symbolizer_failed(&symbolizer);
		survey->has_found_function |= object->functions.count > 0;
		needs_pass |= ok && known == &survey->indexed && needs_every_chunk(dso);
	}
	symbolizer_free(&symbolizer);
	return ok ? needs_pass : error_no_memory(err);
}

static int judge_all_objects(struct selection_survey *survey, struct pebt_error *err)
{
	const struct pass pass = { .decoding.parts = BATCH_BRANCHES_UNLESS_IDENTIFIED };
	int ret;

	survey->known = &survey->all;
	survey->all.inputs.keeps_evidence = true;
	ret = pass_run(&survey->all.inputs, &pass, err);
	return ret < 0 ? ret : judge_objects(survey, err);
}

static int find_object(void *context, const struct batch *batch, uint32_t trace, struct slot slot,
		       const struct judged_object **judged, struct pebt_error *err)
{
	struct object_chunk met = { .id = slot.object_id,
				    .object = batch->objects.items[slot.start.object - 1] };
	struct selection_survey *survey = context;
	uint32_t number;
	int ret = 0;

	pthread_mutex_lock(&survey->lock);
	if (!catalog_find_object(&survey->known->inputs.catalog, trace, met.id)) {
		ret = catalog_add_contents(&survey->known->inputs.catalog, trace, &met, err);
		if (ret == 0 && (ret = judge_objects(survey, err)) > 0)
			ret = judge_all_objects(survey, err);
	}
	number = catalog_find_object(&survey->known->inputs.catalog, trace, met.id);
	/* A file says nothing of run-time addresses, nor a JIT compiler's names of offsets. */
	if (ret == 0 && number && slot.start.is_run_time == object_is_anonymous(&met.object)) {
		number = identities_object(&survey->known->identities, number);
		*judged = number && number <= survey->known->judged.count
				  ? survey->known->judged.items[number - 1]
				  : NULL;
	}
	pthread_mutex_unlock(&survey->lock);
	return ret;
}

/* A recording is selected by its number, its host, its id or a prefix of its id. */
static bool passes_recording(const struct criterion *criterion,
			     const struct pebt_recording *recording, uint32_t number)
{
	struct build_id_text id = recording_id_text(recording);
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

int query_survey(struct pebt_query *query, struct pebt_error *err)
{
	struct selection *selection = &query->selection;
	bool names_addresses = selection_names_addresses(selection);
	struct selection_survey *survey = query->survey = calloc(1, sizeof(*survey));
	int ret;

	if (!survey)
		return error_no_memory(err);
	pthread_mutex_init(&survey->lock, NULL);
	survey->query = query;
	survey->known = &survey->indexed;
	survey->indexed.identities.catalog = &survey->indexed.inputs.catalog;
	survey->all.identities.catalog = &survey->all.inputs.catalog;
	ret = inputs_spool(&query->inputs, err);
	if (ret < 0)
		return ret;
	survey->all.inputs = inputs_again(&query->inputs);
	/* An import embeds nothing and may give a build-id late, and it is in a scratch file by
	 * now. */
	if (names_addresses && inputs_are_foreign(&query->inputs))
		ret = judge_all_objects(survey, err);
	else
		ret = pass_outline(&query->inputs, names_addresses, &survey->indexed.inputs, err);
	if (ret == 0 && !judge_recordings(query, &survey->known->inputs.catalog))
		return error_no_memory(err);
	if (ret < 0 || !names_addresses)
		return ret;
	selection->find_object = find_object;
	selection->survey = survey;
	ret = judge_objects(survey, err);
	return ret > 0 ? judge_all_objects(survey, err) : ret;
}

void query_note_unknown_symbol(struct pebt_query *query)
{
	if (query->selection.criteria[SELECT_SYMBOL].items.count &&
	    !query->survey->has_found_function && !query->has_noted_symbol)
		note(&query->notes, "--symbol names no function that is known here");
	query->has_noted_symbol = true;
}

static void forget_objects(struct known_objects *known)
{
	array_each (object, &known->judged) {
		contents_free(&(*object)->layout);
		array_free(&(*object)->functions);
	}
	array_free(&known->judged);
	identities_free(&known->identities);
	inputs_close(&known->inputs);
}

void selection_survey_free(struct selection_survey *survey)
{
	if (!survey)
		return;
	forget_objects(&survey->indexed);
	forget_objects(&survey->all);
	arena_free(&survey->arena);
	pthread_mutex_destroy(&survey->lock);
	free(survey);
}
