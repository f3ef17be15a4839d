/* SPDX-License-Identifier: MIT */
#include "query/query.h"

#include "base/error.h"
#include "base/sized_struct.h"
#include "query/merge/copy.h"
#include "query/naming/local_search.h"
#include "query/pass/pass.h"
#include "query/select/selection_filter.h"
#include "query/selection_survey.h"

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
	return !query->texts.failed;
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
	query->name = path_count == 1 ? query->paths.items[0] : "the inputs";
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
						 .search = &query->search,
						 .notes = &query->notes };
	query->counts.identities = &query->identities;
	query->names = &query->symbolizer;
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

int pebt_query_add(struct pebt_query *query, const struct pebt_analysis *their_analysis,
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
	query->wants_plain_samples |= analysis.take_sample || analysis.take_sideband;
	return array_append(&query->analyses, analysis) ? 0 : error_no_memory(err);
}

int query_add_summing(struct pebt_query *query, const struct pebt_analysis *analysis,
		      struct pebt_error *err)
{
	bool were_wanted = query->wants_plain_samples;
	int ret = pebt_query_add(query, analysis, err);

	query->wants_plain_samples = were_wanted;
	return ret;
}

void query_count_branches(struct pebt_query *query, struct counting_options options)
{
	struct counting_options *all = &query->counts.options;

	query->counts_branches = true;
	all->raw |= options.raw;
	all->with_ranges |= options.with_ranges;
	all->with_bins |= options.with_bins;
	all->with_origins |= options.with_origins;
	all->with_ips |= options.with_ips;
	all->with_lone_ips |= options.with_lone_ips;
	all->always_walk |= options.always_walk;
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
	int ret = pass_outline(inputs, &outline, err);
	bool has_parts = outline.catalog.has_parts;

	inputs_close(&outline);
	return ret < 0 || !has_parts
		       ? ret
		       : replace_with_merge(inputs, (struct merger){ .inputs = inputs }, err);
}

int query_prepare(struct pebt_query *query, enum input_use use, struct pebt_error *err)
{
	struct selection *selection = &query->selection;
	int ret;

	if (query->stage != QUERY_OPEN)
		return 0;
	query->stage = QUERY_PREPARED;
	ret = search_path_check(&query->search, err);
	if (ret == 0 && use == INPUTS_UNITED && query->paths.count > 1)
		ret = unite_parts(&query->inputs, err);
	if (ret == 0 && selection_needs_survey(selection))
		ret = selection_survey(selection, &query->inputs, &query->search, err);
	if (!selection_is_empty(selection))
		query->inputs.settings.filter = &query->filter;
	if (selection_names_code(selection) && !selection->is_inverted)
		query->symbolizer.selection = selection;
	return ret;
}

struct merger query_merger(struct pebt_query *query)
{
	return (struct merger){ .inputs = &query->inputs,
				.selection = selection_is_empty(&query->selection)
						     ? NULL
						     : &query->selection };
}

int query_apply_selection(struct pebt_query *query, struct pebt_error *err)
{
	int ret = query_prepare(query, INPUTS_UNITED, err);

	return ret < 0 || !query_has_selection(query)
		       ? ret
		       : replace_with_merge(&query->inputs, query_merger(query), err);
}

const char *query_why_empty(const struct pebt_query *query)
{
	return query_has_selection(query) ? "no sample matches the selection; `pebt info` and "
					    "`pebt hot` show what there is"
					  : "there are no samples";
}

const char *query_name(const struct pebt_query *query)
{
	return query->name;
}

struct query_paths query_paths(const struct pebt_query *query)
{
	return (struct query_paths){ .items = query->paths.items, .count = query->paths.count };
}

const struct notes *query_notes(const struct pebt_query *query)
{
	return &query->notes;
}

const struct search_path *query_search(const struct pebt_query *query)
{
	return &query->search;
}

const struct selection *query_selection(const struct pebt_query *query)
{
	return &query->selection;
}

const struct catalog *query_catalog(const struct pebt_query *query)
{
	return &query->inputs.catalog;
}

struct identities *query_identities(const struct pebt_query *query)
{
	return query->counts.identities;
}

struct symbolizer *query_symbolizer(const struct pebt_query *query)
{
	return query->names;
}

uint64_t query_samples(const struct pebt_query *query)
{
	return query->samples;
}

uint64_t query_entries(const struct pebt_query *query)
{
	return query->entries;
}

const struct branch_counts *query_counts(const struct pebt_query *query)
{
	return &query->counts;
}

const struct branch_table *query_plain_ips(const struct pebt_query *query)
{
	return &query->plain_ips;
}

const struct overview *query_overview(const struct pebt_query *query)
{
	return &query->overview;
}

bool query_is_damaged(const struct pebt_query *query)
{
	return query->inputs.damaged;
}

void query_expect_rereading(struct pebt_query *query)
{
	query->will_reread = true;
}

struct query_attachment *query_attachment(struct pebt_query *query)
{
	return &query->attachment;
}

void pebt_query_close(struct pebt_query *query)
{
	if (!query)
		return;
	if (query->attachment.data)
		query->attachment.free(query->attachment.data);
	overview_free(&query->overview);
	branch_counts_free(&query->counts);
	branch_table_free(&query->plain_ips);
	symbolizer_free(&query->symbolizer);
	identities_free(&query->identities);
	inputs_close(&query->inputs);
	selection_free(&query->selection);
	array_free(&query->analyses);
	array_free(&query->paths);
	array_free(&query->binaries);
	arena_free(&query->texts);
	free(query);
}
