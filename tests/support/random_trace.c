/* SPDX-License-Identifier: MIT */
/* random-trace SEED RECORDS THREADS FILE: writes a made-up trace, and lists what went into it. */
#include <stdio.h>

#include "format/write/writer.h"
#include "listing.h"
#include "random.h"
#include "random_records.h"
#include "tap.h"

enum {
	RECORDINGS = 2,
	CONTENTS_ROWS = 40,
};

static const struct pebt_object objects[RANDOM_OBJECTS] = {
	{ sizeof(*objects), "/bin/program", { (const uint8_t *)"\1\0\3", 3 }, NULL },
	{ sizeof(*objects), "/bin/program", { NULL, 0 }, NULL },
	{ sizeof(*objects), KERNEL_PATH, { (const uint8_t *)"kernel", 6 }, "_text" },
	{ sizeof(*objects), "", { NULL, 0 }, NULL },
};

static const char *path_of(const void *context, uint32_t object)
{
	(void)context;
	return objects[object - 1].path;
}

static void random_contents(struct generator *generator, struct contents *contents)
{
	uint64_t *random = &generator->random;

	contents->machine = random_below(random, 100);
	contents->file_hash = random_value(random);
	for (uint32_t left = random_below(random, CONTENTS_ROWS); left; left--) {
		const char *text = random_text(generator);
		struct span span = { .address = random_value(random) };

		text = text ? text : "";
		span.size = strlen(text);
		CHECK(array_append(&contents->segments,
				   ((struct segment){ span, ~span.address, left % 2 })));
		CHECK(array_append(&contents->symbols, ((struct symbol){ span, text })));
		CHECK(array_append(&contents->lines, ((struct source_line){ span, text, left })));
		CHECK(array_append(&contents->code,
				   ((struct code_range){ span, (const uint8_t *)text })));
		if (left % 3 == 2)
			CHECK(array_append(
				&contents->scopes,
				((struct scope){ .span = span,
						 .name = text,
						 .call_file = text + (*text != '\0'),
						 .call_line = (uint32_t)span.address,
						 .start_line = left,
						 .depth = span.address % (MAX_SCOPE_DEPTH + 1) })));
		if (left % 4 == 3)
			CHECK(array_append(&contents->variables,
					   ((struct variable){ .span = span,
							       .name = text,
							       .stride = ~span.address })));
		if (span.address % 3 == 1)
			CHECK(array_append(&contents->fields,
					   ((struct field){ .span = span,
							    .name = text,
							    .offset = span.address / 3 })));
	}
}

static void add_record(struct pebt_writer *writer, struct generator *generator, uint32_t recording)
{
	const struct object_paths paths = { path_of, NULL };

	if (random_below(&generator->random, 4)) {
		struct pebt_sample *sample = random_sample(generator);

		sample->recording = recording;
		CHECK_EQUAL(pebt_writer_add_sample(writer, sample, NULL), 0);
		list_sample(sample, paths);
	} else {
		struct pebt_sideband sideband = random_sideband(generator);

		sideband.recording = recording;
		CHECK_EQUAL(pebt_writer_add_sideband(writer, &sideband, NULL), 0);
		list_sideband(&sideband, paths);
	}
}

static void fill(struct pebt_writer *writer, struct generator *generator, uint64_t records)
{
	struct description descriptions[RECORDINGS];
	struct contents contents[RANDOM_OBJECTS] = { 0 };
	uint32_t recording = 0;

	for (int i = 0; i < RECORDINGS; i++) {
		description_init(&descriptions[i]);
		random_description(generator, &descriptions[i]);
		CHECK_EQUAL(
			pebt_writer_set_recording(writer, description_view(&descriptions[i]), NULL),
			i);
	}
	for (uint32_t i = 0; i < RANDOM_OBJECTS; i++) {
		random_contents(generator, &contents[i]);
		CHECK_EQUAL(pebt_writer_add_object(writer, &objects[i], NULL), i + 1);
		CHECK_EQUAL(writer_add_contents(writer, i + 1, &contents[i], NULL), 0);
	}
	for (uint64_t i = 0; i < records; i++) {
		/* Each change of recording starts a chunk. */
		recording ^= !random_below(&generator->random, records / 4 + 1);
		add_record(writer, generator, recording);
	}
	for (int i = 0; i < RECORDINGS; i++) {
		description_omit(&descriptions[i], "afterthoughts",
				 random_value(&generator->random));
		CHECK_EQUAL(
			pebt_writer_set_recording(writer, description_view(&descriptions[i]), NULL),
			i);
		list_recording(description_view(&descriptions[i]));
		description_free(&descriptions[i]);
	}
	for (int i = 0; i < RANDOM_OBJECTS; i++) {
		list_object(&objects[i], &contents[i]);
		contents_free(&contents[i]);
	}
}

int main(int argc, char **argv)
{
	struct pebt_writer_options options = { .size = sizeof(options) };
	struct generator *generator;
	struct pebt_writer *writer;

	CHECK(argc == 5);
	generator = generator_create(strtoull(argv[1], NULL, 10));
	options.threads = (uint32_t)strtoul(argv[3], NULL, 10);
	CHECK_EQUAL(pebt_writer_open(argv[4], &options, &writer, NULL), 0);
	fill(writer, generator, strtoull(argv[2], NULL, 10));
	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	pebt_writer_close(writer);
	arena_free(&generator->arena);
	free(generator);
	return EXIT_SUCCESS;
}
