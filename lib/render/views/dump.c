/* SPDX-License-Identifier: MIT */

#include "render/views/dump.h"

#include "query/branch_evidence.h"
#include "query/pass/pass.h"
#include "render/views/dump_sample.h"
#include "render/views/dump_sideband.h"

static void dump_recording(struct fields *out, const struct catalog *catalog, uint32_t number)
{
	const struct pebt_recording *recording = catalog_recording(catalog, number);

	fields_begin(out, "recording");
	field_number(out, "recording", true, number);
	field_text(out, "id",
		   build_id_text((struct pebt_bytes){ .data = recording->id,
						      .size = sizeof(recording->id) })
			   .text);
	field_text(out, "source", recording->source);
	field_text(out, "command", recording->command);
	fields_end(out);
}

struct dumping {
	struct sink *sink;
	const struct notes *notes;
	struct fields out;
	const struct catalog *catalog;
	struct dump_request request;
	struct path_finder path;
	struct address_names names;
	bool met_pathless_event;
	uint32_t announced; /* how many recordings have been printed */
};

/* Gives NULL if no path is to be shown. */
static const struct path_finder *path_of(struct dumping *dumping, const struct pebt_sample *sample)
{
	const struct pebt_event *event =
		catalog_recording(dumping->catalog, sample->recording)->events[sample->event];

	if (!dumping->request.with_instructions || !sample->branch_count)
		return NULL;
	if (event_why_no_ranges(event)) {
		if (!dumping->met_pathless_event)
			note(dumping->notes, "%s gives no instruction paths: %s",
			     event_label(event), event_why_no_ranges(event));
		dumping->met_pathless_event = true;
		return NULL;
	}
	if (path_find(&dumping->path, sample, event))
		return &dumping->path;
	dumping->sink->bytes.failed = true;
	return NULL;
}

static void dump_record(struct dumping *dumping, const struct pebt_record *record)
{
	if (record->sample)
		dump_sample(&dumping->out, record->sample, dumping->catalog,
			    path_of(dumping, record->sample),
			    dumping->request.with_symbols ? &dumping->names : NULL);
	else
		dump_sideband(&dumping->out, record->sideband, dumping->catalog);
	dumping->sink->bytes.failed |= dumping->names.failed;
}

static void announce_recordings(struct dumping *dumping)
{
	while (dumping->announced < dumping->catalog->recordings.count)
		dump_recording(&dumping->out, dumping->catalog, dumping->announced++);
}

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct dumping *dumping = context;
	struct pebt_record record;

	(void)err;
	announce_recordings(dumping);
	while (item->batch && sink_pass_on(dumping->sink) && records_next(item->records, &record))
		dump_record(dumping, &record);
	return sink_pass_on(dumping->sink) ? 0 : PASS_STOP;
}

static int dump_merged(struct dumping *dumping, struct pebt_query *query, struct pebt_error *err)
{
	struct merger merger = query_merger(query);
	int ret = merger_open(&merger, err);
	struct pebt_record record;

	if (ret == 0 && (dumping->request.with_symbols || dumping->request.with_instructions))
		ret = query_offer_branches(query, &merger, err);
	if (ret == 0)
		announce_recordings(dumping);
	while (ret >= 0 && sink_pass_on(dumping->sink) &&
	       (ret = merger_next(&merger, &record, err)) > 0)
		dump_record(dumping, &record);
	merger_close(&merger);
	return ret < 0 ? ret : 0;
}

int dump_show(const struct document *document, struct pebt_query *query,
	      struct dump_request request, struct pebt_error *err)
{
	struct dumping dumping = { .sink = document->sink,
				   .notes = query_notes(query),
				   .out = { .json.out = document_bytes(document),
					    .as_json = document->format == FORMAT_JSON },
				   .catalog = query_catalog(query),
				   .request = request,
				   .names = { .symbolizer = query_symbolizer(query) },
				   .path = { .symbolizer = query_symbolizer(query) } };
	/* It prints as it reads, so it can follow a pipe. */
	const struct pass as_stored = { .decoding.records = RECORDS_WHOLE,
					.take = take_chunk,
					.context = &dumping };
	int ret = query_prepare(query, INPUTS_UNITED, err);

	if (ret < 0)
		return ret;
	/* A trace's code and names follow its samples, so they need a first reading too. */
	if (query->inputs.path_count > 1 || query_has_selection(query) ||
	    request.with_instructions || request.with_symbols)
		ret = dump_merged(&dumping, query, err);
	else
		ret = pass_run(&query->inputs, &as_stored, err);
	path_finder_free(&dumping.path);
	address_names_free(&dumping.names);
	return ret;
}
