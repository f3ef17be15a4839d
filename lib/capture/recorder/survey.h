/* SPDX-License-Identifier: MIT */
/* Finds out what this machine can capture, by trying it. */
#ifndef CAPTURE_RECORDER_SURVEY_H
#define CAPTURE_RECORDER_SURVEY_H

#include "capture/recorder/source_choice.h"
#include "capture/system/machine.h"

struct surveyed_core {
	const struct pmu *pmu; /* NULL if there is none */
	struct cpuid_facts facts;
	unsigned precision; /* that cycles really open with */
};

struct surveyed_source {
	const char *name;
	bool is_usable, has_branches;
	const char *why_not; /* the cause and the cure, of either; or NULL */
};

struct surveyed_event {
	const char *name;
	bool can_be_sampled, has_branches;
	unsigned precision;
};

/* A zeroed survey is empty. */
struct survey {
	struct pmus pmus;
	struct description machine;
	ARRAY(struct surveyed_core) cores;
	struct surveyed_source sources[3]; /* in the order that `auto` tries them */
	ARRAY(struct surveyed_event) events;
	struct arena arena;
};

/* Only events whose names hold `part` are tried. Call it as recorder_run(). */
int survey_make(struct survey *survey, const char *part, struct pebt_error *err);

void survey_free(struct survey *survey);

#endif
