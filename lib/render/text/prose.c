/* SPDX-License-Identifier: MIT */

#include "render/text/prose.h"

void put_heading(const struct document *document, const char *text)
{
	put_format(document_bytes(document),
		   document->format == FORMAT_HTML       ? "<h3>%s</h3>\n"
		   : document->format == FORMAT_MARKDOWN ? "\n#### %s\n"
							 : "\n%s\n",
		   text);
}

struct buffer *begin_paragraph(const struct document *document)
{
	put_plain(document_bytes(document), document->format == FORMAT_HTML       ? "<p>"
					    : document->format == FORMAT_MARKDOWN ? "\n"
										  : "");
	return document_bytes(document);
}

void end_paragraph(const struct document *document)
{
	put_plain(document_bytes(document), document->format == FORMAT_HTML ? "</p>\n" : "\n");
}

void put_name(const struct document *document, const char *text)
{
	(document->format == FORMAT_HTML       ? put_html
	 : document->format == FORMAT_MARKDOWN ? put_markdown_code
					       : put_shown)(document_bytes(document), text);
}

void put_list(const struct document *document, const char *const *items, size_t count)
{
	put_plain(document_bytes(document), document->format == FORMAT_HTML ? "<ul>\n" : "");
	for (size_t i = 0; i < count; i++) {
		put_plain(document_bytes(document),
			  document->format == FORMAT_HTML ? "<li>" : "- ");
		(document->format == FORMAT_MARKDOWN ? put_markdown_text
		 : document->format == FORMAT_HTML   ? put_html
						   : put_shown)(document_bytes(document), items[i]);
		put_plain(document_bytes(document), "\n");
	}
	put_plain(document_bytes(document), document->format == FORMAT_HTML ? "</ul>\n" : "");
}

void escape_as_html(struct buffer *out, size_t start)
{
	struct buffer text = { 0 };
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
