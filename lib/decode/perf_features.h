/* SPDX-License-Identifier: MIT */
/* The sections of a perf.data header that describe the machine, the events and the binaries. */
#ifndef DECODE_PERF_FEATURES_H
#define DECODE_PERF_FEATURES_H

#include "base/string_table.h"
#include "decode/perf_events.h"

enum {
	FEATURE_DIRECTORY = 24,
	FEATURE_COMPRESSED = 27,
};

struct pmu_name {
	uint32_t type;
	const char *name;
};

/* Set `description` and `events`, and zero the rest. */
struct perf_features {
	struct description *description;
	const struct perf_events *events;

	struct string_table build_id_paths;
	ARRAY(struct pebt_bytes) build_ids;
	bool has_narrow_vdso, has_own_vdso; /* some process has mapped it */
	ARRAY(struct pmu_name) pmus;
	uint64_t wall_time, clock_time; /* one moment on both clocks; 0 if unknown */
};

/*
 * Whether a feature holds something that a trace keeps. An unknown one is counted as an
 * omission.
 */
bool perf_feature_is_wanted(struct perf_features *features, uint64_t feature);

/* A malformed section is counted as an omission; what came before the fault is still used. */
void perf_feature_decode(struct perf_features *features, uint64_t feature, struct cursor bytes);

/* Decodes a record that carries header information in place of a section. */
void perf_feature_record_decode(struct perf_features *features, struct perf_record *record);

/* Empty if none was given for the path, or if several were. */
struct pebt_bytes perf_features_build_id(const struct perf_features *features, const char *path);

/* The same for a mapping at `start`, by which the vdsos of a 64-bit kernel are told apart. */
struct pebt_bytes perf_features_mapped_build_id(struct perf_features *features, const char *path,
						uint64_t start);

/* Adds to the description what follows from the sections taken together. */
void perf_features_conclude(struct perf_features *features);

void perf_features_free(struct perf_features *features);

#endif
