/* SPDX-License-Identifier: MIT */
#include "cli/writing.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "query/reused_code.h"

const struct option_spec output_option = {
	.name = "output",
	.letter = 'o',
	.value = "FILE",
	.help = "the trace to write (default " DEFAULT_TRACE "; - is standard output)",
};

const struct option_spec new_trace_option = {
	.name = "output",
	.letter = 'o',
	.value = "FILE",
	.help = "the trace to write (- is standard output)",
};

const struct option_spec level_option = {
	.name = "level",
	.value = "N",
	.help = "compression level, 1 to 22 on zstd's scale",
	.least = 1,
	.most = 22,
};

const struct option_spec embed_option = {
	.name = "embed",
	CHOICES([EMBED_NONE] = "none", [EMBED_SYMBOLS] = "symbols", [EMBED_CODE] = "code"),
	.help = "how much of the sampled functions the trace carries (default code)",
};

const struct option_spec label_option = {
	.name = "label",
	.value = "KEY=VALUE",
	.help = "store this in the trace; repeatable",
};

const struct option_spec no_commit_option = {
	.name = "no-commit",
	.help = "do not store the commit of the git checkout",
};

const char *labels_problem(const struct options *options)
{
	array_each (label, &option_value(options, &label_option)->all)
		if (**label == '=' || !strchr(*label, '='))
			return "--label takes KEY=VALUE, such as compiler=gcc-14";
	return NULL;
}

const char *output_path_from(const struct options *options)
{
	if (option_given(options, &new_trace_option))
		return option_text(options, &new_trace_option);
	return option_given(options, &output_option) ? option_text(options, &output_option)
						     : DEFAULT_TRACE;
}

struct pebt_writer_options writer_options_from(const struct options *options)
{
	return (struct pebt_writer_options){
		.size = sizeof(struct pebt_writer_options),
		.threads = (uint32_t)option_number(options, &threads_option),
		.level = (int32_t)option_number(options, &level_option)
	};
}

struct embed_options embed_options_from(const struct options *options)
{
	const struct option_value *level = option_value(options, &embed_option);

	return (struct embed_options){ .level = level->given ? (enum embed_level)level->number
							     : EMBED_CODE,
				       .search = search_path_from(options),
				       .notes = &console_notes };
}

/* perf's directories are read through the file `data` in them. `room` has PATH_MAX bytes. */
static const char *file_of_input(const char *path, char *room)
{
	snprintf(room, PATH_MAX, "%s/data", path);
	return access(room, F_OK) == 0 ? room : path;
}

static bool find_file(const char *path, int dash, struct stat *status)
{
	return (strcmp(path, "-") == 0 ? fstat(dash, status) : stat(path, status)) == 0;
}

static bool is_input(const struct stat *output, const char *path)
{
	char inside[PATH_MAX];
	struct stat input;

	return find_file(file_of_input(path, inside), STDIN_FILENO, &input) &&
	       input.st_dev == output->st_dev && input.st_ino == output->st_ino;
}

static bool is_binary_in(const char *folder, const char *path)
{
	struct elf_file file;

	if (!path_is_folder(folder) || !local_file_is_under(path, folder) ||
	    elf_file_open(&file, path, NULL) < 0)
		return false;
	elf_file_close(&file);
	return true;
}

int check_output(const char *path, char *const *inputs, size_t input_count,
		 const struct search_path *search, struct pebt_error *err)
{
	struct stat output;
	bool exists = find_file(path, STDOUT_FILENO, &output) && S_ISREG(output.st_mode);
	bool is_read = false;

	for (size_t i = 0; exists && i < input_count; i++)
		is_read |= is_input(&output, inputs[i]);
	for (size_t i = 0; exists && i < search->binary_count; i++)
		is_read |= is_input(&output, search->binaries[i]) ||
			   is_binary_in(search->binaries[i], path);
	return is_read ? error_set(err, PEBT_EINVAL, "%s: the output would replace the input", path)
		       : 0;
}

int check_writing(const struct options *options, char *const *inputs, size_t input_count,
		  struct pebt_error *err)
{
	struct search_path search = search_path_from(options);
	const char *path = output_path_from(options);
	int ret = check_output(path, inputs, input_count, &search, err);

	if (strcmp(path, "-") == 0 && results()->is_terminal)
		return error_set(err, PEBT_EINVAL,
				 "standard output is a terminal, and a trace is not text");
	return ret < 0 ? ret : search_path_check(&search, err);
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(S_IRWXG | S_IRWXO);

	umask(mask);
	return (mode_t)~mask;
}

int open_derived(struct output *output, const char *path, const struct options *options,
		 char *const *inputs, size_t input_count, struct pebt_error *err)
{
	mode_t mode = mode_of_new_files();
	char inside[PATH_MAX];
	int ret = output_open(output, path, err);

	if (ret < 0)
		return ret;
	for (size_t i = 0; i < input_count; i++)
		mode &= output_mode_allowed_by(output, file_of_input(inputs[i], inside));
	array_each (value, &options->values)
		for (size_t i = 0; value->spec->names_inputs && i < value->all.count; i++)
			/* A folder of binaries allows nothing, since any file in it may be used. */
			mode &= output_mode_allowed_by(
				output, value->spec == &binary_option
						? value->all.items[i]
						: file_of_input(value->all.items[i], inside));
	output_share(output, mode);
	return 0;
}

void note_written(const struct pebt_writer *writer, const char *path, struct embed_totals embedded)
{
	struct buffer text = { 0 };

	put_plain(&text, "wrote ");
	if (writer_amount(writer).instructions && !writer_amount(writer).samples)
		put_plain(&text, "the counts of ");
	put_amount(&text, writer_amount(writer));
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

static int fill_trace(struct pebt_writer *writer, const struct embed_options *options,
		      const struct trace_filler *filler, struct embed_totals *embedded,
		      struct pebt_error *err)
{
	struct embedder *embedder = embedder_create(writer, options);
	int ret = embedder ? filler->fill(filler->context, writer, embedder, err)
			   : error_no_memory(err);

	if (ret == 0)
		ret = embedder_finish(embedder, embedded, err);
	if (ret == 0 && filler->revise)
		ret = filler->revise(filler->context, writer, embedder, err);
	if (ret == 0 && embedder_has_private(embedder))
		output_make_private(writer_output(writer));
	embedder_destroy(embedder);
	return ret < 0 ? ret : pebt_writer_finish(writer, err);
}

int write_trace(const struct options *options, const struct embed_options *embed_options,
		const struct trace_filler *filler, struct pebt_error *err)
{
	struct pebt_writer_options writer_options = writer_options_from(options);
	struct pebt_writer *writer = NULL;
	struct embed_totals embedded = { 0 };
	struct output output;
	int ret = open_derived(&output, output_path_from(options), options, filler->inputs,
			       filler->input_count, err);

	/* The shell made this file, with permissions that ignore what goes into it. */
	if (ret == 0 && !output.destination)
		output_make_private(&output);
	if (ret == 0)
		ret = writer_adopt(&output, &writer_options, &writer, err);
	if (ret == 0)
		ret = fill_trace(writer, embed_options, filler, &embedded, err);
	if (ret == 0)
		reused_code_separate(output_path_from(options), &writer_options, embed_options,
				     &writer, &embedded);
	if (ret == 0)
		note_written(writer, output_path_from(options), embedded);
	pebt_writer_close(writer);
	return ret;
}
