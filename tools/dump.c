/* SPDX-License-Identifier: MIT */
#include "dump.h"

#include "commands.h"
#include "edit/merger.h"
#include "format/records.h"
#include "model/object_list.h"
#include "query.h"

static void dump_recording(struct fields *out, const struct catalog *catalog, uint32_t number)
{
	const struct pebt_recording *recording = catalog_recording(catalog, number);

	fields_begin(out, "recording");
	field_number(out, "recording", true, number);
	field_text(out, "id",
		   build_id_text((struct pebt_bytes){ recording->id, sizeof(recording->id) }).text);
	field_text(out, "source", recording->source);
	field_text(out, "command", recording->command);
	fields_end(out);
}

struct dumping {
	struct fields out;
	const struct catalog *catalog;
	bool with_paths;
	struct path_finder path;
	bool met_pathless_event;
	uint32_t announced; /* recordings */
};

/* Gives NULL if no path is to be shown. */
static const struct path_finder *path_of(struct dumping *dumping, const struct pebt_sample *sample)
{
	const struct pebt_event *event =
		catalog_recording(dumping->catalog, sample->recording)->events[sample->event];

	if (!dumping->with_paths || !sample->branch_count)
		return NULL;
	if (event_why_no_ranges(event)) {
		if (!dumping->met_pathless_event)
			note(&console_notes, "%s gives no instruction paths: %s",
			     event_label(event), event_why_no_ranges(event));
		dumping->met_pathless_event = true;
		return NULL;
	}
	if (path_find(&dumping->path, sample, event))
		return &dumping->path;
	results()->failed = true;
	return NULL;
}

static void dump_record(struct dumping *dumping, const struct pebt_record *record)
{
	if (record->sample)
		dump_sample(&dumping->out, record->sample, dumping->catalog,
			    path_of(dumping, record->sample));
	else
		dump_sideband(&dumping->out, record->sideband, dumping->catalog);
}

static void announce_recordings(struct dumping *dumping)
{
	while (dumping->announced < dumping->catalog->recordings.count)
		dump_recording(&dumping->out, dumping->catalog, dumping->announced++);
}

/* It prints as it reads, so it can follow a pipe. */
static int dump_as_stored(struct dumping *dumping, struct inputs *inputs, struct pebt_error *err)
{
	struct pebt_record record;
	struct scan_item item;
	int ret = 0;

	inputs->settings.task = &records_task;
	while (results_pass_on() && (ret = inputs_next(inputs, &item, err)) > 0) {
		announce_recordings(dumping);
		if (item.batch)
			records_begin(item.state, item.batch);
		while (item.batch && results_pass_on() && records_next(item.state, &record))
			dump_record(dumping, &record);
	}
	return ret;
}

static int dump_merged(struct dumping *dumping, struct reading *reading, struct pebt_error *err)
{
	struct merger merger = reading_merger(reading);
	int ret = merger_open(&merger, err);
	struct pebt_record record;

	if (ret == 0)
		announce_recordings(dumping);
	while (ret >= 0 && results_pass_on() && (ret = merger_next(&merger, &record, err)) > 0)
		dump_record(dumping, &record);
	merger_close(&merger);
	return ret;
}

static int answer(struct query *query)
{
	struct inputs *inputs = &query->reading.inputs;
	struct dumping dumping = { { .json.out = results(),
				     .as_json = query->values[OPTION_RECORD_FORMAT].number },
				   &inputs->catalog,
				   query->values[OPTION_INSTRUCTIONS].given,
				   { &query->symbolizer } };
	/* A trace's code follows its samples, so paths need a first reading too. */
	bool reads_twice = inputs->path_count > 1 || inputs->settings.filter || dumping.with_paths;
	struct pebt_error err;
	int ret = reads_twice ? dump_merged(&dumping, &query->reading, &err)
			      : dump_as_stored(&dumping, inputs, &err);

	path_finder_free(&dumping.path);
	return ret < 0 ? fail_with(&err) : STATUS_SUCCESS;
}

static int run(const struct options *options)
{
	return query_run(options, answer);
}

const struct command dump_command = {
	.name = "dump",
	.operands = "[TRACE...]",
	.summary = "Print every record",
	.example = "pebt dump run.pebt --format json | jq 'select(.type == \"sample\") | .ip'",
	.options = (const enum option_id[]){ OPTION_RECORD_FORMAT, OPTION_INSTRUCTIONS,
					     OPTION_BINARY, OPTION_SYSROOT, 0 },
	.selects = true,
	.run = run,
};
