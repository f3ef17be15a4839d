/* SPDX-License-Identifier: MIT */
#include "analysis/findings/candidates.h"

#include "base/text.h"
#include "symbols/names/function_names.h"

/* A longer name is harder to read or type than an address. */
enum {
	LONGEST_OPERAND = 60
};

static const char *take_text(struct arena *texts, struct buffer *text)
{
	const char *copy = text->failed ? NULL : arena_copy(texts, text->data, text->size);

	buffer_clear(text);
	return copy;
}

bool propose(struct findings *findings, struct summary_finding finding)
{
	if (!finding.origin.line.file && finding.where.dso)
		finding.origin =
			symbolize_origin(query_symbolizer(findings->query), &finding.where);
	finding.evidence = take_text(&findings->texts, &findings->evidence);
	finding.command = take_text(&findings->texts, &findings->command);
	return finding.evidence && finding.command &&
	       (finding.share < LEAST_SHARE || array_append(&findings->candidates, finding));
}

void put_function_operand(struct findings *findings, const struct symbolized *where)
{
	const char *name = symbolizer_name(query_symbolizer(findings->query), where->symbol);

	if (name && strlen(name) <= LONGEST_OPERAND && *name != '-')
		put_shell_word(&findings->command, name);
	else
		put_hex(&findings->command, where->address);
}
