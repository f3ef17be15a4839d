/* SPDX-License-Identifier: MIT */

#include "render/text/prose.h"

void put_heading(const struct document *document, const char *text)
{
	put_format(document_bytes(document),
		   document->format == FORMAT_MARKDOWN ? "\n#### %s\n" : "\n%s\n", text);
}

struct buffer *begin_paragraph(const struct document *document)
{
	put_plain(document_bytes(document), document->format == FORMAT_MARKDOWN ? "\n" : "");
	return document_bytes(document);
}

void end_paragraph(const struct document *document)
{
	put_plain(document_bytes(document), "\n");
}

void put_name(const struct document *document, const char *text)
{
	(document->format == FORMAT_MARKDOWN ? put_markdown_code
					     : put_shown)(document_bytes(document), text);
}

void put_list(const struct document *document, const char *const *items, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		put_plain(document_bytes(document), "- ");
		(document->format == FORMAT_MARKDOWN ? put_markdown_text : put_shown)(
			document_bytes(document), items[i]);
		put_plain(document_bytes(document), "\n");
	}
}
