/* SPDX-License-Identifier: MIT */
/* Copies into a trace what is needed to make sense of its samples: see enum embed_level. */
#ifndef SYMBOLS_EMBED_EMBEDDER_H
#define SYMBOLS_EMBED_EMBEDDER_H

#include "base/notes.h"
#include "format/write/writer.h"
#include "symbols/embed/excerpt.h"
#include "symbols/search/jit_names.h"
#include "symbols/search/search.h"

struct embed_options {
	enum embed_level level;
	struct search_path search;
	const struct notes *notes;
	bool uses_no_files; /* only pass on contents inherited from input traces */
};

struct embedder;

/* It watches the writer, which must outlive it. NULL when memory runs out. */
struct embedder *embedder_create(struct pebt_writer *writer, const struct embed_options *options);

/* Takes over an open file that is known to be the object, and writes its segments at once. */
int embedder_hold(struct embedder *embedder, uint32_t object, struct elf_file *file,
		  struct pebt_error *err);

/*
 * Begins to read a file that it holds, whose code is known to have run but is counted only later.
 */
void embedder_read_ahead(struct embedder *embedder, uint32_t object);

/*
 * Takes what an embedder that never updates holds of the objects that this one has seen so far.
 * Their writers number objects alike, and the lender must outlive it.
 */
int embedder_borrow(struct embedder *embedder, const struct embedder *lender,
		    struct pebt_error *err);

const struct search_path *embedder_search_path(const struct embedder *embedder);

/* The files in which processes name the code that they generate, for the caller to add to. */
struct jit_registry *embedder_jit_registry(struct embedder *embedder);

/*
 * Takes over the contents that an input trace embeds for an object. The sampled parts are kept.
 * False when memory runs out.
 */
bool embedder_inherit(struct embedder *embedder, uint32_t object, struct contents *contents);

/*
 * Says where and when a finished recording was made; by default it is taken to have begun now. Call
 * before any embedder_update().
 */
void embedder_set_provenance(struct embedder *embedder, struct provenance provenance);

/* Whether it has written what not everyone may read, such as the kernel's symbols. */
bool embedder_has_private(const struct embedder *embedder);

/* Whether it has written anything that it did not inherit. */
bool embedder_has_added(const struct embedder *embedder);

/*
 * Writes the functions gathered since the last call, and starts another thread gathering those of
 * newer batches. It never waits, so a recorder can call it between draining its buffers.
 */
int embedder_update(struct embedder *embedder, struct pebt_error *err);

/* Flushes the writer and writes all that is left. Notes which objects could not be found. */
int embedder_finish(struct embedder *embedder, struct embed_totals *totals, struct pebt_error *err);

/* NULL is allowed. */
void embedder_destroy(struct embedder *embedder);

#endif
