/* SPDX-License-Identifier: MIT */
#include <sys/stat.h>

#include "cli/answering.h"
#include "cli/comparing.h"
#include "cli/heap.h"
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

static bool is_same_commit(const struct pebt_recording *a, const struct pebt_recording *b)
{
	return a->commit && b->commit ? strcmp(a->commit, b->commit) == 0 : a->commit == b->commit;
}

/* The recordings of a merged trace are runs of one build, as they are to `diff`. */
static int add_recordings(struct history *history, const char *path, const struct catalog *catalog)
{
	if (!catalog->recordings.count)
		return fail("%s: it has no recording", path);
	for (uint32_t number = 1; number < catalog->recordings.count; number++)
		if (!is_same_commit(catalog_recording(catalog, 0),
				    catalog_recording(catalog, number)))
			return fail("%s: it has recordings of several commits; `pebt filter "
				    "--recording` parts them",
				    path);
	return history_add_trace(history, path, catalog_recording(catalog, 0)) ? STATUS_SUCCESS
									       : fail_for_memory();
}

static int add_trace(const struct options *options, struct history *history, const char *path)
{
	struct pebt_query *query = NULL;
	struct pebt_error err;
	struct stat file;
	int status;

	if (strcmp(path, "-") == 0 || (stat(path, &file) == 0 && S_ISFIFO(file.st_mode)))
		return fail("%s: history reads each trace several times, so it cannot be a pipe",
			    path);
	status = open_query_of(options, &path, 1, NULL, &query);
	if (status == STATUS_SUCCESS)
		status = pebt_query_run(query, &err) < 0
				 ? fail_with(&err)
				 : add_recordings(history, path, query_catalog(query));
	return close_query(query, status);
}

/* A comparison minds a failure only if the other side had none. */
static bool has_failed_run(const struct comparison *comparison)
{
	array_each (run, &comparison->runs)
		if (run->recording->ending_code)
			return true;
	return false;
}

static int add_points(const struct options *options, struct history *history, size_t trace,
		      size_t base, const struct comparison *comparison)
{
	const char *path = history->traces.items[trace].path;

	if (!comparison->has_blames)
		return fail("%s: it has no exact counts of that metric; `pebt bench` records them",
			    path);
	if (is_for_dashboard(options) && (comparison->doubt || has_failed_run(comparison)))
		return fail("%s: its values would mislead: %s", path,
			    comparison->doubt ? comparison->doubt : "its command failed");
	if (comparison->doubt)
		note(&console_notes, "%s", comparison->doubt);
	return history_add_points(history, trace, base, comparison) ? STATUS_SUCCESS
								    : fail_for_memory();
}

/*
 * Compares a trace with `*base`, and makes it the next base unless it was cut short. If that base
 * is of no use, it adds nothing, and sets `is_refused`.
 */
static int compare(const struct options *options, struct history *history, size_t trace,
		   size_t *base, bool *is_refused)
{
	const char *const paths[SIDE_COUNT] = { history->traces.items[*base].path,
						history->traces.items[trace].path };
	struct comparison comparison = { 0 };
	struct pebt_error err;
	int status = open_comparison_of(options, paths, &comparison), ret = 0;

	if (status == STATUS_SUCCESS)
		ret = comparison_make(&comparison, &err);
	*is_refused =
		*base != trace && (ret == -PEBT_EINVAL || (ret == 0 && comparison.is_short[BASE]));
	if (*is_refused)
		note(&console_notes, "the history starts afresh at %s: %s", paths[NEW],
		     ret < 0 ? err.text : "the run before it was cut short");
	else if (ret < 0)
		status = fail_with(&err);
	else if (status == STATUS_SUCCESS)
		status = add_points(options, history, trace, *base, &comparison);
	if (*is_refused || !comparison.is_short[NEW])
		*base = trace;
	return close_comparison(&comparison, status);
}

static bool can_go_on(int status)
{
	return status == STATUS_SUCCESS || status == STATUS_DAMAGED;
}

/* Damage is kept as the status, unless something worse follows. */
static int after(int status, int next)
{
	return next == STATUS_SUCCESS ? status : next;
}

static int make_history(const struct options *options, struct history *history)
{
	struct path_list paths;
	int status = path_list_make(&paths, options);
	size_t base;

	for (size_t i = 0; can_go_on(status) && i < paths.names.count; i++)
		status = after(status, add_trace(options, history, paths.names.items[i]));
	path_list_free(&paths);
	if (can_go_on(status) && !history_order(history, &console_notes))
		return fail_for_memory();
	base = is_for_dashboard(options) ? history->traces.count - 1 : 0;
	for (size_t i = base; can_go_on(status) && i < history->traces.count; i++) {
		bool is_refused;

		status = after(status, compare(options, history, i, &base, &is_refused));
		if (is_refused)
			status = after(status, compare(options, history, i, &base, &is_refused));
	}
	return can_go_on(status) && !history->series.count ? fail("there is nothing to show")
							   : status;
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
	int status;

	heap_give_back_promptly();
	if (option_number(options, &format_option) == FORMAT_TEXT)
		results_begin_screen(!option_given(options, &full_names_option));
	status = make_history(options, &history);
	if (can_go_on(status))
		show(options, &history);
	history_free(&history);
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
