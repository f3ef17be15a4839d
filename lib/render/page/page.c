/* SPDX-License-Identifier: MIT */

#include "render/page/page.h"

#include <limits.h>
#include <stdio.h>

#include "base/words.h"
#include "render/views/diff_json.h"
#include "render/views/history_table.h"
#include "render/views/view.h"

struct asset {
	const char *path; /* from viewer/ */
	const char *text;
};

/* embed.sh generates these. */
static const struct asset assets[] = {
#include "lib/render/page/assets.inc"
};

static bool has_suffix(const struct asset *asset, const char *suffix)
{
	struct word path = word_of(asset->path);

	return word_take_suffix(&path, suffix);
}

static void put_assets(struct buffer *out, const char *suffix)
{
	for (size_t i = 0; i < COUNT_OF(assets); i++)
		if (has_suffix(&assets[i], suffix))
			put_plain(out, assets[i].text);
}

/* With an import map the modules run as they were written, and need no bundler. */
static void put_modules(struct buffer *out)
{
	struct json json = { .out = out };
	char name[PATH_MAX];

	put_plain(out, "<script type=\"importmap\">");
	json_open(&json, NULL, '{');
	json_open(&json, "imports", '{');
	for (size_t i = 0; i < COUNT_OF(assets); i++) {
		if (!has_suffix(&assets[i], ".js"))
			continue;
		snprintf(name, sizeof(name), "viewer/%s", assets[i].path);
		json_break_line(&json);
		json_key(&json, name);
		put_plain(out, "\"data:text/javascript;base64,");
		put_base64(out, assets[i].text, strlen(assets[i].text));
		put_plain(out, "\"");
	}
	json_end_line(&json);
	json_close(&json, '}');
	json_close(&json, '}');
	put_plain(out, "</script>\n");
}

static void put_viewer(struct buffer *out)
{
	put_assets(out, ".html");
	put_plain(out, "<style>\n");
	put_assets(out, ".css");
	put_plain(out, "</style>\n");
	put_modules(out);
}

/* The profiles join the queries of a comparison, so that both are fed by the same two passes. */
static int read_inputs(const struct page_request *request, struct profile *profiles[SIDE_COUNT],
		       struct key_table *shapes, struct pebt_error *err)
{
	struct compared_side compared = { .comparison = request->comparison,
					  .side = NEW,
					  .shapes = shapes };
	int ret = profile_open(request->query, compared, &profiles[NEW], err);

	compared.side = BASE;
	if (ret == 0 && request->comparison)
		ret = profile_open(request->comparison->queries[BASE], compared, &profiles[BASE],
				   err);
	if (ret == 0)
		ret = request->comparison ? comparison_make(request->comparison, err)
					  : pebt_query_run(request->query, err);
	return ret < 0 ? ret : 0;
}

static void put_comparison(struct parts *parts, const struct comparison *comparison)
{
	struct json *json = part_begin(parts);
	struct document document;

	json_bool(json, "isDamaged", comparison_is_damaged(comparison));
	json_bool(json, "isSuite", comparison->is_suite);
	document = part_document(parts, "diff", 0);
	diff_json_show(&document, comparison);
	part_end(parts, "comparison");
}

static void put_history(struct parts *parts, const struct history *history)
{
	struct json *json = part_begin(parts);
	struct document document;

	json_real(json, "threshold", history->threshold);
	json_open(json, "traces", '[');
	array_each (trace, &history->traces)
		json_string(json, NULL, trace->path);
	json_close(json, ']');
	document = part_document(parts, "points", 0);
	history_table_show(&document, history, true);
	part_end(parts, "history");
}

static int put_parts(struct parts *parts, const struct page_request *request,
		     struct page_sources *sources, struct pebt_error *err)
{
	struct profile *profiles[SIDE_COUNT] = { 0 };
	struct key_table shapes = { 0 };
	int ret = read_inputs(request, profiles, &shapes, err);

	parts->folder = "new";
	if (ret == 0)
		ret = profile_put(profiles[NEW], parts, request->options, sources, err);
	profile_close(profiles[NEW]);
	if (ret == 0 && request->comparison) {
		parts->folder = "page";
		put_comparison(parts, request->comparison);
		parts->folder = "base";
		ret = profile_put(profiles[BASE], parts, request->options, sources, err);
		/* If the base has nothing to show, the comparison says so. */
		ret = ret == NOTHING_TO_SHOW ? 0 : ret;
	}
	profile_close(profiles[BASE]);
	key_table_free(&shapes);
	parts->folder = "page";
	if (ret == 0 && request->history)
		put_history(parts, request->history);
	return ret;
}

int page_show(struct buffer *out, const struct page_request *request, size_t *sources,
	      struct pebt_error *err)
{
	struct parts parts = { .page = out,
			       .workers = workers_create(
				       thread_count(query_threads(request->query)) - 1) };
	struct page_sources quoting = { 0 };
	int ret;

	if (!parts.workers)
		return error_no_memory(err);
	put_viewer(out);
	ret = put_parts(&parts, request, &quoting, err);
	*sources = quoting.quoted;
	page_sources_free(&quoting);
	parts_flush(&parts);
	workers_destroy(parts.workers);
	/* The viewer starts last, so a page that was cut short never does. */
	put_plain(out, "<script type=\"module\">import \"viewer/main.js\";</script>\n");
	return ret;
}
