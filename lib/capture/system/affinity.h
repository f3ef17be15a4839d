/* SPDX-License-Identifier: MIT */
/* The CPUs that the calling thread, and each child that it then starts, may run on. */
#ifndef CAPTURE_SYSTEM_AFFINITY_H
#define CAPTURE_SYSTEM_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

/* Sets them to a list such as "4-11". False if none of those is allowed. */
bool affinity_narrow(const char *list, cpu_set_t *before);

void affinity_restore(const cpu_set_t *before);

#endif
