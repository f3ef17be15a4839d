/* SPDX-License-Identifier: MIT */
/* The export of tables, as a folder of Parquet files. */
#include "export/dataset/dataset.h"
#include "cli/writing.h"
#include "commands/export/exporting.h"
#include "render/views/view.h"

static int open_table(const void *options, struct output *output, const char *path,
		      const struct recording_query *recording, struct pebt_error *err)
{
	int ret = check_output(path, recording->sources, recording->source_count,
			       query_search(recording->query), err);

	return ret < 0 ? ret
		       : open_derived(output, path, options, recording->sources,
				      recording->source_count, err);
}

static void note_written_rows(const struct dataset *dataset)
{
	struct buffer text = { 0 };

	put_count(&text, dataset->rows[DATASET_RECORDINGS], "recording", "recordings");
	put_plain(&text, " with ");
	put_count(&text, dataset->rows[DATASET_SAMPLES], "sample, ", "samples, ");
	put_count(&text, dataset->rows[DATASET_BRANCHES], "branch, ", "branches, ");
	put_count(&text, dataset->rows[DATASET_BLOCKS], "block and ", "blocks and ");
	put_count(&text, dataset->rows[DATASET_RANGES], "range, in ", "ranges, in ");
	put_count(&text, dataset->bytes, "byte", "bytes");
	if (dataset->replaced) {
		put_plain(&text, ", in place of the earlier rows of ");
		put_count(&text, dataset->replaced, "recording", "recordings");
	}
	buffer_put_string(&text, "");
	if (!text.failed)
		note(&console_notes, "wrote %s", (const char *)text.data);
	buffer_free(&text);
}

int export_dataset(struct export *export, const struct options *options, struct pebt_error *err)
{
	struct dataset dataset = { .folder = export->path, .open = open_table, .context = options };
	int ret = dataset_write(&dataset, export->query, err);

	if (ret < 0)
		return ret;
	if (!dataset.rows[DATASET_RECORDINGS])
		return nothing_to_show(err, "%s: nothing to export: %s", query_name(export->query),
				       query_why_empty(export->query));
	note_artefacts(&console_notes, dataset.artefacts, "");
	note_range_faults(&console_notes, &dataset.ranges);
	note_written_rows(&dataset);
	export_suggest(export,
		       "cd OUT && duckdb -c \"SELECT event, symbol, sum(period) FROM "
		       "'samples/*.parquet' GROUP BY ALL ORDER BY 3 DESC LIMIT 10\"",
		       NULL);
	return export->next_command.failed ? error_no_memory(err) : 0;
}
