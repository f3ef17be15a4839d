/* SPDX-License-Identifier: MIT */
/*
 * Starts, stops and names the counts of a process, as its harness says. The name comes last, so a
 * process counts into a region that has none yet.
 */
#ifndef CAPTURE_STEP_SUPERVISOR_MEASURING_H
#define CAPTURE_STEP_SUPERVISOR_MEASURING_H

#include "capture/step/supervisor/family.h"

#define UNNAMED_BENCHMARK "(unnamed)"

/*
 * Gives the base of a new process's threads. One that a harness has started belongs to the
 * harness's region. Any other may turn out to be a harness itself, and counts from its start, as
 * under Callgrind.
 */
struct base measuring_begin(struct family *family, struct member *member,
			    struct inheritance inheritance);

/* Call this before any of the next, each time that the process acts as a harness. */
void measuring_catch_up(struct family *family, struct member *member);

/* A harness that turns counting on expects that it was off. Only the first call does anything. */
void measuring_take_control(struct family *family, struct member *member);

bool measuring_is_on(const struct seat *seat);
void measuring_switch(struct seat *seat, bool counts);
void measuring_switch_all(const struct family *family, const struct member *member, bool counts);

/* Those that have been counted since the last close. */
uint64_t measuring_instructions(const struct family *family, const struct member *member);

/* Makes the counts so far so many entries of a region, or with no name drops them. */
void measuring_close(struct family *family, struct member *member, const char *name,
		     uint64_t entries);

/* For a process whose trails have been caught up with, before its threads are finished. */
void measuring_end(struct family *family, struct member *member);

#endif
