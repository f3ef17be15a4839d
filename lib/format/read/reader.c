/* SPDX-License-Identifier: MIT */
#include <pebt/reader.h>

#include "base/error.h"
#include "base/sized_struct.h"
#include "format/read/records.h"
#include "format/read/scan.h"

struct pebt_reader {
	struct catalog catalog;
	struct scan *scan;
	struct records *records; /* of the current batch, or NULL */
	ARRAY(const struct pebt_recording *) announced;
	uint32_t compared; /* how many of `announced` are checked against the catalog */
	struct pebt_record record;
	struct pebt_error failure;
};

int pebt_reader_open(const char *path, const struct pebt_reader_options *their_options,
		     struct pebt_reader **result, struct pebt_error *err)
{
	struct pebt_reader_options options;
	struct pebt_reader *reader;
	struct input input;
	int ret = sized_struct_copy(&options, sizeof(options), their_options, "pebt_reader_options",
				    err);

	*result = NULL;
	if (ret < 0)
		return ret;
	reader = calloc(1, sizeof(*reader));
	ret = reader ? input_open(&input, path, err) : error_no_memory(err);
	if (ret == 0)
		ret = scan_open(&input, &reader->catalog, 0,
				&(struct scan_settings){ .decoding.records = RECORDS_WHOLE,
							 .threads = options.threads },
				&reader->scan, err);
	if (ret < 0)
		pebt_reader_close(reader);
	else
		*result = reader;
	return ret;
}

static bool next_revision(struct pebt_reader *reader)
{
	while (reader->compared < reader->announced.count) {
		uint32_t number = reader->compared++;
		const struct pebt_recording *latest = catalog_recording(&reader->catalog, number);

		if (latest != reader->announced.items[number]) {
			reader->announced.items[number] = latest;
			reader->record = (struct pebt_record){ .recording_number = number,
							       .recording = latest };
			return true;
		}
	}
	return false;
}

static bool next_at_hand(struct pebt_reader *reader)
{
	struct pebt_record *record = &reader->record;

	if (next_revision(reader))
		return true;
	if (!reader->records || !records_next(reader->records, record))
		return false;
	record->recording_number =
		record->sample ? record->sample->recording : record->sideband->recording;
	return true;
}

int pebt_reader_next(struct pebt_reader *reader, const struct pebt_record **record,
		     struct pebt_error *err)
{
	*record = NULL;
	if (reader->failure.code && !error_is_damage(-(int)reader->failure.code))
		return error_copy(err, &reader->failure);
	while (!next_at_hand(reader)) {
		struct scan_item item;
		int ret = scan_next(reader->scan, &item, &reader->failure);

		reader->records = ret > 0 && item.batch ? item.records : NULL;
		reader->compared = 0;
		if (!array_extend(&reader->announced, reader->catalog.recordings.count))
			ret = error_no_memory(&reader->failure);
		if (ret < 0)
			return error_copy(err, &reader->failure);
		if (ret == 0 && next_revision(reader))
			break;
		if (ret == 0)
			return 0;
	}
	reader->record.size = sizeof(reader->record);
	*record = &reader->record;
	return 1;
}

const struct pebt_recording *pebt_reader_recording(const struct pebt_reader *reader,
						   uint32_t recording)
{
	return recording < reader->catalog.recordings.count
		       ? catalog_recording(&reader->catalog, recording)
		       : NULL;
}

const struct pebt_object *pebt_reader_object(const struct pebt_reader *reader, uint32_t object)
{
	return object - 1 < reader->catalog.objects.count ? catalog_object(&reader->catalog, object)
							  : NULL;
}

void pebt_reader_close(struct pebt_reader *reader)
{
	if (!reader)
		return;
	scan_close(reader->scan);
	catalog_free(&reader->catalog);
	array_free(&reader->announced);
	free(reader);
}
