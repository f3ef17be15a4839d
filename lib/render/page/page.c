/* SPDX-License-Identifier: MIT */

#include "render/page/page.h"

#include "render/page/viewer.h"
#include "render/views/diff_json.h"
#include "render/views/view.h"

/* The profiles join the queries of a comparison, so that both are fed by the same two passes. */
static int read_inputs(const struct page_request *request, struct profile *profiles[SIDE_COUNT],
		       struct pebt_error *err)
{
	int ret = profile_open(request->query, &profiles[NEW], err);

	if (ret == 0 && request->comparison)
		ret = profile_open(request->comparison->queries[BASE], &profiles[BASE], err);
	if (ret == 0)
		ret = request->comparison ? comparison_make(request->comparison, err)
					  : pebt_query_run(request->query, err);
	return ret < 0 ? ret : 0;
}

static void put_comparison(struct parts *parts, const struct comparison *comparison)
{
	struct document document;

	json_bool(part_begin(parts), "isDamaged", comparison_is_damaged(comparison));
	document = part_document(parts, "diff", 0);
	diff_json_show(&document, comparison);
	part_end(parts, "comparison");
}

static int put_parts(struct parts *parts, const struct page_request *request,
		     struct page_sources *sources, struct pebt_error *err)
{
	struct profile *profiles[SIDE_COUNT] = { 0 };
	int ret = read_inputs(request, profiles, err);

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
	viewer_put(out);
	ret = put_parts(&parts, request, &quoting, err);
	*sources = quoting.quoted;
	page_sources_free(&quoting);
	parts_flush(&parts);
	workers_destroy(parts.workers);
	viewer_put_start(out);
	return ret;
}
