/* SPDX-License-Identifier: MIT */
/*
 * A function's label depends on the others that are shown, and some of those come later. So text is
 * written again if a label changed while it was being written:
 *
 *	for (struct draft draft = draft_of(document, labels); draft_next(&draft);)
 *		print(document);
 *
 * The loop must run to its end. Output for programs has whole names, and is written once.
 */
#ifndef TABLE_DRAFT_H
#define TABLE_DRAFT_H

#include "symbols/names/function_labels.h"
#include "table/document.h"

struct draft {
	const struct document *document;
	const struct function_labels *labels;
	size_t start, revisions;
	bool has_begun;
};

static inline struct draft draft_of(const struct document *document,
				    const struct function_labels *labels)
{
	return (struct draft){ .document = document, .labels = labels };
}

bool draft_next(struct draft *draft);

#endif
