/* SPDX-License-Identifier: MIT */
/* The threads of a Firefox profile, with their samples. */
#ifndef EXPORT_FIREFOX_THREADS_H
#define EXPORT_FIREFOX_THREADS_H

#include "analysis/samples/tracks.h"
#include "export/firefox/shared.h"

/* Writes the member "threads", and adds their stacks to `shared`. */
void put_firefox_threads(struct sink *sink, const struct sample_tracks *tracks,
			 struct firefox_shared *shared);

/* The format's times are in ms. This loses no digit. */
void put_milliseconds(struct buffer *out, uint64_t ns);

#endif
