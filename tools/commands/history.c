/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "cli/comparing.h"
#include "cli/heap.h"
#include "cli/histories.h"
#include "commands/commands.h"
#include "export/dashboards.h"
#include "render/views/history_table.h"

enum {
	FORMAT_BENCHER = FORMAT_MARKDOWN + 1,
	FORMAT_BENCHER_V0,
	FORMAT_GITHUB_ACTION,
};

static const struct option_spec format_option = {
	.name = "format",
	CHOICES([FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json",
		[FORMAT_MARKDOWN] = "markdown", [FORMAT_BENCHER] = "bencher",
		[FORMAT_BENCHER_V0] = "bencher-v0",
		[FORMAT_GITHUB_ACTION] = "github-action-benchmark"),
	.help = "the last three are for dashboards, and have the newest trace only (default text)",
};

static const struct option_spec all_option = {
	.name = "all",
	.help = "also show the commits at which a benchmark passed",
};

static bool is_for_dashboard(const struct options *options)
{
	return option_number(options, &format_option) >= FORMAT_BENCHER;
}

static void show(const struct options *options, const struct history *history)
{
	uint64_t format = option_number(options, &format_option);
	struct document document;

	if (format == FORMAT_GITHUB_ACTION) {
		put_for_github_action(&results()->bytes, history);
	} else if (is_for_dashboard(options)) {
		put_for_bencher(&results()->bytes, history, format == FORMAT_BENCHER);
	} else {
		document = document_from(options, (enum output_format)format);
		document.top = 0;
		history_table_show(&document, history, option_given(options, &all_option));
	}
}

static int run(const struct options *options)
{
	struct history history = { 0 };
	struct path_list paths;
	int status = path_list_make(&paths, options);
	const struct history_request request = { .options = options,
						 .paths = paths.names.items,
						 .path_count = paths.names.count,
						 .is_for_dashboard = is_for_dashboard(options) };

	heap_give_back_promptly();
	if (option_number(options, &format_option) == FORMAT_TEXT)
		results_begin_screen(!option_given(options, &full_names_option));
	if (status == STATUS_SUCCESS)
		status = make_history(&request, &history);
	if (status_is_usable(status))
		show(options, &history);
	history_free(&history);
	path_list_free(&paths);
	return status;
}

const struct command history_command = {
	.name = "history",
	.operands = "[TRACE...]",
	.summary = "Follow each benchmark over the commits, and name those at which it stepped",
	.example = "pebt history old.pebt new.pebt --threshold 1",
	.options = OPTION_LIST(&threshold_option, &benchmark_thresholds_option, &metric_option,
			       &rename_option, &format_option, &all_option, &full_names_option),
	.shared_options = reading_options,
	.run = run,
};
