/* SPDX-License-Identifier: MIT */

#include "render/page/page.h"

#include "render/page/viewer.h"
#include "render/views/diff_json.h"
#include "render/views/view.h"

static void put_comparison(struct parts *parts, const struct page_request *request)
{
	struct document document;

	json_bool(part_begin(parts), "isDamaged", request->comparison_is_damaged);
	document = part_document(parts, "diff", 0);
	diff_json_show(&document, request->comparison);
	part_end(parts, "comparison");
}

static int put_parts(struct parts *parts, const struct page_request *request,
		     struct page_sources *sources, struct pebt_error *err)
{
	int ret;

	parts->folder = "new";
	ret = profile_put(parts, request->query, request->options, sources, err);
	if (ret != 0 || !request->comparison)
		return ret;
	parts->folder = "page";
	put_comparison(parts, request);
	if (!request->base)
		return 0;
	parts->folder = "base";
	ret = profile_put(parts, request->base, request->options, sources, err);
	/* If the base has nothing to show, the comparison says so. */
	return ret == NOTHING_TO_SHOW ? 0 : ret;
}

int page_show(struct buffer *out, const struct page_request *request, size_t *sources,
	      struct pebt_error *err)
{
	struct parts parts = { .page = out,
			       .workers = workers_create(
				       thread_count(request->query->inputs.settings.threads) - 1) };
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
