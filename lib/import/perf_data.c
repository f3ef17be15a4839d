/* SPDX-License-Identifier: MIT */
/* Imports perf.data: a file, a pipe, or the directory that `perf record --threads` makes. */
#include "import/importers.h"

#include <unistd.h>

#include "base/error.h"
#include "decode/kernel_records.h"
#include "import/perf_file.h"
#include "import/perf_runs.h"

enum {
	RECORDS_PER_TURN = 64,
};

/* A file of records. A directory has one for each of perf's threads, besides the main one. */
struct part {
	struct input input;
	struct perf_records records;
	uint64_t time; /* how far it has been read */
	bool ended;
};

struct importer {
	struct ingest *ingest;
	struct perf_header header;
	struct perf_stream stream;
	struct perf_runs *runs; /* NULL if this thread ingests the samples */
	ARRAY(struct part *) parts;
	struct arena arena;
	uint64_t samples;
	bool damaged;
};

/* Damage is noted, and the import goes on. */
static int survive(struct importer *importer, int result, const struct pebt_error *problem,
		   struct pebt_error *err)
{
	if (!error_is_damage(result))
		return result < 0 ? error_copy(err, problem) : result;
	note(importer->ingest->notes, "%s", problem->text);
	description_lose(&importer->ingest->description, DAMAGED_INPUT);
	importer->damaged = true;
	return 0;
}

static bool is_identifying(const struct importer *importer)
{
	return importer->samples < IDENTIFYING_SAMPLES && !importer->ingest->started;
}

/*
 * Reading stops at an unreadable event once there are samples, since its samples might be taken for
 * another event's.
 */
static int take_event(struct importer *importer, struct perf_record *record, struct pebt_error *err)
{
	struct pebt_error problem;
	int ret = perf_header_read_attr_record(record, &importer->stream, &problem);

	if (ret == -PEBT_EFORMAT && importer->samples)
		return error_set(err, PEBT_ECORRUPT, "%s; the rest is lost", problem.text);
	return ret < 0 ? error_copy(err, &problem) : ret;
}

static int take_description(struct importer *importer, struct perf_record *record,
			    struct pebt_error *err)
{
	int ret = importer->runs ? perf_runs_pause(importer->runs, err) : 0;

	if (ret == 0 && record->type == RECORD_ATTR)
		return take_event(importer, record, err);
	if (ret == 0)
		perf_feature_record_decode(&importer->stream.features, record);
	return ret;
}

static int take_record(struct importer *importer, const struct perf_records *records,
		       struct perf_record *record, struct pebt_error *err)
{
	struct perf_stream *stream = &importer->stream;

	if (record->type < RECORD_ATTR) {
		if (is_identifying(importer))
			description_add_to_id(&importer->ingest->description, record->bytes.data,
					      record->bytes.size);
		importer->samples += record->type == RECORD_SAMPLE;
		return importer->runs && record->type == RECORD_SAMPLE
			       ? perf_runs_add(importer->runs, record, records->input,
					       records->offset, !records->zstd, err)
			       : perf_stream_add(stream, record, records->offset, err);
	}
	switch (record->type) {
	case RECORD_ATTR:
	case RECORD_FEATURE:
	case RECORD_BUILD_ID:
	case RECORD_EVENT_UPDATE:
	case RECORD_TIME_CONV:
		return take_description(importer, record, err);
	case RECORD_FINISHED_ROUND:
		return is_identifying(importer) || importer->parts.count > 1
			       ? 0
			       : perf_stream_end_round(stream, err);
	case RECORD_EVENT_TYPE:
	case RECORD_ID_INDEX:
	case RECORD_AUXTRACE_INFO:
	case RECORD_THREAD_MAP:
	case RECORD_CPU_MAP:
	case RECORD_STAT_CONFIG:
	case RECORD_STAT_ROUND:
	case RECORD_FINISHED_INIT:
		/* These only help perf to read the rest. */
		return 0;
	default:
		perf_record_omit(record->type, &importer->ingest->description);
		return 0;
	}
}

static int read_turn(struct importer *importer, struct part *part, struct pebt_error *err)
{
	struct pebt_error problem;
	int ret = 0;

	for (int i = 0; i < RECORDS_PER_TURN && !part->ended; i++) {
		struct perf_record record;

		ret = perf_records_next(&part->records, &record, &problem);
		importer->stream.name = part->records.input->name;
		part->ended = ret <= 0;
		if (!part->ended)
			ret = take_record(importer, &part->records, &record, &problem);
		part->ended |= ret < 0;
	}
	part->time = importer->stream.last_time;
	return survive(importer, ret, &problem, err);
}

static struct part *part_most_behind(const struct importer *importer)
{
	struct part *found = NULL;

	for (size_t i = 0; i < importer->parts.count; i++) {
		struct part *part = importer->parts.items[i];

		if (!part->ended && (!found || part->time < found->time))
			found = part;
	}
	return found;
}

static struct part *add_part(struct importer *importer)
{
	struct part *part = arena_alloc(&importer->arena, sizeof(*part));

	if (!part || !array_append(&importer->parts, part))
		return NULL;
	part->records = (struct perf_records){ .input = &part->input, .end = UNTIL_END_OF_FILE };
	return part;
}

