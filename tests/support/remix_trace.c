/* SPDX-License-Identifier: MIT */
/*
 * remix-trace IN OUT TIMES [CHANGE [SEED]]: the samples of a one-recording trace, so many times
 * over.
 *
 *     periods          makes the periods vary
 *     noise            adds registers that do not compress
 *     id               makes it another recording, whose id depends on the seed
 *     heads, tails     keeps the samples for which a coin falls that way
 */
#include "format/read/records.h"
#include "format/write/writer.h"
#include "query/pass/inputs.h"
#include "random.h"
#include "tap.h"

struct repeater {
	struct pebt_writer *writer;
	const char *change;
	uint64_t random, shift, first_time, last_time;
};

static void add_sample(struct repeater *repeater, struct pebt_sample sample)
{
	uint64_t registers[64];

	repeater->first_time = repeater->first_time ? repeater->first_time : sample.time;
	repeater->last_time = sample.time += repeater->shift;
	if (strcmp(repeater->change, "heads") == 0 || strcmp(repeater->change, "tails") == 0)
		if (random_below(&repeater->random, 2) == (*repeater->change == 'h'))
			return;
	if (strcmp(repeater->change, "periods") == 0)
		sample.period += random_below(&repeater->random, 64);
	if (strcmp(repeater->change, "noise") == 0) {
		for (size_t i = 0; i < 64; i++)
			registers[i] = random_word(&repeater->random);
		sample.registers = (struct pebt_registers){ 2, UINT64_MAX, registers };
	}
	CHECK_EQUAL(pebt_writer_add_sample(repeater->writer, &sample, NULL), 0);
}

/* Objects keep their numbers, since they are added in the catalog's order. */
static void add_batch(struct repeater *repeater, const struct catalog *catalog,
		      const struct scan_item *item)
{
	struct pebt_recording recording = *catalog_recording(catalog, item->batch->recording);
	struct pebt_record record;

	if (strcmp(repeater->change, "id") == 0)
		recording.id[0] ^= (uint8_t)(repeater->random >> 32);
	CHECK_EQUAL(pebt_writer_set_recording(repeater->writer, &recording, NULL), 0);
	for (uint32_t object = 1; object <= catalog->objects.count; object++)
		CHECK_EQUAL(writer_add_variant(repeater->writer, catalog_object(catalog, object),
					       object, NULL),
			    object);
	while (records_next(item->records, &record))
		if (record.sample)
			add_sample(repeater, *record.sample);
}

static void repeat(struct repeater *repeater, char *path, bool is_last)
{
	struct inputs inputs = { .paths = &path,
				 .path_count = 1,
				 .settings.decoding.records = RECORDS_WHOLE };
	struct scan_item item;
	int ret;

	while ((ret = inputs_next(&inputs, &item, NULL)) > 0)
		if (item.batch)
			add_batch(repeater, &inputs.catalog, &item);
	CHECK_EQUAL(ret, 0);
	for (uint32_t object = 1; is_last && object <= writer_object_count(repeater->writer);
	     object++)
		CHECK_EQUAL(writer_add_contents(repeater->writer, object,
						catalog_contents(&inputs.catalog, object), NULL),
			    0);
	inputs_close(&inputs);
	repeater->shift = repeater->last_time + 1 - repeater->first_time;
}

int main(int argc, char **argv)
{
	struct repeater repeater = { .change = argc > 4 ? argv[4] : "",
				     argc > 5 ? strtoull(argv[5], NULL, 10) << 32 : 0 };

	CHECK(argc >= 4);
	CHECK_EQUAL(pebt_writer_open(argv[2], NULL, &repeater.writer, NULL), 0);
	for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
		repeat(&repeater, argv[1], left == 1);
	CHECK_EQUAL(pebt_writer_finish(repeater.writer, NULL), 0);
	pebt_writer_close(repeater.writer);
	return EXIT_SUCCESS;
}
