/* SPDX-License-Identifier: MIT */
/* Writes the records of a merger as a new trace. */
#ifndef QUERY_MERGE_COPY_H
#define QUERY_MERGE_COPY_H

#include "query/merge/merger.h"
#include "symbols/embed/embedder.h"

/* Callbacks that edit what is copied. Each is given a copy, which it may change. */
struct rewriter {
	void (*recording)(void *context, struct pebt_recording *recording);
	void (*object)(void *context, struct pebt_object *object, struct contents *contents);
	bool (*record)(void *context, struct pebt_record *record); /* false to leave it out */
	bool (*has_failed)(const void *context);                   /* whether memory ran out */
	void *context;
};

struct copy_options {
	const struct rewriter *rewriter; /* may be NULL */
	/* Mark the new trace as recovered, not partial; it lists what was lost. */
	bool accepts_losses;
	bool recompresses; /* so no chunk is passed on as it is */
};

/*
 * The merger must be open. The objects' contents that the inputs embed go to the embedder. The
 * caller must still finish both the embedder and the writer.
 */
int copy_merged(struct merger *merger, struct copy_options options, struct pebt_writer *writer,
		struct embedder *embedder, struct pebt_error *err);

/*
 * Call after embedding. If the embedder added anything from files, which is not redacted, this
 * writes the recordings again without PEBT_RECORDING_REDACTED.
 */
int copy_revise(const struct merger *merger, struct copy_options options,
		struct pebt_writer *writer, const struct embedder *embedder,
		struct pebt_error *err);

/* Opens the merger, and writes its records as a scratch trace, the only input of `made`. */
int copy_into_inputs(struct merger *merger, struct inputs *made, struct pebt_error *err);

#endif
