/* SPDX-License-Identifier: MIT */
/* The kinds of `pebt export`. */
#ifndef COMMANDS_EXPORT_EXPORTING_H
#define COMMANDS_EXPORT_EXPORTING_H

#include "cli/options.h"
#include "render/views/view.h"

enum export_kind {
	EXPORT_BOLT,
	EXPORT_LLVM,
	EXPORT_GCC,
	EXPORT_AUTOFDO,
	EXPORT_PERF_SCRIPT,
	EXPORT_PERF_DATA,
	EXPORT_PPROF,
	EXPORT_FOLDED,
	EXPORT_FIREFOX,
	EXPORT_CALLGRIND,
	EXPORT_PARQUET,
};

struct export
{
	struct pebt_query *query; /* not yet run */
	enum export_kind kind;
	bool has_trace_records, has_file_offsets;
	unsigned fields; /* a bit for each enum script_field */
	const char *path;
	struct sink sink;
	struct buffer next_command;
};

/* Each writes to the sink. Anything but 0 is a failure, which `err` explains. */
int export_object(struct export *export, struct pebt_error *err);
int export_script(struct export *export, struct pebt_error *err);
int export_data(struct export *export, struct pebt_error *err);
int export_stacks(struct export *export, struct pebt_error *err);
int export_firefox(struct export *export, struct pebt_error *err);
int export_callgrind(struct export *export, struct pebt_error *err);

/* Says why no sampled IP is left to export. Returns NOTHING_TO_SHOW. */
int explain_no_ips(const struct pebt_query *query, struct pebt_error *err);

/* It makes its own files, in the folder `path`. */
int export_dataset(struct export *export, const struct options *options, struct pebt_error *err);

/* Sets the command to run next. In `pattern`, OUT stands for the export and BINARY for `binary`. */
void export_suggest(struct export *export, const char *pattern, const char *binary);

/* If the inputs have exact counts alone, which are no samples, says how many and gives true. */
bool note_exact_counts(const struct pebt_query *query);

#endif
