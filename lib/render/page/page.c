/* SPDX-License-Identifier: MIT */

#include "render/page/page.h"

#include "render/page/viewer.h"
#include "render/views/diff_json.h"
#include "render/views/view.h"

static void put_comparison(struct buffer *out, const struct page_request *request)
{
	struct parts parts = { .page = out, .folder = "page" };
	struct document document;

	json_bool(part_begin(&parts), "isDamaged", request->comparison_is_damaged);
	document = part_document(&parts, "diff", 0);
	diff_json_show(&document, request->comparison);
	part_end(&parts, "comparison");
}

int page_show(struct buffer *out, const struct page_request *request, size_t *sources,
	      struct pebt_error *err)
{
	int ret;

	*sources = 0;
	viewer_put(out);
	ret = profile_put(&(struct parts){ .page = out, .folder = "new" }, request->query,
			  request->options, sources, err);
	if (ret != 0)
		return ret;
	if (request->comparison)
		put_comparison(out, request);
	/* If the base has nothing to show, the comparison says so. */
	if (request->base)
		ret = profile_put(&(struct parts){ .page = out, .folder = "base" }, request->base,
				  request->options, sources, err);
	viewer_put_start(out);
	return ret < 0 ? ret : 0;
}
