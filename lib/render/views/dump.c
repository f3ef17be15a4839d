/* SPDX-License-Identifier: MIT */

#include "render/views/dump.h"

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

static void announce_recordings(struct dumping *dumping)
{
	while (dumping->announced < dumping->catalog->recordings.count)
		dump_recording(&dumping->out, dumping->catalog, dumping->announced++);
}

static bool dump_record(void *context, const struct pebt_record *record)
{
	struct dumping *dumping = context;

	announce_recordings(dumping);
	if (record->sample)
		dump_sample(&dumping->out, record->sample, dumping->catalog,
			    path_of(dumping, record->sample),
			    dumping->request.with_symbols ? &dumping->names : NULL);
	else
		dump_sideband(&dumping->out, record->sideband, dumping->catalog);
	dumping->sink->bytes.failed |= dumping->names.failed;
	return sink_pass_on(dumping->sink);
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
	int ret = query_run_records(query, request.with_instructions || request.with_symbols,
				    dump_record, &dumping, err);

	if (ret == 0)
		announce_recordings(&dumping);
	path_finder_free(&dumping.path);
	address_names_free(&dumping.names);
	return ret;
}
