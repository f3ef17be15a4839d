/* SPDX-License-Identifier: MIT */
#include "import/import.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "format/container/framing.h"
#include "import/importers.h"
#include "import/perf_file.h"

#define UTF_16_ADVICE "it is UTF-16 text; use `iconv -f UTF-16 -t UTF-8 FILE | pebt COMMAND -`"

static int open_file(struct input *input, const char *path, struct pebt_error *err)
{
	struct arena arena = { 0 };
	struct stat status;
	const char *inside;
	int ret;

	if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
		return error_set(err, PEBT_EFORMAT, "standard input is a terminal, not a trace");
	if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return input_open(input, path, err);
	inside = arena_printf(&arena, "%s/data", path);
	if (!inside)
		ret = error_no_memory(err);
	else if (stat(inside, &status) == 0 && S_ISREG(status.st_mode))
		ret = input_open(input, inside, err);
	else
		ret = error_set(err, PEBT_EFORMAT,
				"%s: is a directory, and holds no perf recording", path);
	arena_free(&arena);
	return ret;
}

int import_open_any(struct input *input, const char *path, struct pebt_error *err)
{
	int ret = open_file(input, path, err);

	if (ret == 0 && (ret = input_unpack(input, err)) < 0)
		input_close(input);
	return ret;
}

static int refuse_text(const char *name, struct cursor start, struct pebt_error *err)
{
	size_t size = min_u64(start.size, RAW_PEEK_SIZE), line = 1, at = 0;

	for (; at < size && start.data[at]; at++)
		line += start.data[at] == '\n' && at + 1 < size;
	if (at < size)
		return error_set(
			err, PEBT_EFORMAT,
			"%s: not a pebt trace, and line %zu has a NUL byte; if it is UTF-16 "
			"text, convert it with `iconv`, and for a raw buffer, see `pebt "
			"import --help`",
			name, line);
	return error_set(err, PEBT_EFORMAT,
			 "%s: not a pebt trace, and up to line %zu its text has no sample with an "
			 "address, as `perf script -F ip` prints them",
			 name, line);
}

static int refuse(const struct input *input, struct cursor start, struct pebt_error *err)
{
	static const struct {
		const char *magic, *advice;
	} others[] = {
		{ .magic = "\x1f\x8b",
		  .advice = "it is compressed with gzip; use `zcat FILE | pebt COMMAND -`" },
		{ .magic = "\xfd"
			   "7zXZ",
		  .advice = "it is compressed with xz; use `xzcat FILE | pebt COMMAND -`" },
		{ .magic = "\x28\xb5\x2f\xfd",
		  .advice =
			  "it is compressed with zstd twice; use `zstdcat FILE | pebt COMMAND -`" },
		{ .magic = "BZh",
		  .advice = "it is compressed with bzip2; use `bzcat FILE | pebt COMMAND -`" },
		{ .magic = "\xff\xfe", .advice = UTF_16_ADVICE },
		{ .magic = "\xfe\xff", .advice = UTF_16_ADVICE },
		{ .magic = "\x7f"
			   "ELF",
		  .advice = "it is a program; to find symbols in it, pass it with --binary" },
		{ .magic = "PERFFILE", .advice = "it comes from a perf older than Linux 3.2" },
	};
	const char *name = input->name;

	if (input->unpacker.problem)
		return error_set(err, PEBT_EFORMAT, "%s: its zstd compression is damaged: %s", name,
				 input->unpacker.problem);
	if (!start.size)
		return error_set(err, PEBT_EFORMAT, "%s: the file is empty", name);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (start.size >= strlen(others[i].magic) &&
		    memcmp(start.data, others[i].magic, strlen(others[i].magic)) == 0)
			return error_set(err, PEBT_EFORMAT, "%s: not a pebt trace: %s", name,
					 others[i].advice);
	if (looks_like_text(start) && !looks_like_perf_script(start))
		return refuse_text(name, start, err);
	return error_set(err, PEBT_EFORMAT,
			 "%s: not a pebt trace, a perf.data file or `perf script` text with "
			 "addresses; for a raw buffer, see `pebt import --help`",
			 name);
}

static enum import_kind kind_of(struct cursor start)
{
	return looks_like_perf_data(start)     ? FROM_PERF
	       : looks_like_perf_script(start) ? FROM_PERF_SCRIPT
					       : raw_kind_of(start);
}

int import_open(struct input *input, const char *path, bool *is_trace, struct pebt_error *err)
{
	struct cursor start;
	int ret = import_open_any(input, path, err);

	if (ret < 0)
		return ret;
	ret = input_peek(input, RAW_PEEK_SIZE, &start, err);
	if (ret == 0) {
		*is_trace = looks_like_trace(start);
		if (!*is_trace && kind_of(start) == FROM_AUTO)
			ret = refuse(input, start, err);
	}
	if (ret < 0)
		input_close(input);
	return ret;
}

static int import_as(struct input *input, struct raw_options options, struct ingest *ingest,
		     struct pebt_error *err)
{
	struct cursor start;
	int ret = input_peek(input, RAW_PEEK_SIZE, &start, err);

	if (ret < 0)
		return ret;
	if (looks_like_trace(start))
		return error_set(err, PEBT_EFORMAT, "%s: this is a pebt trace already",
				 input->name);
	if (options.kind == FROM_AUTO)
		options.kind = kind_of(start);
	if (options.kind == FROM_AUTO ||
	    (options.kind == FROM_PERF && !looks_like_perf_data(start)))
		return refuse(input, start, err);
	if (options.kind != FROM_PERF && looks_like_perf_data(start))
		return error_set(err, PEBT_EFORMAT,
				 "%s: this is a perf.data file, not a raw buffer", input->name);
	if (options.kind == FROM_PERF_SCRIPT)
		return perf_script_import(input, ingest, err);
	return options.kind == FROM_PERF ? perf_data_import(input, ingest, err)
					 : raw_import(input, &options, ingest, err);
}

int import_run(struct input *input, struct raw_options options, struct ingest *ingest,
	       struct pebt_error *err)
{
	const struct description *description = &ingest->description;
	int ret;

	ingest->file_time = file_time_of(input->name);
	ret = import_as(input, options, ingest, err);

	if (ret == 0 && input->unpacker.problem) {
		note(ingest->notes,
		     "%s: its zstd compression is damaged, so it may be incomplete or wrong: %s",
		     input->name, input->unpacker.problem);
		description_lose(&ingest->description, DAMAGED_INPUT);
		ret = ingest_publish(ingest, err);
	}
	for (size_t i = 0; ret == 0 && i < description->omissions.count; i++)
		note(ingest->notes, "%s: not kept: %s: %" PRIu64, input->name,
		     description->omissions.items[i]->what, description->omissions.items[i]->count);
	return ret;
}
