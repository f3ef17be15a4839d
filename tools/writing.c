/* SPDX-License-Identifier: MIT */
#include "writing.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "console.h"

const char *output_path_from(const struct options *options)
{
	return options->values[OPTION_OUTPUT].given ? options->values[OPTION_OUTPUT].text
						    : DEFAULT_TRACE;
}

struct pebt_writer_options writer_options_from(const struct options *options)
{
	return (struct pebt_writer_options){
		.size = sizeof(struct pebt_writer_options),
		.threads = (uint32_t)options->values[OPTION_THREADS].number,
		.level = (int32_t)options->values[OPTION_LEVEL].number
	};
}

int check_output_path(const char *path, int input_fd, struct pebt_error *err)
{
	bool is_stdout = strcmp(path, "-") == 0;
	struct stat output, input;

	if (is_stdout && results_go_to_terminal())
		return error_set(err, PEBT_EINVAL,
				 "standard output is a terminal, and a trace is not text");
	if ((is_stdout ? fstat(STDOUT_FILENO, &output) : stat(path, &output)) == 0 &&
	    S_ISREG(output.st_mode) && fstat(input_fd, &input) == 0 &&
	    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
		return error_set(err, PEBT_EINVAL, "%s: the output would replace the input", path);
	return 0;
}

void note_written(const struct pebt_writer *writer, const char *path)
{
	struct buffer text = { 0 };

	put_plain(&text, "wrote ");
	put_grouped(&text, writer_sample_count(writer));
	put_plain(&text, writer_sample_count(writer) == 1 ? " sample in " : " samples in ");
	put_grouped(&text, writer_bytes_written(writer));
	buffer_put_string(&text, " bytes");
	if (!text.failed)
		note(&console_notes, "%s to %s", (const char *)text.data,
		     strcmp(path, "-") ? path : "standard output");
	buffer_free(&text);
}
