/* SPDX-License-Identifier: MIT */
/* Opening a query, saying what is needed of it, and closing it. */
#include "base/error.h"
#include "base/sized_struct.h"
#include "query/merge/copy.h"
#include "query/select/selection.h"
#include "query/state.h"

#ifdef HAVE_CAPTURE
#include "capture/system/live_objects.h"
#include "capture/system/running.h"
#endif

struct search_path search_path_on_this_machine(const char *const *binaries, size_t binary_count,
					       const char *sysroot)
{
	struct search_path search = { .binaries = binaries,
				      .binary_count = binary_count,
				      .sysroot = sysroot };

#ifdef HAVE_CAPTURE
	search.ask_system = live_find_object;
	search.start_of_process = process_start_time;
#endif
	return search;
}

static bool copy_texts(struct pebt_query *query, const char *const *paths, size_t path_count,
		       const struct pebt_query_options *options)
{
	for (size_t i = 0; i < path_count; i++)
		if (!array_append(&query->paths, arena_string(&query->texts, paths[i])))
			return false;
	for (size_t i = 0; i < options->binary_count; i++)
		if (!array_append(&query->binaries,
				  arena_string(&query->texts, options->binaries[i])))
			return false;
	query->search = search_path_on_this_machine(query->binaries.items, query->binaries.count,
						    arena_string(&query->texts, options->sysroot));
	query->search.folders = query->own_folders =
		query->binaries.count ? folder_cache_create() : NULL;
	return !query->texts.failed && (query->own_folders || !query->binaries.count);
}

int pebt_query_open(const char *const *paths, size_t path_count,
		    const struct pebt_query_options *their_options, struct pebt_query **result,
		    struct pebt_error *err)
{
	struct pebt_query_options options;
	struct pebt_query *query;
	int ret = sized_struct_copy(&options, sizeof(options), their_options, "pebt_query_options",
				    err);

	*result = NULL;
	if (ret < 0)
		return ret;
	if (!path_count)
		return error_set(err, PEBT_EINVAL, "a query needs an input");
	query = calloc(1, sizeof(*query));
	if (!query || !copy_texts(query, paths, path_count, &options)) {
		pebt_query_close(query);
		return error_no_memory(err);
	}
	query->whole = query;
	query->notes = query->import_notes =
		(struct notes){ .show = options.note, .context = options.context };
	query->inputs = (struct inputs){ .paths = query->paths.items,
					 .search = &query->search,
					 .path_count = path_count,
					 .settings.threads = options.threads,
					 .notes = &query->notes,
					 .import_notes = &query->import_notes };
	query->filter = selection_filter(&query->selection);
	query->identities.catalog = &query->inputs.catalog;
	query->symbolizer = (struct symbolizer){ .catalog = &query->inputs.catalog,
						 .evidence = &query->inputs.evidence,
						 .search = &query->search,
						 .notes = &query->notes };
	query->counts.identities = &query->identities;
	*result = query;
	return 0;
}

int pebt_query_select(struct pebt_query *query, const char *name, const char *value,
		      struct pebt_error *err)
{
	return query->stage == QUERY_OPEN
		       ? selection_add_named(&query->selection, name, value, err)
		       : error_set(err, PEBT_EINVAL,
				   "the query has begun, so its selection cannot change");
}

void query_omit_notes(struct pebt_query *query, struct omitted_notes omitted)
{
	query->omitted_notes = omitted;
}

bool query_select_function(struct pebt_query *query, const char *pattern, bool with_callees)
{
	struct criterion *symbols =
		&query->selection.criteria[with_callees ? SELECT_UNDER : SELECT_SYMBOL];
	const struct criterion_item item = { .glob = arena_string(&query->selection.arena,
								  pattern) };

	symbols->has_wanted = true;
	return item.glob && array_append(&symbols->items, item);
}

const char *query_selected_function(const struct pebt_query *query)
{
	const struct criterion *symbols = &query->selection.criteria[SELECT_SYMBOL];

	return symbols->has_wanted && symbols->items.count == 1 ? symbols->items.items->glob : NULL;
}

