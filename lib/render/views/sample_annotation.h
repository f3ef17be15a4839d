/* SPDX-License-Identifier: MIT */
/* Disassembled functions with their samples: `blocks --annotate` on a trace without branches. */
#ifndef RENDER_VIEWS_SAMPLE_ANNOTATION_H
#define RENDER_VIEWS_SAMPLE_ANNOTATION_H

#include "analysis/samples/sampled_code.h"
#include "render/text/document.h"

/* False when memory runs out. */
bool sample_annotation_show(const struct document *document, struct pebt_query *query,
			    const sampled_functions *functions);

#endif
