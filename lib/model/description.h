/* SPDX-License-Identifier: MIT */
/* Builds a recording's description: its CPU, events and omissions. */
#ifndef MODEL_DESCRIPTION_H
#define MODEL_DESCRIPTION_H

#include <pebt/recording.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/words.h"

/* The name of an omission: processes whose execution went unrecorded from some moment on. */
#define ESCAPED_PROCESSES "processes that ran on unrecorded"
/*
 * And of another: children of the command that were killed, or exited with a status other than 0.
 */
#define FAILED_PROCESSES "exit statuses of child processes that failed"

/* And of a third: code of a function of --within that ran outside its region. */
#define INLINED_REGIONS "inlined copies of the functions of --within"

typedef ARRAY(struct pebt_label *) label_array;

struct description {
	struct pebt_recording recording;
	struct pebt_cpu cpu;
	ARRAY(struct pebt_event *) events;
	ARRAY(struct pebt_core_type *) core_types;
	ARRAY(struct pebt_omission *) omissions;
	ARRAY(struct pebt_region *) regions;
	label_array labels, settings;
	/* Holds all its strings. `arena.failed` records any lack of memory in the description. */
	struct arena arena;
};

void description_init(struct description *description);

/* These give NULL when memory runs out. */
struct pebt_event *description_add_event(struct description *description);

struct pebt_region *description_add_region(struct description *description, const char *name,
					   uint32_t parent);

/* Adds "KEY=VALUE" to its labels or its settings. The last value of a key holds. */
void description_add_label(struct description *description, label_array *list, const char *text);

/* Finds the core type of this name, or adds it. */
struct pebt_core_type *description_core_type(struct description *description, const char *name);

/* Counts something that the trace will not hold. `what` is a plural noun. */
void description_omit(struct description *description, const char *what, uint64_t count);

uint64_t description_omitted(const struct description *description, const char *what);

/*
 * An import's id is a hash of its input up to this many samples, so a truncated copy has the same
 * id.
 */
enum {
	IDENTIFYING_SAMPLES = 16
};

void description_add_to_id(struct description *description, const void *data, size_t size);

/* For a part of the input that could not be read. The recording is then partial. */
void description_lose(struct description *description, const char *what);

/*
 * Gives another thread one in which it may count omissions. It shares the CPU and the events, which
 * must not change meanwhile. Only description_take_omissions() may free it.
 */
struct description description_borrow(const struct description *description);
/* Frees the other's omissions, and its arena. */
void description_take_omissions(struct description *description, struct description *other);

/* Stores perf's CPUID string, and its parts if it reads like "GenuineIntel,6,85,4". */
void description_set_cpu_id(struct description *description, struct word id);

/* Joins the words as a shell would need them typed. */
void description_set_command(struct description *description, const char *const *words,
			     size_t count);

/* The result is valid until the description changes. NULL if memory ever ran out. */
const struct pebt_recording *description_view(struct description *description);

void description_free(struct description *description);

static inline struct pebt_fact fact_read(uint64_t value)
{
	return (struct pebt_fact){ .value = value, .origin = PEBT_READ };
}

#endif
