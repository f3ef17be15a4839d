/* SPDX-License-Identifier: MIT */
/* What every part of a data chunk refers to: its description, row counts and strings. */
#ifndef REFERENCE_TABLES_H
#define REFERENCE_TABLES_H

#include "integers.h"
#include "recordings.h"

/* In the order of the column rows. */
enum table_id {
	TABLE_SAMPLES,
	TABLE_SIDEBAND,
	TABLE_STRINGS,
	TABLE_OBJECTS,
	TABLE_SLOTS,
	TABLE_BINDINGS,
	TABLE_CONTEXTS,
	TABLE_SITES,
	TABLE_FRAMES,
	TABLE_INSTANCES,
	TABLE_READINGS,
	TABLE_REGISTERS,
	TABLE_STYLES,
	TABLE_NODES,
	TABLE_ARCS,
	TABLE_STACKS,
	TABLE_WIDE_CHOICES,
	TABLE_LONG_CYCLES,
	TABLE_COUNT
};

struct tables {
	struct arena *arena;
	struct columns columns;
	struct description description;
	size_t rows[TABLE_COUNT];
	const char **strings; /* indexed by "→? strings", so the first is NULL */
};

/* Hands out the rows of a table in order. */
struct queue {
	const char *table_name;
	size_t rows, taken;
};

const struct tables *tables_read(struct arena *arena, const struct chunk *chunk);
struct table table_of(const struct tables *tables, enum table_id id);

struct queue queue_of(const struct tables *tables, enum table_id id);

/* Takes @count rows, and returns the number of the first. */
size_t queue_take(struct queue *queue, size_t count);
void queue_expect_end(const struct queue *queue);

#endif
