/* SPDX-License-Identifier: MIT */
#include "render/page/viewer.h"

#include "base/words.h"
#include "render/page/data/parts.h"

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
	const char *comma = "";

	put_plain(out, "<script type=\"importmap\">{\"imports\":{");
	for (size_t i = 0; i < COUNT_OF(assets); i++) {
		if (!has_suffix(&assets[i], ".js"))
			continue;
		put_format(out, "%s\n\"viewer/%s\":\"data:text/javascript;base64,", comma,
			   assets[i].path);
		put_base64(out, assets[i].text, strlen(assets[i].text));
		put_plain(out, "\"");
		comma = ",";
	}
	put_plain(out, "\n}}</script>\n");
}

void viewer_put(struct buffer *out)
{
	put_assets(out, ".html");
	put_plain(out, "<style>\n");
	put_assets(out, ".css");
	put_plain(out, "</style>\n");
	put_modules(out);
}

void viewer_put_start(struct buffer *out)
{
	put_plain(out, "<script type=\"module\">import \"viewer/main.js\";</script>\n");
}
