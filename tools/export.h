/* SPDX-License-Identifier: MIT */
/* The kinds of `pebt export`. Each writes to the sink, and gives the exit status. */
#ifndef TOOLS_EXPORT_H
#define TOOLS_EXPORT_H

#include "export/sink.h"
#include "query.h"

/* In the order of the option's words. */
enum export_kind {
	EXPORT_BOLT,
	EXPORT_LLVM,
	EXPORT_AUTOFDO,
	EXPORT_PERF_SCRIPT,
	EXPORT_PERF_DATA,
	EXPORT_PPROF,
	EXPORT_FOLDED,
};

struct export
{
	struct query *query;
	enum export_kind kind;
	struct sink sink;
	struct buffer next_command;
};

int export_object(struct export *export);
int export_samples(struct export *export);
int export_stacks(struct export *export);

/* Sets the command to run next. In `pattern`, OUT stands for the export and BINARY for `binary`. */
void export_suggest(struct export *export, const char *pattern, const char *binary);

#endif
