/* SPDX-License-Identifier: MIT */
/*
 * Gives the samples in memory that a JIT compiler reused to the code that was there at their time.
 * That takes a second pass, since V8 may write its jitdump only when it exits.
 */
#ifndef QUERY_REUSED_CODE_H
#define QUERY_REUSED_CODE_H

#include "symbols/embed/embedder.h"

/*
 * For a trace that `*writer` has finished, with these totals. If that tells any sample's code
 * apart, it replaces the file, the writer and the totals. If it fails, it leaves all, and says so.
 */
void reused_code_separate(const char *path, const struct pebt_writer_options *writer_options,
			  const struct embed_options *embed_options, struct pebt_writer **writer,
			  struct embed_totals *totals);

#endif
