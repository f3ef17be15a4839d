/* SPDX-License-Identifier: MIT */
/* The Firefox Profiler's processed format, which unlike its Gecko format has inlined frames. */
#ifndef EXPORT_FIREFOX_PROFILE_H
#define EXPORT_FIREFOX_PROFILE_H

#include "analysis/samples/tracks.h"
#include "base/sink.h"

/* The tracks must be finished, and there must be one. A failure is kept by the sink. */
void write_firefox_profile(struct sample_tracks *tracks, struct sink *sink);

#endif
