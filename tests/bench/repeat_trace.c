/* SPDX-License-Identifier: MIT */
/*
 * repeat-trace IN OUT TIMES [periods | noise]: one recording with the samples of IN, so many times
 * over. It can make the periods vary, or add registers that do not compress.
 */
#include <pebt/reader.h>
#include <pebt/writer.h>
#include <stdlib.h>

#include "../support/random.h"
#include "../support/tap.h"
#include "base/numbers.h"

struct repeater {
	struct pebt_writer *writer;
	const char *change;
	uint64_t random, shift, first_time, last_time;
	uint32_t objects;
};

static void add_sample(struct repeater *repeater, struct pebt_sample sample)
{
	uint64_t registers[64];

	repeater->first_time = repeater->first_time ? repeater->first_time : sample.time;
	repeater->last_time = sample.time += repeater->shift;
	if (strcmp(repeater->change, "periods") == 0)
		sample.period += random_below(&repeater->random, 64);
	if (strcmp(repeater->change, "noise") == 0) {
		for (size_t i = 0; i < 64; i++)
			registers[i] = random_word(&repeater->random);
		sample.registers = (struct pebt_registers){ 2, UINT64_MAX, registers };
	}
	CHECK_EQUAL(pebt_writer_add_sample(repeater->writer, &sample, NULL), 0);
}

static void repeat(struct repeater *repeater, const char *path)
{
	const struct pebt_record *record;
	const struct pebt_object *object;
	struct pebt_reader *reader;
	int ret;

	CHECK_EQUAL(pebt_reader_open(path, NULL, &reader, NULL), 0);
	while ((ret = pebt_reader_next(reader, &record, NULL)) > 0) {
		while ((object = pebt_reader_object(reader, repeater->objects + 1)))
			CHECK_EQUAL(pebt_writer_add_object(repeater->writer, object, NULL),
				    ++repeater->objects);
		if (record->sample) {
			CHECK_EQUAL(record->sample->recording, 0);
			if (!repeater->first_time)
				pebt_writer_set_recording(repeater->writer,
							  pebt_reader_recording(reader, 0), NULL);
			add_sample(repeater, *record->sample);
		}
	}
	CHECK_EQUAL(ret, 0);
	pebt_reader_close(reader);
	repeater->shift = repeater->last_time + 1 - repeater->first_time;
}

int main(int argc, char **argv)
{
	struct repeater repeater = { .change = argc > 4 ? argv[4] : "" };

	CHECK(argc >= 4);
	CHECK_EQUAL(pebt_writer_open(argv[2], NULL, &repeater.writer, NULL), 0);
	for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
		repeat(&repeater, argv[1]);
	CHECK_EQUAL(pebt_writer_finish(repeater.writer, NULL), 0);
	pebt_writer_close(repeater.writer);
	return EXIT_SUCCESS;
}
