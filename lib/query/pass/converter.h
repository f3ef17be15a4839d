/* SPDX-License-Identifier: MIT */
/* Imports a file on another thread, so that it can be read as a trace with no copy on disk. */
#ifndef QUERY_PASS_CONVERTER_H
#define QUERY_PASS_CONVERTER_H

#include "base/input.h"
#include "base/notes.h"
#include "symbols/search/search.h"

struct converter;

/* Takes over `input`, even on failure, and puts in its place a stream that gives the trace. */
int converter_start(struct input *input, unsigned threads, const struct search_path *search,
		    const struct notes *notes, struct converter **converter,
		    struct pebt_error *err);

/* Close the stream first. Gives the import's result, and frees the converter. */
int converter_finish(struct converter *converter, struct pebt_error *err);

#endif
