/* SPDX-License-Identifier: MIT */
#include "prose.h"

#include "console.h"

void put_heading(enum output_format format, const char *text)
{
	put_format(results(),
		   format == FORMAT_HTML       ? "<h3>%s</h3>\n"
		   : format == FORMAT_MARKDOWN ? "\n#### %s\n"
					       : "\n%s\n",
		   text);
}

struct buffer *begin_paragraph(enum output_format format)
{
	put_plain(results(), format == FORMAT_HTML ? "<p>" : format == FORMAT_MARKDOWN ? "\n" : "");
	return results();
}

void end_paragraph(enum output_format format)
{
	put_plain(results(), format == FORMAT_HTML ? "</p>\n" : "\n");
}

void put_name(enum output_format format, const char *text)
{
	(format == FORMAT_HTML       ? put_html
	 : format == FORMAT_MARKDOWN ? put_markdown_code
				     : put_shown)(results(), text);
}

void put_list(enum output_format format, const char *const *items, size_t count)
{
	put_plain(results(), format == FORMAT_HTML ? "<ul>\n" : "");
	for (size_t i = 0; i < count; i++) {
		put_plain(results(), format == FORMAT_HTML ? "<li>" : "- ");
		(format == FORMAT_MARKDOWN ? put_markdown_text
		 : format == FORMAT_HTML   ? put_html
					   : put_shown)(results(), items[i]);
		put_plain(results(), "\n");
	}
	put_plain(results(), format == FORMAT_HTML ? "</ul>\n" : "");
}

void escape_results_as_html(size_t start)
{
	struct buffer *out = results(), text = { 0 };
	char *rest;

	buffer_put(&text, out->data + start, out->size - start);
	buffer_put_string(&text, "");
	out->size = start;
	out->failed |= text.failed;
	for (rest = text.failed ? NULL : (char *)text.data; rest;) {
		put_html(out, strsep(&rest, "\n"));
		put_plain(out, rest ? "\n" : "");
	}
	buffer_free(&text);
}
