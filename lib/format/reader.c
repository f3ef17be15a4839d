/* SPDX-License-Identifier: MIT */
#include <pebt/reader.h>

#include "base/error.h"
#include "base/sized_struct.h"
#include "format/records.h"

struct pebt_reader {
	struct catalog catalog;
	struct scan *scan;
	struct records *records; /* of the current batch, or NULL */
	uint32_t announced;      /* recordings */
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
		ret = scan_open(
			&input, &reader->catalog, 0,
			&(struct scan_settings){ &records_task, .threads = options.threads },
			&reader->scan, err);
	if (ret < 0)
		pebt_reader_close(reader);
	else
		*result = reader;
	return ret;
}

static bool next_at_hand(struct pebt_reader *reader)
{
	if (reader->announced < reader->catalog.recordings.count) {
		reader->record =
			(struct pebt_record){ .recording = catalog_recording(&reader->catalog,
									     reader->announced++) };
		return true;
	}
	return reader->records && records_next(reader->records, &reader->record);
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

		reader->records = ret > 0 && item.batch ? item.state : NULL;
		if (ret <= 0)
			return ret < 0 ? error_copy(err, &reader->failure) : 0;
		if (reader->records)
			records_begin(reader->records, item.batch);
	}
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
	free(reader);
}
