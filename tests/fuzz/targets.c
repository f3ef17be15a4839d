/* SPDX-License-Identifier: MIT */
#include "targets.h"

#include "../support/in_process.h"
#include "../support/tap.h"
#include "base/crc32c.h"
#include "cli/console.h"
#include "format/container/framing.h"
#include "symbol_files.h"

/* The input chooses one, so that a run is quick and can be repeated. */
static const char *const questions[] = {
	"info %s",
	"info %s --format json",
	"dump %s --insns",
	"dump %s --format json",
	"branches %s",
	"branches %s --by function --format json --symbol l* --time 0-",
	"blocks %s --format csv",
	"blocks %s --by range --sort cycles",
	"blocks %s --annotate loop",
	"blocks %s --format dot",
	"hot %s --by instruction",
	"hot %s --by line --one-in 2",
	"mem %s --by cache-line --latency 1",
	"hot %s --children",
	"hot %s --by thread",
	"calls %s",
	"branches %s --sort mispredict-cost",
	"paths %s --by target",
	"mem %s --addr 0-0x500000",
	"mem %s --by variable",
	"mem %s --by field",
	"mem %s --by sharing",
	"loops %s --format json",
	"paths %s",
	"paths %s --by correlation",
	"latency %s",
	"latency %s --from loop --to leaf",
	"summary %s",
	"timeline %s",
	"export %s --to bolt",
	"export %s --to bolt --trace-records",
	"export %s --to llvm",
	"export %s --to autofdo --file-offsets",
	"export %s --to perf-script --fields all",
	"export %s --to perf-data",
	"export %s --to pprof",
	"export %s --to folded",
	"export %s --to callgrind",
	"export %s --to firefox",
	"dump %s --symbolize",
	"diff %1$s %1$s --metric share --format json",
	"diff %1$s %1$s --format markdown",
	"report %1$s --base %1$s -o -",
};

static const char *const edits[] = {
	"recover %s -o -",
	"redact %s -o -",
	"merge %1$s %1$s -o -",
	"filter %s --mispredicted --object !*.so -o -",
	"filter %s --pid 10 --invert -o -",
};

static int run_on(const char *format, const char *file)
{
	struct buffer line = { 0 };
	int status;

	put_format(&line, format, file);
	buffer_put_string(&line, "");
	status = run_pebt((char *)line.data);
	buffer_free(&line);
	CHECK(status != STATUS_USAGE);
	return status;
}

/* Whatever went in, a trace that pebt has written is sound. */
static bool check_written(int status)
{
	if (status == STATUS_FAILURE)
		return false;
	keep_results();
	CHECK_EQUAL(run_pebt("verify OUT"), STATUS_SUCCESS);
	return true;
}

static void ask(const char *file, uint32_t choice)
{
	choice %= COUNT_OF(questions) + COUNT_OF(edits);
	if (choice < COUNT_OF(questions))
		run_on(questions[choice], file);
	else
		check_written(run_on(edits[choice - COUNT_OF(questions)], file));
}

static uint32_t raw_size_of(struct cursor payload)
{
	uint64_t sum = 0;

	while (cursor_left(&payload)) {
		bool is_compressed = cursor_le(&payload, 5, "name and flags") >> 33 & 1;
		uint64_t claimed = is_compressed ? cursor_varint(&payload, "raw size") : 0;
		size_t stored = cursor_sized(&payload, "column").size;

		sum += is_compressed ? claimed : stored;
	}
	return (uint32_t)sum;
}

/* Otherwise nearly every change would be caught by a checksum, and reach no decoder. */
static void mend_headers(uint8_t *data, size_t size)
{
	uint8_t *end = data + size, *chunk = memmem(data, size, chunk_sync, CHUNK_SYNC_SIZE);

	for (uint64_t sequence = 0; chunk && end - chunk >= CHUNK_HEADER_SIZE; sequence++) {
		uint8_t *payload = chunk + CHUNK_HEADER_SIZE;
		uint8_t *next =
			memmem(payload, (size_t)(end - payload), chunk_sync, CHUNK_SYNC_SIZE);
		uint32_t stored = (uint32_t)((next ? next : end) - payload);
		const struct chunk_header header = { (uint32_t)load_le(chunk + 8, 4),
						     chunk[12],
						     sequence,
						     stored,
						     raw_size_of(cursor_over(payload, stored)),
						     crc32c(0, payload, stored) };

		chunk_header_encode(&header, chunk);
		chunk = next;
	}
}

static void fuzz_trace(const uint8_t *data, size_t size)
{
	uint32_t choice = crc32c(0, data, size);
	struct buffer copy = { 0 };

	buffer_put(&copy, data, size);
	if (size && choice >> 28)
		mend_headers(copy.data, size);
	scratch_file_write(FILE_IN, copy.data, size);
	buffer_free(&copy);
	run_pebt("verify IN");
	ask("IN", choice);
}

static void import(const char *options, const uint8_t *data, size_t size)
{
	scratch_file_write(FILE_IN, data, size);
	if (check_written(run_on("import IN -o - --embed none %s", options)))
		ask("OUT", crc32c(0, data, size));
}

static void fuzz_perf_data(const uint8_t *data, size_t size)
{
	import("--from perf", data, size);
}

static void fuzz_perf_script(const uint8_t *data, size_t size)
{
	import("--from perf-script", data, size);
}

/* The first byte chooses the kind. */
static void fuzz_raw(const uint8_t *data, size_t size)
{
	static const char *const kinds[] = {
		"--from auto",
		"--from pebs --core sapphire-rapids --loads 0 --stores 1",
		"--from pebs --pebs-format 6 --lbr-format 7",
		"--from pebs --pebs-format 0",
		"--from pebs --pebs-format 1 --core nehalem --loads 0 --counters 0,1",
		"--from pebs --pebs-format 2 --core haswell --stores 0",
		"--from pebs --pebs-format 3 --core skylake --loads 0",
		"--from pebs --pebs-format p4-32",
		"--from perfmon2",
		"--from lbr --lbr-format 0 --lbr-depth 4",
		"--from lbr --lbr-format 4 --lbr-depth 4",
		"--from lbr --lbr-format 5 --lbr-depth 2",
		"--from lbr --lbr-format 6 --lbr-depth 2",
		"--from lbr --lbr-format architectural --lbr-depth 8",
		"--from bts",
		"--from bts32",
		"--from libkperf",
		"--from kleen",
	};

	if (size)
		import(kinds[*data % COUNT_OF(kinds)], data + 1, size - 1);
}

const struct fuzz_target fuzz_targets[] = {
	{ "trace", fuzz_trace },
	{ "perf-data", fuzz_perf_data },
	{ "perf-script", fuzz_perf_script },
	{ "raw", fuzz_raw },
	{ "binary", fuzz_binary },
	{ "jit", fuzz_jit },
	{ 0 },
};
