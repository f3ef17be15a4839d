/* SPDX-License-Identifier: MIT */
/* The calls of <pebt/query.h> and <pebt/program.h>, on traces whose counts the test knows. */
#include <pebt/program.h>
#include <pebt/writer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../support/tap.h"
#include "model/description.h"
#include "query/pass/census.h"

enum {
	SAMPLES = 10,
	PERIOD = 7,
	START = 0x1000,
	OFFSET = 0x4000
};

struct seen {
	uint64_t samples, entries, branches, count, weight;
	struct pebt_location from;
};

/* Sample N is of process N % 2, and its stack has one branch three times. */
static void write_trace(void)
{
	struct pebt_mapping mapping = {
		.start = START, .length = 0x1000, .offset = OFFSET, .object = 1
	};
	const struct pebt_branch branch = {
		.from = START + 8, .to = START, .from_mapping = &mapping, .to_mapping = &mapping
	};
	const struct pebt_branch branches[] = { branch, branch, branch };
	struct pebt_sample sample = { .size = sizeof(sample),
				      .has = PEBT_HAS_THREAD | PEBT_HAS_PERIOD,
				      .period = PERIOD,
				      .branches = branches,
				      .branch_count = 3 };
	struct description description;
	struct pebt_writer *writer;
	struct pebt_event *event;

	description_init(&description);
	description_add_to_id(&description, "id", 2);
	event = description_add_event(&description);
	event->name = "laps";
	event->branch_source = PEBT_BRANCHES_STACK;
	CHECK_EQUAL(pebt_writer_open(scratch_path(), NULL, &writer, NULL), 0);
	CHECK_EQUAL(pebt_writer_set_recording(writer, description_view(&description), NULL), 0);
	CHECK_EQUAL(
		pebt_writer_add_object(writer,
				       &(struct pebt_object){ .size = sizeof(struct pebt_object),
							      .path = "/no/such/file" },
				       NULL),
		1);
	for (int i = 0; i < SAMPLES; i++) {
		sample.pid = sample.tid = i % 2;
		CHECK_EQUAL(pebt_writer_add_sample(writer, &sample, NULL), 0);
	}
	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	pebt_writer_close(writer);
	description_free(&description);
}

static struct pebt_query *open_query(void)
{
	const char *path = scratch_path();
	struct pebt_query *query;

	write_trace();
	CHECK_EQUAL(pebt_query_open(&path, 1, NULL, &query, NULL), 0);
	return query;
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event,
		       struct pebt_error *err)
{
	struct seen *seen = context;

	(void)event, (void)err;
	seen->samples++;
	seen->entries += sample->branch_count;
	return 0;
}

static int take_branch(void *context, const struct pebt_counted_branch *branch,
		       struct pebt_error *err)
{
	struct seen *seen = context;

	(void)err;
	seen->branches++;
	seen->count += branch->count;
	seen->weight += branch->weight;
	seen->from = branch->from;
	return 0;
}

static void two_analyses_get_the_selected_samples_and_their_branches(void)
{
	struct seen seen = { 0 };
	const struct pebt_analysis samples = { .size = sizeof(samples),
					       .needs = PEBT_NEEDS_STACKS,
					       .context = &seen,
					       .take_sample = take_sample };
	const struct pebt_analysis branches = { .size = sizeof(branches),
						.context = &seen,
						.take_branch = take_branch };
	struct pebt_query *query = open_query();
	struct pebt_symbol symbol;
	const char *file;
	uint32_t line;

	CHECK_EQUAL(pebt_query_select(query, "pid", "1", NULL), 0);
	CHECK_EQUAL(pebt_query_add(query, &samples, NULL), 0);
	CHECK_EQUAL(pebt_query_add(query, &branches, NULL), 0);
	CHECK_EQUAL(pebt_query_run(query, NULL), 0);
	CHECK(seen.samples == SAMPLES / 2 && seen.entries == 3 * seen.samples);
	CHECK(seen.branches == 1 && seen.count == seen.entries &&
	      seen.weight == PERIOD * seen.count);
	CHECK(strcmp(pebt_query_event(query, 0)->name, "laps") == 0 && !pebt_query_event(query, 1));
	CHECK_EQUAL(pebt_query_symbol(query, seen.from, &symbol, NULL), 0);
	CHECK(strcmp(symbol.object, "/no/such/file") == 0 && !symbol.name);
	CHECK(symbol.address == OFFSET + 8 && symbol.start.offset == UINT64_MAX);
	CHECK(pebt_query_line(query, seen.from, &file, &line, NULL) == 0 && !file);
	pebt_query_close(query);
}

static int give_up(void *context, const struct pebt_sample *sample, uint32_t event,
		   struct pebt_error *err)
{
	take_sample(context, sample, event, err);
	return -PEBT_ELIMIT;
}

static void an_analysis_that_fails_ends_the_run(void)
{
	struct seen seen = { 0 };
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = &seen,
						.take_sample = give_up };
	struct pebt_query *query = open_query();

	CHECK_EQUAL(pebt_query_add(query, &analysis, NULL), 0);
	CHECK(pebt_query_run(query, NULL) == -PEBT_ELIMIT && seen.samples == 1);
	pebt_query_close(query);
}

