/* SPDX-License-Identifier: MIT */
#include "decode/simple_pebs.h"

#include "decode/branch_records.h"
#include "decode/raw_fields.h"
#include "model/events.h"

enum {
	LIBKPERF_RECORD_SIZE = 808,
	LIBKPERF_DEPTH = 32,
	LIBKPERF_PERIOD = 100000,
	UNHALTED_CYCLES = 0x003c,
	KLEEN_PERIOD = 100003,
};

bool simple_pebs_describe(enum simple_pebs_driver driver, struct description *description)
{
	struct pebt_event *event = description_add_event(description);

	/*
	 * Kleen's driver counts retired micro-operations, or mispredicts on an Atom, and does not
	 * say which.
	 */
	if (event && driver == DRIVER_KLEEN)
		*event = (struct pebt_event){ .size = sizeof(*event),
					      .name = "simple-pebs",
					      .type = PEBT_EVENT_TYPE_UNKNOWN,
					      .period = KLEEN_PERIOD,
					      .precision = 1,
					      .privilege = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL };
	else if (event)
		*event = (struct pebt_event){ .size = sizeof(*event),
					      .name = "r003c:upp",
					      .type = EVENT_TYPE_RAW,
					      .config = UNHALTED_CYCLES,
					      .period = LIBKPERF_PERIOD,
					      .precision = 2,
					      .privilege = PEBT_COUNTS_USER,
					      .branch_source = PEBT_BRANCHES_STACK,
					      .branch_filter =
						      BRANCH_FILTER_ANY | BRANCH_FILTER_USER };
	return event;
}

size_t simple_pebs_record_size(enum simple_pebs_driver driver)
{
	return driver == DRIVER_KLEEN ? sizeof(uint64_t) : LIBKPERF_RECORD_SIZE;
}

static void read_branches(struct cursor *bytes, unsigned depth, struct sample_draft *draft)
{
	struct cursor from = cursor_slice(bytes, LIBKPERF_DEPTH * sizeof(uint64_t), "sources");
	struct cursor to = cursor_slice(bytes, LIBKPERF_DEPTH * sizeof(uint64_t), "targets");
	struct cursor info = cursor_slice(bytes, LIBKPERF_DEPTH * sizeof(uint64_t), "INFO words");

	if (depth > LIBKPERF_DEPTH)
		cursor_reject(bytes, "lbr_depth", "is above 32");
	for (unsigned age = 0; age < depth && cursor_ok(bytes); age++) {
		uint64_t source = cursor_u64(&from, "source"), target = cursor_u64(&to, "target"),
			 word = cursor_u64(&info, "INFO");

		if (source || target)
			draft->branches[draft->sample.branch_count++] =
				lbr_entry_decode(LBR_ARCHITECTURAL, source, target, word);
	}
}

static void decode_libkperf(struct cursor *bytes, struct sample_draft *draft)
{
	struct pebt_sample *sample = &draft->sample;
	unsigned depth;

	if (cursor_u16(bytes, "size") != LIBKPERF_RECORD_SIZE)
		cursor_reject(bytes, "the record's size", "is not libkperf's 808");
	sample->has |= PEBT_HAS_CPU | PEBT_HAS_TSC | PEBT_HAS_THREAD;
	sample->period = LIBKPERF_PERIOD;
	sample->cpu = cursor_u8(bytes, "cpu");
	depth = cursor_u8(bytes, "lbr_depth");
	cursor_u32(bytes, "padding");
	sample_set_ip(sample, cursor_code_address(bytes, "ip"), true);
	sample->tsc = cursor_u64(bytes, "tsc");
	sample->tid = (int32_t)cursor_u64(bytes, "tid");
	sample->pid = (int32_t)cursor_u64(bytes, "tgid");
	read_branches(bytes, depth, draft);
}

void simple_pebs_decode(struct cursor *bytes, enum simple_pebs_driver driver,
			struct sample_draft *draft)
{
	draft->sample.has |= PEBT_HAS_PERIOD;
	if (driver == DRIVER_LIBKPERF) {
		decode_libkperf(bytes, draft);
		return;
	}
	draft->sample.period = KLEEN_PERIOD;
	sample_set_ip(&draft->sample, cursor_code_address(bytes, "ip"), false);
}
