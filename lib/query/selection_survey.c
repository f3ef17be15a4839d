/* SPDX-License-Identifier: MIT */
/*
 * Finds the recordings and functions that a selection names, without a pass over the samples. The
 * index leads to the objects that a trace embeds. Any other is judged when a chunk first names it.
 */
#include <pthread.h>
#include <stdio.h>

#include "base/error.h"
#include "base/words.h"
#include "query/naming/source_frames.h"
#include "query/state.h"

enum {
	LEAST_ID_DIGITS = 6,
	NOTABLE_PERCENT = 1, /* of the samples */
};

struct surveyed_object {
	struct judged_object judged; /* first, since the selection gives a pointer to it back */
	/* Kept only for --under: reading every function's inlined frames at once would be slow. */
	struct symbolizer symbolizer;
	struct location start;
	ARRAY(struct judged_function)
	inliners; /* where those start that have a named one inlined */
	bool has_embedded_inliners;
};

struct known_objects {
	struct inputs inputs;
	struct identities identities;
	ARRAY(struct surveyed_object *) judged; /* by object; NULL until it is asked for */
};

struct selection_survey {
	pthread_mutex_t lock; /* the threads that decode chunks ask about objects */
	struct pebt_query *query;
	struct known_objects indexed, all, *known;
	bool has_found_function, has_found_caller;
	struct chain_tally chains;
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
			function ? selection_on_symbol(selection, function,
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

/* Only the bits that an item of --under sets. */
static unsigned judge_caller(struct selection_survey *survey, struct symbolizer *symbolizer,
			     const struct symbol *symbol)
{
	const struct criterion *under = &survey->query->selection.criteria[SELECT_UNDER];
	unsigned verdict =
		symbol ? criterion_on_function(under, symbol, symbolizer_name(symbolizer, symbol)) &
				 ~criterion_on_nothing(under)
		       : 0;

	survey->has_found_caller |= verdict != 0;
	return verdict;
}

static unsigned judge_inlined_anywhere(struct selection_survey *survey,
				       struct surveyed_object *object,
				       const struct symbolized *where)
{
	struct symbolizer *symbolizer = &object->symbolizer;
	const struct contents *known = dso_scopes(where->dso, where->address);
	bool is_embedded = known == &where->dso->embedded;
	uint64_t start = symbolized_function_start(symbolizer, where);
	unsigned verdict = 0;

	for (size_t i = 0;
	     !(is_embedded && object->has_embedded_inliners) && i < known->scopes.count; i++) {
		const struct scope *scope = &known->scopes.items[i];
		struct judged_function inliner = {
			.verdict = judge_caller(survey, symbolizer,
						&(struct symbol){ .name = scope->name })
		};
		struct symbolized place;

		if (!inliner.verdict)
			continue;
		place = symbolize_in(where->dso, scope->span.address);
		inliner.span.address = symbolized_function_start(symbolizer, &place);
		symbolizer->arena.failed |= !array_append(&object->inliners, inliner);
	}
	object->has_embedded_inliners |= is_embedded;
	array_each (inliner, &object->inliners)
		verdict |= inliner->span.address == start ? inliner->verdict : 0;
	return verdict;
}

static unsigned judge_part(struct selection_survey *survey, struct surveyed_object *object,
			   const struct symbolized *where, enum frame_part part)
{
	struct source_frames frames;
	unsigned verdict;

	if (part == FRAME_INLINED_ANYWHERE)
		return where->dso && where->symbol ? judge_inlined_anywhere(survey, object, where)
						   : 0;
	verdict = judge_caller(survey, &object->symbolizer, where->symbol);
	if (part == FRAME_REAL)
		return verdict;
	symbolize_frames(&object->symbolizer, where, &frames);
	for (size_t i = 0; frames.items[i].inlined; i++)
		verdict |= judge_caller(survey, &object->symbolizer,
					&(struct symbol){ .name = frames.items[i].inlined });
	return verdict;
}

static int judge_frame(void *context, const struct judged_object *judged, uint64_t offset,
		       enum frame_part part, struct pebt_error *err)
{
	struct selection_survey *survey = context;
	struct surveyed_object *object = (struct surveyed_object *)judged;
	struct location location = object->start;
	struct symbolized where;
	unsigned verdict;
	bool has_failed;

	location.offset = offset;
	pthread_mutex_lock(&survey->lock);
	where = symbolize(&object->symbolizer, location);
	verdict = judge_part(survey, object, &where, part);
	has_failed = symbolizer_failed(&object->symbolizer);
	pthread_mutex_unlock(&survey->lock);
	return has_failed ? error_no_memory(err) : (int)verdict;
}

/* A function that no selected sample is under may still be known, and then needs no note. */
static void look_for_callers(struct selection_survey *survey, struct surveyed_object *object)
{
	const struct contents *known =
		dso_layout(symbolizer_dso(&object->symbolizer, object->start));

	for (size_t i = 0; !survey->has_found_caller && i < known->symbols.count; i++)
		judge_caller(survey, &object->symbolizer, &known->symbols.items[i]);
	for (size_t i = 0; !survey->has_found_caller && i < known->scopes.count; i++)
		judge_caller(survey, &object->symbolizer,
			     &(struct symbol){ .name = known->scopes.items[i].name });
}

/* Without a build-id or a hash, only the other chunks can tell which file is the object's. */
static bool needs_every_chunk(const struct dso *dso)
{
	if (dso->object->build_id.size || !contents_is_empty(&dso->embedded))
		return false;
	return dso->is_run_time ? dso->object->anchor != NULL
				: dso->binary.remark || dso->search->binary_count;
}

/* Judges an object, unless that was done. Gives 1 if it takes a pass over the inputs. */
static int judge_once(struct selection_survey *survey, uint32_t number, struct pebt_error *err)
{
	struct known_objects *known = survey->known;
	const struct selection *selection = &survey->query->selection;
	struct surveyed_object *object;
	struct dso *dso;
	bool ok, needs_pass;

	if (!array_extend(&known->judged, number + 1))
		return error_no_memory(err);
	if (known->judged.items[number])
		return 0;
	object = known->judged.items[number] = arena_alloc(&survey->arena, sizeof(*object));
	if (!object)
		return error_no_memory(err);
	object->symbolizer = (struct symbolizer){ .catalog = &known->inputs.catalog,
						  .evidence = &known->inputs.evidence,
						  .search = &survey->query->search };
	object->start = (struct location){ .object = number,
					   .is_run_time = object_is_anonymous(catalog_object(
						   &known->inputs.catalog, number)) };
	dso = symbolizer_dso(&object->symbolizer, object->start);
	ok = judge_object(selection, &object->symbolizer, dso, known->inputs.damaged,
			  &object->judged) &&
	     spans_sort(&object->judged.functions) && !symbolizer_failed(&object->symbolizer);
	needs_pass = ok && known == &survey->indexed && needs_every_chunk(dso);
	survey->has_found_function |= ok && object->judged.functions.count;
	if (!selection_names_callers(selection)) {
		symbolizer_free(&object->symbolizer);
		object->symbolizer = (struct symbolizer){ 0 };
	}
	return ok ? needs_pass : error_no_memory(err);
}

/* These count for the note on --symbol even if the selection passes over all their chunks. */
static int judge_embedded(struct selection_survey *survey, struct pebt_error *err)
{
	const struct catalog *catalog = &survey->known->inputs.catalog;
	int ret = identities_settle(&survey->known->identities) ? 0 : error_no_memory(err);

	for (uint32_t number = 1; ret >= 0 && number <= catalog->objects.count; number++)
		if (!contents_is_empty(catalog_contents(catalog, number)))
			ret = judge_once(survey, number, err);
	return ret < 0 ? ret : 0;
}

static int read_every_chunk(struct selection_survey *survey, struct pebt_error *err)
{
	const struct pass pass = { .decoding.parts = BATCH_BRANCHES_UNLESS_IDENTIFIED };
	int ret;

	survey->known = &survey->all;
	survey->all.inputs.keeps_evidence = true;
	ret = pass_run(&survey->all.inputs, &pass, err);
	return ret < 0 ? ret : judge_embedded(survey, err);
}

/* Gives as judge_once() does. */
static int look_up(struct selection_survey *survey, uint32_t trace, struct object_chunk met,
		   const struct judged_object **judged, struct pebt_error *err)
{
	struct known_objects *known = survey->known;
	struct catalog *catalog = &known->inputs.catalog;
	int ret = catalog_find_object(catalog, trace, met.id)
			  ? 0
			  : catalog_add_contents(catalog, trace, &met, err);
	uint32_t number;

	if (ret < 0)
		return ret;
	number = identities_object(&known->identities, catalog_find_object(catalog, trace, met.id));
	ret = number ? judge_once(survey, number, err) : error_no_memory(err);
	if (ret == 0)
		*judged = &known->judged.items[number]->judged;
	return ret;
}

static int find_object(void *context, const struct batch *batch, uint32_t trace, struct slot slot,
		       const struct judged_object **judged, struct pebt_error *err)
{
	const struct object_chunk met = { .id = slot.object_id,
					  .object = batch->objects.items[slot.start.object - 1] };
	struct selection_survey *survey = context;
	int ret;

	/* A file says nothing of run-time addresses, nor a JIT compiler's names of offsets. */
	if (slot.start.is_run_time != object_is_anonymous(&met.object))
		return 0;
	pthread_mutex_lock(&survey->lock);
	ret = look_up(survey, trace, met, judged, err);
	if (ret > 0 && (ret = read_every_chunk(survey, err)) == 0)
		ret = look_up(survey, trace, met, judged, err);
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
	bool needs_objects = selection_needs_objects(selection);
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
	if (needs_objects && inputs_are_foreign(&query->inputs))
		ret = read_every_chunk(survey, err);
	else
		ret = pass_outline(&query->inputs, needs_objects, &survey->indexed.inputs, err);
	if (ret == 0 && !judge_recordings(query, &survey->known->inputs.catalog))
		return error_no_memory(err);
	if (ret < 0 || !needs_objects)
		return ret;
	selection->find_object = find_object;
	selection->judge_frame = judge_frame;
	selection->survey = survey;
	selection->chains = &survey->chains;
	return judge_embedded(survey, err);
}

static void note_missing_callers(const struct pebt_query *query, uint64_t samples, const char *lack)
{
	double percent = 100 * (double)samples / (double)max_u64(query->survey->chains.samples, 1);

	if (percent >= NOTABLE_PERCENT)
		note(&query->notes, "--under may misjudge %.0f%% of the samples, which have %s",
		     percent, lack);
}

static int review_callers(const struct pebt_query *query, struct pebt_error *err)
{
	struct selection_survey *survey = query->survey;
	const struct chain_tally *chains = &survey->chains;

	array_each (object, &survey->known->judged) {
		if (!*object)
			continue;
		look_for_callers(survey, *object);
		if (symbolizer_failed(&(*object)->symbolizer))
			return error_no_memory(err);
	}
	if (!survey->has_found_caller)
		note(&query->notes, "no function matches --under");
	note_missing_callers(query, chains->without_chain, "no call chain");
	note_missing_callers(query, chains->cut, "a call chain that was cut short");
	return 0;
}

int query_review_selection(struct pebt_query *query, struct pebt_error *err)
{
	const struct chain_tally *chains = query->selection.chains;

	if (chains && chains->samples && chains->samples == chains->without_chain)
		return error_set(
			err, PEBT_EINVAL,
			"--under needs call chains, and the samples have none; `pebt record -g` "
			"records them, and --symbol selects by a function's own code");
	if (query->has_reviewed_selection)
		return 0;
	query->has_reviewed_selection = true;
	if (query->selection.criteria[SELECT_SYMBOL].items.count &&
	    !query->survey->has_found_function && !query->omitted_notes.of_unknown_function)
		note(&query->notes, "no function matches --symbol");
	return selection_names_callers(&query->selection) ? review_callers(query, err) : 0;
}

bool selection_survey_found_function(const struct selection_survey *survey)
{
	return survey && survey->has_found_function;
}

static void forget_objects(struct known_objects *known)
{
	array_each (object, &known->judged) {
		if (!*object)
			continue;
		contents_free(&(*object)->judged.layout);
		array_free(&(*object)->judged.functions);
		array_free(&(*object)->inliners);
		symbolizer_free(&(*object)->symbolizer);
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
