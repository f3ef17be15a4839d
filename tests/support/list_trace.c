/* SPDX-License-Identifier: MIT */
/* list-trace FILE THREADS: lists what libpebt reads from a trace. */
#include <stdio.h>

#include "format/read/records.h"
#include "listing.h"
#include "query/pass/inputs.h"

static const char *path_of(const void *catalog, uint32_t object)
{
	return catalog_object(catalog, object)->path;
}

static void list_batch(const struct scan_item *item, const struct catalog *catalog)
{
	const struct object_paths paths = { path_of, catalog };
	struct pebt_record record;

	while (records_next(item->records, &record)) {
		if (record.sample)
			list_sample(record.sample, paths);
		else
			list_sideband(record.sideband, paths);
	}
}

int main(int argc, char **argv)
{
	struct inputs inputs = { .paths = argv + 1,
				 .path_count = 1,
				 .settings.decoding.records = RECORDS_WHOLE };
	const struct catalog *catalog = &inputs.catalog;
	struct scan_item item;
	struct pebt_error err;
	int ret;

	if (argc != 3)
		return EXIT_FAILURE;
	inputs.settings.threads = (unsigned)strtoul(argv[2], NULL, 10);
	while ((ret = inputs_next(&inputs, &item, &err)) > 0)
		if (item.batch)
			list_batch(&item, catalog);
	for (uint32_t i = 0; i < catalog->recordings.count; i++)
		list_recording(catalog_recording(catalog, i));
	for (size_t i = 0; i < catalog->objects.count; i++)
		list_object(&catalog->objects.items[i]->object,
			    &catalog->objects.items[i]->embedded);
	if (ret < 0)
		fprintf(stderr, "%s\n", err.text);
	inputs_close(&inputs);
	return ret < 0 || inputs.damaged ? EXIT_FAILURE : EXIT_SUCCESS;
}
