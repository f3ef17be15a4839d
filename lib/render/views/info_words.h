/* SPDX-License-Identifier: MIT */
/* The words for a recording's facts, in both forms of `pebt info`. */
#ifndef RENDER_VIEWS_INFO_WORDS_H
#define RENDER_VIEWS_INFO_WORDS_H

#include <pebt/recording.h>

/* These give NULL where there is nothing to say. */
const char *origin_name(struct pebt_fact fact);

const char *unnumbered_format_name(uint64_t format);

const char *branch_source_name(uint32_t source);

#endif