static void calls_out_of_turn_are_refused(void)
{
	struct pebt_query *query = open_query();
	struct pebt_symbol symbol;
	struct pebt_error err;

	CHECK(pebt_query_select(query, "colour", "red", &err) == -PEBT_EINVAL);
	CHECK_CONTAINS(err.text, "colour");
	CHECK(pebt_query_symbol(query, (struct pebt_location){ 0 }, &symbol, NULL) == -PEBT_EINVAL);
	CHECK_EQUAL(pebt_query_run(query, NULL), 0);
	CHECK(pebt_query_symbol(query, (struct pebt_location){ .object = 2 }, &symbol, NULL) ==
	      -PEBT_EINVAL);
	CHECK(pebt_query_select(query, "pid", "1", NULL) == -PEBT_EINVAL);
	CHECK(pebt_query_run(query, NULL) == -PEBT_EINVAL);
	pebt_query_close(query);
}

struct listed {
	struct pebt_query *query;
	uint64_t pieces, instructions, calls_of_leaf;
};

static int take_instruction(void *context, const struct pebt_instruction *instruction,
			    struct pebt_error *err)
{
	struct listed *listed = context;
	struct pebt_symbol target;

	if (strcmp(instruction->mnemonic, "call") != 0)
		return 0;
	CHECK(strcmp(instruction->text, "call 0x401126") == 0);
	CHECK_EQUAL(pebt_query_symbol(listed->query, instruction->target, &target, err), 0);
	listed->calls_of_leaf += strcmp(target.name, "leaf") == 0;
	return 0;
}

static int take_block(void *context, const struct pebt_block *block, struct pebt_error *err)
{
	struct listed *listed = context;

	listed->pieces++;
	listed->instructions += block->executions * block->instructions;
	return pebt_program_code(listed->query, block->start, block->bytes, PEBT_CODE_TEXT,
				 take_instruction, listed, err);
}

/* The trace has eight turns of tests/programs/loop.c, which are 70 instructions. */
static void blocks_and_ranges_cover_the_same_instructions(void)
{
	struct listed blocks = { 0 }, ranges = { 0 };
	char path[4096];

	snprintf(path, sizeof(path), "%s/testdata/golden/exact.pebt", getenv("SOURCE_DIR"));
	CHECK_EQUAL(pebt_query_open(&(const char *){ path }, 1, NULL, &blocks.query, NULL), 0);
	ranges.query = blocks.query;
	CHECK_EQUAL(pebt_program_request(blocks.query, NULL), 0);
	CHECK(pebt_program_blocks(blocks.query, take_block, &blocks, NULL) == -PEBT_EINVAL);
	CHECK_EQUAL(pebt_query_run(blocks.query, NULL), 0);
	CHECK(pebt_program_request(blocks.query, NULL) == -PEBT_EINVAL);
	CHECK_EQUAL(pebt_program_blocks(blocks.query, take_block, &blocks, NULL), 0);
	CHECK_EQUAL(pebt_program_ranges(ranges.query, take_block, &ranges, NULL), 0);
	CHECK_EQUAL(ranges.pieces, 7);
#ifdef HAVE_ZYDIS
	CHECK_EQUAL(blocks.pieces, 7);
	CHECK_EQUAL(blocks.instructions, 70);
	CHECK_EQUAL(ranges.instructions, 70);
	CHECK_EQUAL(blocks.calls_of_leaf, 1);
#endif
	pebt_query_close(blocks.query);
}

/* Each sample stands for a hundred things. */
static void count_things(const struct scan_item *item, struct census *census)
{
	for (uint64_t thing = 0; thing < 100 * item->batch->chosen->samples; thing++)
		census_add(census, &thing, 1);
}

static void a_census_refuses_early_only_what_is_past_the_limit(void)
{
	char *path = (char *)scratch_path();
	const struct inputs inputs = { .paths = &path, .path_count = 1 };
	struct limit enough = { .most = UINT64_C(100) * SAMPLES, .take_chunk = count_things },
		     low = { .most = UINT64_C(90) * SAMPLES, .take_chunk = count_things };

	write_trace();
	CHECK(!limit_is_passed(&low, &inputs, 1));
	CHECK(limit_is_passed(&low, &inputs, low.most / 2));
	CHECK(!limit_is_passed(&enough, &inputs, enough.most / 2));
	CHECK(limit_is_passed(&enough, &inputs, enough.most + 1));
}

int main(void)
{
	static const struct test tests[] = {
		TEST(two_analyses_get_the_selected_samples_and_their_branches),
		TEST(an_analysis_that_fails_ends_the_run), TEST(calls_out_of_turn_are_refused),
		TEST(blocks_and_ranges_cover_the_same_instructions),
		TEST(a_census_refuses_early_only_what_is_past_the_limit)
	};

	return RUN_TESTS(tests);
}
