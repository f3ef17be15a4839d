/* SPDX-License-Identifier: MIT */
/* The PMUs that sysfs lists, and the events and terms that they name. Zeroed, there are none. */
#ifndef CAPTURE_SYSTEM_PMUS_H
#define CAPTURE_SYSTEM_PMUS_H

#include <pebt/error.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

struct pmu {
	const char *name;
	uint32_t type;
	const char *cpus;  /* NULL if it counts on all */
	const char *model; /* the kernel's name for an Intel CPU, such as "skylake"; or NULL */
	bool is_core;
	bool heeds_precision; /* Intel's and AMD's drivers do; Arm's takes any precise_ip */
	unsigned lbr_depth;
};

struct pmus {
	ARRAY(struct pmu) all; /* those of the cores first */
	size_t core_count;     /* more than 1 on a hybrid CPU */
	struct arena arena;
};

struct event_encoding {
	uint32_t type;
	uint64_t config[3];
	const struct pmu *pmu; /* NULL for a software event, or if there is no PMU for it */
	bool is_core;
};

typedef ARRAY(const char *) name_list;

/* As with perf, SYSFS_PATH may name another root than /sys. */
const char *sysfs_root(void);

/* False when memory runs out. */
bool pmus_load(struct pmus *pmus);

/* NULL if there is none of that name. */
const struct pmu *pmus_find(const struct pmus *pmus, const char *name);

/* Gives the terms that an event's name stands for, such as "event=0xcd,umask=0x1", or NULL. */
char *pmu_alias(const struct pmu *pmu, const char *name, struct buffer *storage);

/* Appends the names of its events. False when memory runs out. */
bool pmu_list_aliases(const struct pmu *pmu, name_list *names, struct arena *arena);

bool pmu_has_term(const struct pmu *pmu, const char *term);

/* Puts a term's value into the bits that the PMU keeps for it. */
int pmu_set_term(const struct pmu *pmu, const char *term, uint64_t value,
		 struct event_encoding *encoding, struct pebt_error *err);

void pmus_free(struct pmus *pmus);

#endif
