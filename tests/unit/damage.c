/* SPDX-License-Identifier: MIT */
/* A small trace, cut at every byte and with bits flipped. */
#include <stdio.h>

#include "../support/in_process.h"
#include "../support/random.h"
#include "../support/tap.h"
#include "cli/console.h"
#include "format/container/framing.h"
#include "format/write/writer.h"

enum {
	CHUNKS = 4,
	SAMPLES_IN_CHUNK = 5,
	FLIPS = 10000,
};

/* The last passes over chunks by the index. */
static const char *const questions[] = { "dump IN", "branches IN --format csv",
					 "hot IN --format csv --time 10ns-15ns" };
static struct buffer whole, answers[COUNT_OF(questions)], scratch;

static void write_samples(struct pebt_writer *writer, const struct pebt_mapping *mapping)
{
	for (uint64_t time = 0; time < (uint64_t)CHUNKS * SAMPLES_IN_CHUNK; time++) {
		const struct pebt_branch branches[] = {
			{ 0x1040 + time % 3, 0x1010, time << 4 | 1, mapping, mapping },
			{ 0x1020, 0x1030, PEBT_BRANCH_PREDICTED, mapping, mapping }
		};
		const struct pebt_sample sample = { sizeof(sample),
						    .has = PEBT_HAS_TIME | PEBT_HAS_IP,
						    .time = time,
						    .ip = 0x1010 + time,
						    .ip_mapping = mapping,
						    .branches = branches,
						    .branch_count = COUNT_OF(branches) };

		CHECK_EQUAL(pebt_writer_add_sample(writer, &sample, NULL), 0);
		if ((time + 1) % SAMPLES_IN_CHUNK == 0)
			CHECK_EQUAL(writer_flush(writer, NULL), 0);
	}
}

static void make_trace(void)
{
	const struct pebt_event event = { sizeof(event), "cycles",
					  .branch_source = PEBT_BRANCHES_STACK },
				*events[] = { &event };
	const struct pebt_recording recording = { sizeof(recording), "an id", .events = events,
						  .event_count = 1 };
	const struct pebt_object object = { sizeof(object), "/none/program" };
	const struct pebt_mapping mapping = { 0x1000, 0x1000, 0, 1 };
	struct symbol symbol = { { 0, 0x100 }, "main" };
	const struct contents contents = { .symbols = { &symbol, 1 } };
	struct pebt_writer *writer;
	FILE *file;

	CHECK_EQUAL(pebt_writer_open(scratch_path(), NULL, &writer, NULL), 0);
	CHECK_EQUAL(pebt_writer_set_recording(writer, &recording, NULL), 0);
	CHECK_EQUAL(pebt_writer_add_object(writer, &object, NULL), 1);
	write_samples(writer, &mapping);
	CHECK_EQUAL(writer_add_contents(writer, 1, &contents, NULL), 0);
	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	CHECK(buffer_extend(&whole, writer_bytes_written(writer)));
	pebt_writer_close(writer);
	CHECK((file = fopen(scratch_path(), "rb")) && fread(whole.data, whole.size, 1, file) == 1);
	fclose(file);

	scratch_file_write(FILE_IN, whole.data, whole.size);
	for (size_t i = 0; i < COUNT_OF(questions); i++) {
		CHECK_EQUAL(run_pebt(questions[i]), STATUS_SUCCESS);
		scratch_file_read(FILE_RESULTS, &answers[i]);
	}
}

static void check_no_wrong_answer(size_t question)
{
	if (run_pebt(questions[question]) != STATUS_SUCCESS)
		return;
	scratch_file_read(FILE_RESULTS, &scratch);
	CHECK(strcmp((char *)scratch.data, (char *)answers[question].data) == 0);
}

/* Gives the number of samples that come back. */
static uint64_t check_recovery(void)
{
	int status = run_pebt("recover IN -o -");

	if (status == STATUS_FAILURE)
		return 0;
	CHECK_EQUAL(status, STATUS_DAMAGED);
	keep_results();
	CHECK_EQUAL(run_pebt("verify OUT"), STATUS_SUCCESS);
	scratch_file_read(FILE_RESULTS, &scratch);
	return strtoull(strstr((char *)scratch.data, "with ") + strlen("with "), NULL, 10);
}

static void a_cut_at_any_byte_keeps_every_whole_chunk(void)
{
	uint64_t expected = 0;
	size_t chunk = FILE_HEADER_SIZE;

	for (size_t size = 0; size < whole.size; size++) {
		struct chunk_header header;

		CHECK(chunk_header_decode(cursor_over(whole.data + chunk, whole.size - chunk),
					  &header));
		if (size == chunk + CHUNK_HEADER_SIZE + header.stored_size) {
			expected += header.type == CHUNK_DATA ? SAMPLES_IN_CHUNK : 0;
			chunk = size;
		}
		scratch_file_write(FILE_IN, whole.data, size);
		for (size_t question = 0; question < COUNT_OF(questions); question++)
			check_no_wrong_answer(question);
		CHECK_EQUAL(check_recovery(), expected);
	}
	CHECK_EQUAL(expected, CHUNKS * SAMPLES_IN_CHUNK);
}

static void a_flipped_bit_costs_at_most_its_chunk(void)
{
	uint64_t random = 1;

	for (size_t flip = 0; flip < FLIPS; flip++) {
		uint32_t bit = random_below(&random, whole.size * 8);

		whole.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
		scratch_file_write(FILE_IN, whole.data, whole.size);
		whole.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
		check_no_wrong_answer(flip % COUNT_OF(questions));
		if (flip % 10 == 0)
			CHECK(check_recovery() >= (uint64_t)(CHUNKS - 1) * SAMPLES_IN_CHUNK);
	}
}

int main(void)
{
	static const struct test tests[] = {
		TEST(a_cut_at_any_byte_keeps_every_whole_chunk),
		TEST(a_flipped_bit_costs_at_most_its_chunk),
	};

	make_trace();
	return RUN_TESTS(tests);
}
