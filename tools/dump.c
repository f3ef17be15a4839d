/* SPDX-License-Identifier: MIT */
#include "dump.h"

#include "commands.h"
#include "format/records.h"
#include "model/object_list.h"
#include "reading.h"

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

static void dump_batch(struct fields *out, const struct scan_item *item,
		       const struct catalog *catalog)
{
	struct pebt_record record;

	records_begin(item->state, item->batch);
	while (results_pass_on() && records_next(item->state, &record)) {
		if (record.sample)
			dump_sample(out, record.sample, catalog);
		else
			dump_sideband(out, record.sideband, catalog);
	}
}

static int run(const struct options *options)
{
	struct fields out = { .json.out = results(),
			      .as_json = options->values[OPTION_RECORD_FORMAT].number };
	struct inputs inputs = inputs_from(options);
	uint32_t announced = 0;
	struct scan_item item;
	struct pebt_error err;
	int ret = 0, status;

	inputs.task = &records_task;
	while (results_pass_on() && (ret = inputs_next(&inputs, &item, &err)) > 0) {
		while (announced < inputs.catalog.recordings.count)
			dump_recording(&out, &inputs.catalog, announced++);
		if (item.batch)
			dump_batch(&out, &item, &inputs.catalog);
	}
	status = ret < 0 ? fail_with(&err) : status_after(&inputs);
	inputs_close(&inputs);
	return status;
}

const struct command dump_command = {
	.name = "dump",
	.operands = "[TRACE...]",
	.summary = "Print every record",
	.example = "pebt dump run.pebt --format json | jq 'select(.type == \"sample\") | .ip'",
	.options = (const enum option_id[]){ OPTION_RECORD_FORMAT, 0 },
	.run = run,
};
