/* SPDX-License-Identifier: MIT */
/* Imports a file on another thread, so that it can be read as a trace with no copy on disk. */
#include "query/pass/inputs.h"

#include <unistd.h>

#include "base/error.h"
#include "base/workers.h"
#include "import/import.h"

struct converter {
	struct job job;
	struct workers *workers;
	struct input input;
	struct output output;
	unsigned threads;
	enum stack_keeping keeping;
	const struct search_path *search;
	const struct notes *notes;
	int result;
	struct pebt_error error;
};

/* Workers block SIGPIPE, so if the reader closes the pipe, the write fails without a signal. */
static void convert(struct job *job)
{
	struct converter *converter = (struct converter *)job;
	struct pebt_writer_options options = { .size = sizeof(options),
					       .threads = converter->threads,
					       .level = FASTEST_LEVEL };
	struct pebt_error *err = &converter->error;
	struct pebt_writer *writer;
	struct ingest ingest;
	int ret = writer_adopt(&converter->output, &options, &writer, err);

	ingest_init(&ingest, writer, converter->notes);
	ingest.frame_rules.search = converter->search;
	if (ret == 0) {
		writer_keep(writer, converter->keeping);
		ret = import_run(&converter->input, raw_options_default(), &ingest, err);
	}
	converter->result = ret < 0 ? ret : pebt_writer_finish(writer, err);
	ingest_free(&ingest);
	pebt_writer_close(writer);
}

static void converter_free(struct converter *converter)
{
	workers_destroy(converter->workers);
	input_close(&converter->input);
	output_close(&converter->output);
	free(converter);
}

static int connect_pipe(struct converter *converter, struct input *reading, struct pebt_error *err)
{
	const char *name = converter->input.name;
	int ends[2], ret;

	if (pipe(ends) < 0)
		return error_errno(err, "%s: cannot make a pipe", name);
	ret = output_adopt(&converter->output, ends[1], name, err);
	if (ret == 0)
		return input_adopt(reading, ends[0], name, err);
	close(ends[0]);
	return ret;
}

int converter_start(struct input *input, unsigned threads, enum stack_keeping keeping,
		    const struct search_path *search, const struct notes *notes,
		    struct converter **result, struct pebt_error *err)
{
	struct converter *converter = calloc(1, sizeof(*converter));
	int ret;

	if (!converter) {
		input_close(input);
		return error_no_memory(err);
	}
	*converter = (struct converter){ .job.run = convert,
					 .workers = workers_create(1),
					 .input = *input,
					 .threads = threads,
					 .keeping = keeping,
					 .search = search,
					 .notes = notes };
	*input = (struct input){ 0 };
	/*
	 * The import needs its own thread: run inline, it would fill the pipe and block
	 * for ever.
	 */
	if (!converter->workers || !workers_start_thread(converter->workers))
		ret = error_set(err, PEBT_ENOMEM, "cannot start a thread");
	else
		ret = connect_pipe(converter, input, err);
	if (ret < 0) {
		converter_free(converter);
		return ret;
	}
	workers_submit(converter->workers, &converter->job);
	*result = converter;
	return 0;
}

int converter_finish(struct converter *converter, struct pebt_error *err)
{
	int ret;

	workers_collect(converter->workers, true);
	ret = converter->result < 0 ? error_copy(err, &converter->error) : 0;
	converter_free(converter);
	return ret;
}
