/* SPDX-License-Identifier: MIT */
/* Writes the records of a merger as a new trace. */
#ifndef QUERY_MERGE_COPY_H
#define QUERY_MERGE_COPY_H

#include "query/merge/merger.h"
#include "symbols/embed/embedder.h"

/* Changes what is copied. Each function is given a copy to change. */
struct rewriter {
	void (*recording)(void *context, struct pebt_recording *recording);
	void (*object)(void *context, struct pebt_object *object, struct contents *contents);
	bool (*record)(void *context, struct pebt_record *record); /* false to leave it out */
	bool (*has_failed)(const void *context);                   /* for want of memory */
	void *context;
};

struct copy_options {
	const struct rewriter *rewriter; /* may be NULL */
	bool accepts_losses; /* so the new trace is a whole one, that says what was lost */
};

/*
 * The merger must be open. What the inputs carry of their objects goes to the embedder. Neither
 * that nor the writer is finished.
 */
int copy_merged(struct merger *merger, struct copy_options options, struct pebt_writer *writer,
		struct embedder *embedder, struct pebt_error *err);

/* Once all is embedded: a trace is marked as redacted only while nothing in it is not. */
int copy_revise(const struct merger *merger, struct copy_options options,
		struct pebt_writer *writer, const struct embedder *embedder,
		struct pebt_error *err);

/* Opens the merger, and makes its records the one trace of other inputs. */
int copy_into_inputs(struct merger *merger, struct inputs *made, struct pebt_error *err);

#endif
