/* SPDX-License-Identifier: MIT */
#include "cli/recording.h"
#include "cli/heap.h"

#include <sys/wait.h>

#include "cli/console.h"
#include "query/reused_code.h"

enum {
	SIGNAL_STATUS_BASE = 128, /* as a shell reports a command that a signal killed */
};

const struct option_spec within_option = {
	.name = "within",
	.value = "FUNCTION",
	.help = "in software, record only from its entry to its return; may be repeated, or a glob",
};

const struct option_spec model_sizes_option = {
	.name = "model-sizes",
	.value = "LIST",
	.help = "for --model (default l1=32K,l2=1M,l3=16M,predictor=64K)",
};

int check_recording(const struct options *options, struct model_sizes *sizes)
{
	struct pebt_error err;

	array_each (pattern, &option_value(options, &within_option)->all)
		if (!**pattern)
			return usage_error(options->command,
					   "--within needs the name of a function");
	if (labels_problem(options))
		return usage_error(options->command, "%s", labels_problem(options));
	if (model_sizes_parse(option_text(options, &model_sizes_option), sizes, &err) < 0)
		return usage_error(options->command, "--model-sizes: %s", err.text);
	return STATUS_SUCCESS;
}

static void show_status(const struct recorder_status *status)
{
	struct buffer text = { 0 };

	if (status) {
		put_plain(&text, "[");
		put_amount(&text, status->amount);
		put_plain(&text, ", ");
		put_count(&text, status->bytes, "byte, ", "bytes, ");
		put_grouped(&text, status->lost);
		buffer_put_string(&text, " lost]");
	}
	console_status(text.failed ? NULL : (const char *)text.data);
	buffer_free(&text);
}

/* A shell stops its script or loop only if the command that it waits for dies of SIGINT. */
static void die_of_interrupt(void)
{
	signal(SIGINT, SIG_DFL);
	raise(SIGINT);
}

static void complete(struct recorder *recorder, const struct options *options)
{
	recorder->argv = options->operands;
	recorder->path = output_path_from(options);
	recorder->labels = option_value(options, &label_option)->all.items;
	recorder->label_count = option_value(options, &label_option)->all.count;
	recorder->omits_commit = option_given(options, &no_commit_option);
	recorder->writer_options = writer_options_from(options);
	recorder->embed_options = embed_options_from(options);
	recorder->notes = &console_notes;
	recorder->show_status = show_status;
	recorder->show_written = note_written;
	recorder->sampling.within = option_value(options, &within_option)->all.items;
	recorder->sampling.within_count = option_value(options, &within_option)->all.count;
	recorder->sampling.search = recorder->embed_options.search;
}

int run_recorder(const struct options *options, struct recorder *recorder)
{
	struct pebt_error err;
	int ret = check_writing(options, NULL, 0, &err);

	complete(recorder, options);
	heap_keep_for_reuse();
	if (ret == 0)
		ret = recorder_run(recorder, &err);
	if (ret == 0 && recorder->writer)
		reused_code_separate(recorder->path, &recorder->writer_options,
				     &recorder->embed_options, &recorder->writer,
				     &recorder->embedded);
	if (ret == 0 && recorder->sampling.mode == MODE_COUNT)
		note(&console_notes, "wrote the totals to %s; `pebt info` shows them",
		     recorder->path);
	else if (ret == 0 && recorder->writer)
		note_written(recorder->writer, recorder->path, recorder->embedded);
	pebt_writer_close(recorder->writer);
	if (ret < 0)
		fail_with(&err);
	if (recorder->was_interrupted)
		die_of_interrupt();
	if (ret < 0)
		return STATUS_RECORD_FAILURE;
	if (WIFSIGNALED(recorder->wait_status))
		return SIGNAL_STATUS_BASE + WTERMSIG(recorder->wait_status);
	return WEXITSTATUS(recorder->wait_status);
}
