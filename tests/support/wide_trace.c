/* SPDX-License-Identifier: MIT */
/*
 * wide-trace OUT KIND COUNT: a made-up trace with so many distinct things of one kind.
 *
 *     lines, mappings, threads     of memory samples
 *     branches                     in timed stacks of x86-64 code, which the trace carries
 */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "format/write/writer.h"
#include "model/data_source.h"
#include "model/events.h"
#include "tap.h"

enum {
	DEPTH = 32,
	ROUNDS = 4,
	UNITS_IN_FUNCTION = 50,
	UNIT_SIZE = 6,
	BASE = 0x400000,
	COMMON_FIELDS = PEBT_HAS_TIME | PEBT_HAS_THREAD | PEBT_HAS_IP | PEBT_HAS_PERIOD,
};

/* A test, a jump over an increment, and that increment. */
static const uint8_t unit[UNIT_SIZE] = { 0x84, 0xdb, 0x74, 0x02, 0xff, 0xc0 };

static uint32_t add_object(struct pebt_writer *writer, const char *path)
{
	int object = pebt_writer_add_object(
		writer, &(struct pebt_object){ .size = sizeof(struct pebt_object), .path = path },
		NULL);

	CHECK(object > 0);
	return (uint32_t)object;
}

static void add_accesses(struct pebt_writer *writer, const char *kind, uint64_t count)
{
	const struct data_source load = { .is_load = true,
					  .level = LEVEL_RAM,
					  .snoop = SNOOP_NONE };
	uint32_t object = add_object(writer, "//anon");

	for (uint64_t i = 0; i < count; i++) {
		uint64_t start = BASE + (strcmp(kind, "mappings") == 0 ? i << 12 : 0);
		const struct pebt_mapping code = { .start = start,
						   .offset = start,
						   .length = 1 << 12,
						   .object = object,
						   .flags = PEBT_MAPPING_ANONYMOUS };
		const struct pebt_sample sample = {
			.size = sizeof(sample),
			.has = COMMON_FIELDS | PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE |
			       PEBT_HAS_LATENCY,
			.time = i + 1,
			.pid = 1,
			.tid = strcmp(kind, "threads") == 0 ? (int32_t)i + 1 : 1,
			.ip = start + i % 251,
			.ip_mapping = &code,
			.period = 1000,
			.data_address = (UINT64_C(1) << 40) +
					64 * (strcmp(kind, "lines") == 0 ? i : i % 1000),
			.data_source = data_source_encode(load),
			.latency = 30 + i * i % 401,
		};

		CHECK_EQUAL(pebt_writer_add_sample(writer, &sample, NULL), 0);
	}
}

static void add_code(struct pebt_writer *writer, uint32_t object, uint64_t units)
{
	const struct span all = { .address = BASE, .size = units * UNIT_SIZE };
	struct contents contents = { .machine = EM_X86_64 };
	uint8_t *bytes = arena_alloc(&contents.arena, all.size);

	CHECK(bytes);
	for (uint64_t i = 0; i < units; i++)
		memcpy(bytes + i * UNIT_SIZE, unit, UNIT_SIZE);
	CHECK(array_append(&contents.segments,
			   ((struct segment){ .span = all, .executable = true })));
	for (uint64_t first = 0; first < units; first += UNITS_IN_FUNCTION) {
		struct span span = span_clip(all, BASE + first * UNIT_SIZE,
					     BASE + (first + UNITS_IN_FUNCTION) * UNIT_SIZE);
		const char *name =
			arena_printf(&contents.arena, "f%llu", (unsigned long long)first);

		CHECK(array_append(&contents.symbols,
				   ((struct symbol){ .span = span, .name = name })));
		CHECK(array_append(
			&contents.code,
			((struct code_range){ .span = span, .bytes = bytes + first * UNIT_SIZE })));
	}
	CHECK_EQUAL(writer_add_contents(writer, object, &contents, NULL), 0);
	contents_free(&contents);
}

/* Each round starts its stacks at other branches, and falls through one in ten. */
static void add_stacks(struct pebt_writer *writer, uint64_t units)
{
	const struct pebt_mapping code = { .start = BASE,
					   .length = units * UNIT_SIZE,
					   .object = add_object(writer, "/wide") };
	struct pebt_branch stack[DEPTH];
	uint64_t time = 0;

	for (uint64_t round = 0; round < ROUNDS; round++) {
		for (uint64_t i = round, filled = 0; i + 1 < units; i++) {
			if (i % 10 == round)
				continue;
			stack[DEPTH - ++filled] = (struct pebt_branch){
				.from = BASE + i * UNIT_SIZE + 2,
				.to = BASE + (i + 1) * UNIT_SIZE,
				.flags = ((i + round) % 13 ? PEBT_BRANCH_PREDICTED
							   : PEBT_BRANCH_MISPREDICTED) |
					 (1 + (i ^ round) % 7) << PEBT_BRANCH_CYCLES_SHIFT,
				.from_mapping = &code,
				.to_mapping = &code
			};
			if (filled < DEPTH)
				continue;
			CHECK_EQUAL(
				pebt_writer_add_sample(
					writer,
					&(struct pebt_sample){ .size = sizeof(struct pebt_sample),
							       .has = COMMON_FIELDS,
							       .time = ++time,
							       .pid = 1,
							       .tid = 1,
							       .ip = stack->to,
							       .ip_mapping = &code,
							       .period = 1000,
							       .branches = stack,
							       .branch_count = DEPTH },
					NULL),
				0);
			filled = 0;
		}
	}
	add_code(writer, code.object, units);
}

int main(int argc, char **argv)
{
	const struct pebt_event event = { .size = sizeof(event),
					  .name = "branches",
					  .config = EVENT_BRANCHES,
					  .branch_source = PEBT_BRANCHES_STACK,
					  .branch_filter = BRANCH_FILTER_ANY },
				*events = &event;
	const struct pebt_cpu cpu = { .size = sizeof(cpu) };
	const struct pebt_recording recording = { .size = sizeof(recording),
						  .id = { 1 },
						  .cpu = &cpu,
						  .events = &events,
						  .event_count = 1 };
	struct pebt_writer *writer;

	CHECK(argc == 4);
	CHECK_EQUAL(pebt_writer_open(argv[1], NULL, &writer, NULL), 0);
	CHECK_EQUAL(pebt_writer_set_recording(writer, &recording, NULL), 0);
	if (strcmp(argv[2], "branches") == 0)
		add_stacks(writer, strtoull(argv[3], NULL, 10));
	else
		add_accesses(writer, argv[2], strtoull(argv[3], NULL, 10));
	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	pebt_writer_close(writer);
	return EXIT_SUCCESS;
}
