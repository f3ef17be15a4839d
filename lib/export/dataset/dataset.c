/* SPDX-License-Identifier: MIT */
#include "export/dataset/dataset.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "export/dataset/tables.h"
#include "export/object_profile.h"
#include "program/program.h"

static const char *const table_names[] = {
	[DATASET_SAMPLES] = "samples",       [DATASET_BRANCHES] = "branches",
	[DATASET_BLOCKS] = "blocks",         [DATASET_RANGES] = "ranges",
	[DATASET_RECORDINGS] = "recordings",
};

/* The export of one recording. */
struct member {
	struct row_source source;
	struct table_file tables[DATASET_TABLE_COUNT];
	struct arena paths;
};

/* Several exports may be making it at once. */
static int make_folder(const char *path, struct pebt_error *err)
{
	return mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 || errno == EEXIST
		       ? 0
		       : error_errno(err, "%s: cannot make the folder", path);
}

static int open_tables(struct dataset *dataset, struct member *member,
		       const struct recording_query *one, struct pebt_error *err)
{
	int ret = make_folder(dataset->folder, err);

	for (size_t table = 0; ret == 0 && table < DATASET_TABLE_COUNT; table++) {
		const char *folder =
			arena_printf(&member->paths, "%s/%s", dataset->folder, table_names[table]);
		const char *path = folder ? arena_printf(&member->paths, "%s/%s.parquet", folder,
							 member->source.id.text)
					  : NULL;

		if (!path)
			return error_no_memory(err);
		dataset->replaced += table == DATASET_RECORDINGS && access(path, F_OK) == 0;
		ret = make_folder(folder, err);
		if (ret == 0)
			ret = dataset->open(dataset->context, &member->tables[table].sink.output,
					    path, one, err);
	}
	return ret;
}

static void add_omissions(struct dataset *dataset, const struct block_counts *blocks)
{
	for (size_t i = 0; i < ARTEFACT_COUNT; i++)
		dataset->artefacts[i] =
			saturating_add(dataset->artefacts[i], blocks->counts->artefacts[i]);
	array_each (kind, &blocks->kinds)
		range_totals_merge(&dataset->ranges, &kind->ranges);
}

static int write_counts(struct dataset *dataset, struct member *member, struct pebt_error *err)
{
	const struct row_source *source = &member->source;
	struct table_file *tables = member->tables;
	const struct block_counts *blocks;
	int ret = write_branches_table(&tables[DATASET_BRANCHES], source, err);

	if (ret != 0)
		return ret;
	blocks = program_blocks(source->query);
	if (!blocks)
		return error_no_memory(err);
	add_omissions(dataset, blocks);
	ret = write_blocks_table(&tables[DATASET_BLOCKS], source, blocks, err);
	return ret == 0 ? write_ranges_table(&tables[DATASET_RANGES], source, blocks, err) : ret;
}

/* A trace's symbols follow its samples, so those are listed in a second pass. */
static int write_tables(struct dataset *dataset, struct member *member, struct pebt_error *err)
{
	const struct row_source *source = &member->source;
	struct table_file *tables = member->tables;
	struct time_span times;
	int ret = write_counts(dataset, member, err);

	if (ret == 0)
		ret = write_samples_table(&tables[DATASET_SAMPLES], source, &times, err);
	if (ret == 0)
		ret = write_recordings_table(&tables[DATASET_RECORDINGS], source, times,
					     dataset->is_selection, err);
	return ret == 0 && symbolizer_failed(query_symbolizer(source->query)) ? error_no_memory(err)
									      : ret;
}

static int commit_tables(struct dataset *dataset, struct member *member, struct pebt_error *err)
{
	int ret = 0;

	for (size_t table = 0; ret == 0 && table < DATASET_TABLE_COUNT; table++) {
		dataset->rows[table] += member->tables[table].rows;
		dataset->bytes += sink_offset(&member->tables[table].sink);
		ret = sink_finish(&member->tables[table].sink, err);
	}
	return ret;
}

static int write_member(struct dataset *dataset, struct member *member,
			const struct recording_query *one, struct pebt_error *err)
{
	const struct pebt_recording *recording =
		catalog_find_recording(query_catalog(one->query), one->id);
	int ret;

	/* Only the index knew of it, and a note has told of the damage. */
	if (!recording)
		return 0;
	if (!row_source_open(&member->source, one->query, recording))
		return error_no_memory(err);
	ret = open_tables(dataset, member, one, err);
	if (ret == 0)
		ret = write_tables(dataset, member, err);
	return ret < 0 ? ret : commit_tables(dataset, member, err);
}

static int export_recording(void *dataset, const struct recording_query *one,
			    struct pebt_error *err)
{
	struct pebt_query *query = one->query;
	struct member member = { 0 };
	int ret;

	query_count_branches(query, (struct counting_options){ .with_ranges = true,
							       .with_bins = true,
							       .with_origins = true });
	query_expect_rereading(query);
	ret = pebt_query_run(query, err);
	if (ret >= 0)
		ret = write_member(dataset, &member, one, err);
	for (size_t table = 0; table < DATASET_TABLE_COUNT; table++)
		sink_close(&member.tables[table].sink);
	row_source_close(&member.source);
	arena_free(&member.paths);
	return ret;
}

int dataset_write(struct dataset *dataset, struct pebt_query *query, struct pebt_error *err)
{
	dataset->is_selection = query_has_selection(query);
	return query_each_recording(query, export_recording, dataset, err);
}