int query_add_summing(struct pebt_query *query, const struct pebt_analysis *their_analysis,
		      struct pebt_error *err)
{
	struct pebt_analysis analysis;
	int ret = sized_struct_copy(&analysis, sizeof(analysis), their_analysis, "pebt_analysis",
				    err);

	if (ret < 0)
		return ret;
	if (query->stage >= QUERY_READING)
		return error_set(err, PEBT_EINVAL,
				 "the query has begun, so it takes no more analyses");
	if (analysis.needs & ~(uint64_t)PEBT_NEEDS_STACKS)
		return error_set(err, PEBT_EINVAL,
				 "the analysis needs what only a newer libpebt has");
	query->counts_branches |= analysis.take_branch != NULL;
	return array_append(&query->analyses, analysis) ? 0 : error_no_memory(err);
}

int query_add_for_chains(struct pebt_query *query, const struct pebt_analysis *analysis,
			 struct pebt_error *err)
{
	query->analyses_of_chains++;
	return query_add_summing(query, analysis, err);
}

int pebt_query_add(struct pebt_query *query, const struct pebt_analysis *analysis,
		   struct pebt_error *err)
{
	int ret = query_add_summing(query, analysis, err);
	const struct pebt_analysis *added =
		ret < 0 ? NULL : &query->analyses.items[query->analyses.count - 1];

	query->wants_every_sample |= added && (added->take_sample || added->take_sideband);
	return ret;
}

void query_give_every_sample(struct pebt_query *query)
{
	query->wants_every_sample = true;
}

void query_give_samples_of(struct pebt_query *query,
			   bool (*test)(const struct pebt_recording *recording))
{
	query->needs_samples = test;
}

static void add_options(struct counting_options *all, struct counting_options options)
{
	all->raw |= options.raw;
	all->with_ranges |= options.with_ranges;
	all->with_bins |= options.with_bins;
	all->with_origins |= options.with_origins;
	all->with_ips |= options.with_ips;
	all->with_lone_ips |= options.with_lone_ips;
	all->always_walk |= options.always_walk;
}

void query_count_branches(struct pebt_query *query, struct counting_options options)
{
	query->counts_branches = true;
	add_options(&query->counts.options, options);
	add_options(&query->all_options, options);
}

void query_count_by_recording(struct pebt_query *query, struct counting_options options)
{
	query->counts_by_recording = true;
	add_options(&query->recording_options, options);
	add_options(&query->all_options, options);
}

void query_expect_rereading(struct pebt_query *query)
{
	query->will_reread = true;
}

int query_add_rereader(struct pebt_query *query, struct rereader rereader, struct pebt_error *err)
{
	bool is_late = query->stage == QUERY_REREAD ||
		       (query->stage >= QUERY_READING && !query->will_reread);

	if (!is_late && array_append(&query->rereaders, rereader)) {
		query_expect_rereading(query);
		return 0;
	}
	if (rereader.free)
		rereader.free(rereader.context);
	return is_late ? error_set(err, PEBT_EINVAL, "the query cannot read its inputs again")
		       : error_no_memory(err);
}

void query_drop_rereaders(struct pebt_query *query)
{
	array_each (rereader, &query->rereaders)
		if (rereader->free)
			rereader->free(rereader->context);
	array_free(&query->rereaders);
}

struct notes query_replace_notes(struct pebt_query *query, struct notes notes)
{
	struct notes old = query->notes;

	query->notes = notes;
	return old;
}

void query_omit_arguments(struct pebt_query *query, bool omits)
{
	query->inputs.catalog.omits_arguments = omits;
}

void query_keep_events(struct pebt_query *query, uint64_t details)
{
	query->kept_events |= details;
}

bool query_accept_contexts(struct pebt_query *query)
{
	query->selection.takes_contexts = true;
	return selection_names_callers(&query->selection);
}

void query_describe_inputs(struct pebt_query *query)
{
	query->describes_inputs = true;
}

