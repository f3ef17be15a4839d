/* SPDX-License-Identifier: MIT */
/* An object's profile as the text that BOLT, llvm-profgen and AutoFDO read. */
#ifndef EXPORT_OPTIMISERS_H
#define EXPORT_OPTIMISERS_H

#include "base/sink.h"
#include "export/object_profile.h"

/*
 * For `perf2bolt --pa`. The profile must have been counted with origins. `as_traces` gives the
 * records that BOLT has read since version 21. False when memory runs out.
 */
bool write_bolt(const struct object_profile *profile, bool as_traces, struct sink *sink);

/* For `llvm-profgen --unsymbolized-profile --use-offset=0`. */
void write_llvm(const struct object_profile *profile, struct sink *sink);

/*
 * For `--profiler=text`. Version 0.19 counts from the first segment, later ones from the file's
 * start.
 */
void write_autofdo(const struct object_profile *profile, bool as_file_offsets, struct sink *sink);

#endif