static int open_thread_parts(struct importer *importer, const char *main_path,
			     struct pebt_error *err)
{
	for (unsigned number = 0;; number++) {
		const char *path = arena_printf(&importer->arena, "%s.%u", main_path, number);
		struct part *part;
		int ret;

		if (path && number && access(path, F_OK) < 0)
			return 0;
		part = path ? add_part(importer) : NULL;
		ret = part ? input_open(&part->input, path, err) : error_no_memory(err);
		if (ret < 0) {
			error_add_context(err,
					  "%s is one file of a recording that fills a directory",
					  main_path);
			return ret;
		}
	}
}

/* perf writes the size of the data, and the features, only when it ends. */
static bool is_unfinished(const struct perf_header *header)
{
	return !header->is_piped && !header->data.size;
}

static int open_parts(struct importer *importer, struct input *input, struct pebt_error *err)
{
	const struct perf_header *header = &importer->header;
	struct part *part = add_part(importer);
	int ret = part ? input_read(input, NULL, header->data.offset, err) : error_no_memory(err);

	if (ret == 0)
		return error_set(err, PEBT_ETRUNCATED, "%s: the file stops before its first record",
				 input->name);
	if (ret < 0)
		return ret;
	part->records.input = input;
	part->records.is_piped = header->is_piped;
	if (header->data.size)
		part->records.end = header->data.offset + header->data.size;
	if (is_unfinished(header)) {
		note(importer->ingest->notes,
		     "%s: perf did not finish this recording; every whole record is used, "
		     "but there are no build-ids or CPU details",
		     input->name);
		description_lose(&importer->ingest->description, DAMAGED_INPUT);
		importer->damaged = true;
	}
	return perf_header_has(header, FEATURE_DIRECTORY)
		       ? open_thread_parts(importer, input->name, err)
		       : 0;
}

static int read_features(struct importer *importer, struct input *input, struct pebt_error *err)
{
	struct pebt_error problem;
	int ret = 0;

	if (importer->header.data.size)
		ret = perf_header_read_features(input, &importer->header, &importer->stream,
						&problem);
	perf_features_conclude(&importer->stream.features);
	return survive(importer, ret, &problem, err);
}

/* In a pipe, build-ids follow the mappings that they belong to. */
static int add_late_build_ids(struct importer *importer, struct pebt_error *err)
{
	struct pebt_writer *writer = importer->ingest->writer;
	int ret = 0;

	for (uint32_t number = 1; number <= writer_object_count(writer) && ret == 0; number++) {
		const struct pebt_object *object = writer_object(writer, number);
		struct pebt_bytes id =
			perf_features_build_id(&importer->stream.features, object->path);

		if (id.size && !object->build_id.size)
			ret = writer_set_build_id(writer, number, id, err);
	}
	return ret;
}

static int conclude(struct importer *importer, struct pebt_error *err)
{
	struct description *description = &importer->ingest->description;
	uint64_t text_lines = importer->parts.items[0]->records.text_lines;
	int ret = perf_stream_drain(&importer->stream, err);

	if (ret == 0 && importer->runs)
		ret = perf_runs_finish(importer->runs, err);
	if (text_lines)
		description_omit(description, "lines of console text", text_lines);
	perf_features_conclude(&importer->stream.features);
	if (ret == 0)
		ret = add_late_build_ids(importer, err);
	return ret < 0 ? ret : ingest_publish(importer->ingest, err);
}

/* Samples that cannot be read again would have to be held, at 100 MB for each thread. */
static int start_runs(struct importer *importer, const struct input *input, struct pebt_error *err)
{
	if (!input->seekable || importer->header.is_piped ||
	    perf_header_has(&importer->header, FEATURE_COMPRESSED) ||
	    !perf_runs_suit(&importer->stream.events))
		return 0;
	importer->runs = perf_runs_create(&importer->stream);
	return importer->runs ? 0 : error_no_memory(err);
}

static int import(struct importer *importer, struct input *input, struct pebt_error *err)
{
	struct part *part;
	int ret = perf_header_read(input, &importer->header, &importer->stream, err);

	if (ret == 0 && input->seekable)
		ret = read_features(importer, input, err);
	if (ret == 0)
		ret = open_parts(importer, input, err);
	if (ret == 0)
		ret = start_runs(importer, input, err);
	while (ret == 0 && (part = part_most_behind(importer)))
		ret = read_turn(importer, part, err);
	if (ret == 0 && !input->seekable && !importer->damaged)
		ret = read_features(importer, input, err);
	if (ret == 0 && !importer->stream.events.layouts.count)
		return error_set(err, PEBT_EFORMAT, "%s: the recording describes no events",
				 input->name);
	return ret != 0 ? ret : conclude(importer, err);
}

int perf_data_import(struct input *input, struct ingest *ingest, struct pebt_error *err)
{
	struct importer importer = { .ingest = ingest };
	int ret = perf_stream_init(&importer.stream, input->name, ingest, err);

	ingest->description.recording.source = "perf.data";
	if (ret == 0)
		ret = import(&importer, input, err);
	perf_runs_destroy(importer.runs);
	for (size_t i = 0; i < importer.parts.count; i++) {
		perf_records_free(&importer.parts.items[i]->records);
		input_close(&importer.parts.items[i]->input);
	}
	array_free(&importer.parts);
	arena_free(&importer.arena);
	perf_stream_free(&importer.stream);
	return ret;
}