static int replace_with_merge(struct inputs *inputs, struct merger merger, struct pebt_error *err)
{
	struct inputs merged = { .paths = inputs->paths,
				 .path_count = 1,
				 .settings.threads = inputs->settings.threads };
	int ret = copy_into_inputs(&merger, &merged, err);

	merger_close(&merger);
	merged.damaged = inputs->damaged;
	inputs_close(inputs);
	*inputs = merged;
	return ret;
}

/*
 * If several inputs have parts of one recording, which may overlap, replaces them with
 * their merge.
 */
static int unite_parts(struct inputs *inputs, struct pebt_error *err)
{
	struct inputs outline;
	int ret = pass_outline(inputs, false, &outline, err);
	bool has_parts = outline.catalog.has_parts;

	inputs_close(&outline);
	return ret < 0 || !has_parts
		       ? ret
		       : replace_with_merge(inputs, (struct merger){ .inputs = inputs }, err);
}

static int prepare(struct pebt_query *query, bool unites_parts, struct pebt_error *err)
{
	struct selection *selection = &query->selection;
	int ret;

	if (query->stage != QUERY_OPEN)
		return 0;
	query->stage = QUERY_PREPARED;
	ret = search_path_check(&query->search, err);
	if (ret == 0 && unites_parts && query->paths.count > 1)
		ret = unite_parts(&query->inputs, err);
	if (ret == 0 && selection_needs_survey(selection))
		ret = query_survey(query, err);
	if (!selection_is_empty(selection))
		query->inputs.settings.filter = &query->filter;
	if (selection_names_code(selection) && !selection->is_inverted)
		query->symbolizer.selection = selection;
	return ret;
}

int query_prepare(struct pebt_query *query, struct pebt_error *err)
{
	return prepare(query, !query->counts_by_recording, err);
}

int query_spool(struct pebt_query *query, struct pebt_error *err)
{
	int ret = query_prepare(query, err);

	return ret < 0 ? ret : inputs_spool(&query->inputs, err);
}

void query_set_threads(struct pebt_query *query, unsigned threads)
{
	query->inputs.settings.threads = threads;
}

static struct merger merger_of(struct pebt_query *query)
{
	return (struct merger){ .inputs = &query->inputs,
				.selection =
					query_has_selection(query) ? &query->selection : NULL };
}

/* A merger leaves out by itself the samples that several inputs have. */
int query_open_merger(struct pebt_query *query, struct merger *merger, struct pebt_error *err)
{
	int ret = prepare(query, false, err);

	*merger = merger_of(query);
	if (ret == 0 && (ret = merger_open(merger, err)) == 0)
		ret = query_review_selection(query, err);
	return ret;
}

int query_apply_selection(struct pebt_query *query, struct pebt_error *err)
{
	int ret = query_prepare(query, err);

	return ret < 0 || !query_has_selection(query)
		       ? ret
		       : replace_with_merge(&query->inputs, merger_of(query), err);
}

void query_free_attachment(struct pebt_query *query)
{
	if (query->attachment.data)
		query->attachment.free(query->attachment.data);
	query->attachment = (struct query_attachment){ 0 };
}

void pebt_query_close(struct pebt_query *query)
{
	if (!query)
		return;
	query_free_attachment(query);
	array_each (recording, &query->recordings) {
		query_free_attachment(*recording);
		branch_counts_free(&(*recording)->counts);
		free(*recording);
	}
	array_free(&query->recordings);
	query_drop_rereaders(query);
	overview_free(&query->overview);
	branch_counts_free(&query->counts);
	branch_table_free(&query->exact_ips);
	branch_table_free(&query->inexact_ips);
	symbolizer_free(&query->symbolizer);
	identities_free(&query->identities);
	inputs_close(&query->inputs);
	selection_survey_free(query->survey);
	selection_free(&query->selection);
	array_free(&query->analyses);
	array_free(&query->paths);
	array_free(&query->binaries);
	folder_cache_destroy(query->own_folders);
	arena_free(&query->texts);
	free(query);
}
