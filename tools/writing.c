/* SPDX-License-Identifier: MIT */
#include "writing.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "finding.h"

const char *output_path_from(const struct options *options)
{
	const struct option_value *path =
		&options->values[options->values[OPTION_NEW_TRACE].given ? OPTION_NEW_TRACE
									 : OPTION_OUTPUT];

	return path->given ? path->text : DEFAULT_TRACE;
}

struct pebt_writer_options writer_options_from(const struct options *options)
{
	return (struct pebt_writer_options){
		.size = sizeof(struct pebt_writer_options),
		.threads = (uint32_t)options->values[OPTION_THREADS].number,
		.level = (int32_t)options->values[OPTION_LEVEL].number
	};
}

struct embed_options embed_options_from(const struct options *options)
{
	const struct option_value *level = &options->values[OPTION_EMBED];

	return (struct embed_options){ level->given ? (enum embed_level)level->number : EMBED_CODE,
				       search_path_from(options), &console_notes };
}

static bool find_file(const char *path, int dash, struct stat *status)
{
	return (strcmp(path, "-") == 0 ? fstat(dash, status) : stat(path, status)) == 0;
}

/* perf's directories are read through the file `data` in them. */
static bool is_input(const struct stat *output, const char *path)
{
	char inside[PATH_MAX];
	struct stat input;

	snprintf(inside, sizeof(inside), "%s/data", path);
	return find_file(path, STDIN_FILENO, &input) &&
	       (!S_ISDIR(input.st_mode) || stat(inside, &input) == 0) &&
	       input.st_dev == output->st_dev && input.st_ino == output->st_ino;
}

int check_output(const char *path, char *const *inputs, size_t input_count,
		 const struct search_path *search, struct pebt_error *err)
{
	struct stat output;
	bool exists = find_file(path, STDOUT_FILENO, &output) && S_ISREG(output.st_mode);

	for (size_t i = 0; exists && i < input_count + search->binary_count; i++)
		if (is_input(&output,
			     i < input_count ? inputs[i] : search->binaries[i - input_count]))
			return error_set(err, PEBT_EINVAL, "%s: the output would replace the input",
					 path);
	return 0;
}

int check_writing(const struct options *options, char *const *inputs, size_t input_count,
		  struct pebt_error *err)
{
	struct search_path search = search_path_from(options);
	const char *path = output_path_from(options);
	int ret = check_output(path, inputs, input_count, &search, err);

	if (strcmp(path, "-") == 0 && results_go_to_terminal())
		return error_set(err, PEBT_EINVAL,
				 "standard output is a terminal, and a trace is not text");
	return ret < 0 ? ret : search_path_check(&search, err);
}

void note_written(const struct pebt_writer *writer, const char *path, struct embed_totals embedded)
{
	struct buffer text = { 0 };

	put_plain(&text, "wrote ");
	put_count(&text, writer_sample_count(writer), "sample", "samples");
	put_plain(&text, " in ");
	put_count(&text, writer_bytes_written(writer), "byte", "bytes");
	put_format(&text, " to %s", strcmp(path, "-") ? path : "standard output");
	if (embedded.functions) {
		put_format(&text, ", with the %s of ", embed_totals_text(embedded));
		put_count(&text, embedded.functions, "function", "functions");
	}
	buffer_put_string(&text,
			  embedded.code_bytes ? " (--embed symbols leaves out the code)" : "");
	if (!text.failed)
		note(&console_notes, "%s", (const char *)text.data);
	buffer_free(&text);
}

int fill_trace(struct pebt_writer *writer, const struct embed_options *options, trace_filler *fill,
	       void *context, struct embed_totals *embedded, struct pebt_error *err)
{
	struct embedder *embedder = embedder_create(writer, options);
	int ret = embedder ? fill(context, writer, embedder, err) : error_no_memory(err);

	if (ret == 0)
		ret = embedder_finish(embedder, embedded, err);
	embedder_destroy(embedder);
	return ret < 0 ? ret : pebt_writer_finish(writer, err);
}

int write_trace(const struct options *options, const struct embed_options *embed_options,
		trace_filler *fill, void *context, struct pebt_error *err)
{
	struct pebt_writer_options writer_options = writer_options_from(options);
	struct pebt_writer *writer;
	struct embed_totals embedded = { 0 };
	int ret = pebt_writer_open(output_path_from(options), &writer_options, &writer, err);

	if (ret == 0)
		ret = fill_trace(writer, embed_options, fill, context, &embedded, err);
	if (ret == 0)
		note_written(writer, output_path_from(options), embedded);
	pebt_writer_close(writer);
	return ret;
}
