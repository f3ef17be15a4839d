/* SPDX-License-Identifier: MIT */
/* What `pebt summary` prints. */
#ifndef RENDER_VIEWS_SUMMARY_VIEW_H
#define RENDER_VIEWS_SUMMARY_VIEW_H

#include "analysis/findings/findings.h"
#include "render/views/view.h"
#include "table/document.h"

/* `inputs` are shell words, each after a space, that complete the findings' commands. */
int summary_show(const struct document *document, const struct findings *findings,
		 const char *inputs, struct pebt_error *err);

#endif
