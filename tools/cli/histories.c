/* SPDX-License-Identifier: MIT */
#include "cli/histories.h"

#include <sys/stat.h>

#include "cli/comparing.h"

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

static int add_points(const struct history_request *request, struct history *history, size_t trace,
		      size_t base, const struct comparison *comparison)
{
	const char *path = history->traces.items[trace].path;

	if (!comparison->has_blames)
		return fail("%s: it has no exact counts of that metric; `pebt bench` records them",
			    path);
	if (request->is_for_dashboard && (comparison->doubt || has_failed_run(comparison)))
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
static int compare(const struct history_request *request, struct history *history, size_t trace,
		   size_t *base, bool *is_refused)
{
	const char *const paths[SIDE_COUNT] = { history->traces.items[*base].path,
						history->traces.items[trace].path };
	struct comparison comparison = { 0 };
	struct pebt_error err;
	int status = open_comparison_of(request->options, paths, &comparison), ret = 0;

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
		status = add_points(request, history, trace, *base, &comparison);
	if (*is_refused || !comparison.is_short[NEW])
		*base = trace;
	return close_comparison(&comparison, status);
}

int make_history(const struct history_request *request, struct history *history)
{
	int status = STATUS_SUCCESS;
	size_t base;

	for (size_t i = 0; status_is_usable(status) && i < request->path_count; i++)
		status = status_after(status,
				      add_trace(request->options, history, request->paths[i]));
	if (status_is_usable(status) && !history_order(history, &console_notes))
		return fail_for_memory();
	base = request->is_for_dashboard ? history->traces.count - 1 : 0;
	for (size_t i = base; status_is_usable(status) && i < history->traces.count; i++) {
		bool is_refused;

		status = status_after(status, compare(request, history, i, &base, &is_refused));
		if (is_refused)
			status = status_after(status,
					      compare(request, history, i, &base, &is_refused));
	}
	return status_is_usable(status) && !history->series.count ? fail("there is nothing to show")
								  : status;
}
