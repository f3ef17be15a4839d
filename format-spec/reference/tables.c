/* SPDX-License-Identifier: MIT */
#include "tables.h"

#include "fail.h"

static const char known_columns[] =
	"recd cntd summ rows strs "
	/* Addresses */
	"obid oids opth oanc lobj loff llen lflg bpid bslt bsta tslt tdsp "
	/* Samples */
	"cevt chas cpid ctid ccpu ccom sctx mode dept fcnt kcnt rabi rmsk uabi umsk "
	"time ipbs ipds ipst peri hwix dslt ddsp padr dsrc rsrc dlat ilat rlat tran cmsk "
	"tsct rept dpsz cpsz cgrp tena trun regn call fsit kins kval klos rval ievt iids "
	/* Branch stacks */
	"yflg ymrk nfsl nfst nanc ntsl ngap ndeg astp asty acnt amin acyc awgt "
	"cycl long cho1 cho2 cho4 cho8 root wide "
	/* Sums of IPs */
	"qrow qknd qslt qstp qcnt qwgt "
	/* Side-band */
	"etyp epos ehas eflg etim ecpu epid etid eevt eppd eptd enam eobj esta elen eoff "
	"epro emfl emaj emin eino egen ecnt eena erun ";

static const struct {
	const char *name;
	size_t most_rows;
} limits[TABLE_COUNT] = {
	[TABLE_SAMPLES] = { "samples", 1 << 18 },
	[TABLE_SIDEBAND] = { "side-band", 1 << 17 },
	[TABLE_STRINGS] = { "strings", 1 << 20 },
	[TABLE_OBJECTS] = { "objects", 1 << 18 },
	[TABLE_SLOTS] = { "slots", 1 << 18 },
	[TABLE_BINDINGS] = { "bindings", 1 << 18 },
	[TABLE_CONTEXTS] = { "contexts", 1 << 18 },
	[TABLE_SITES] = { "sites", 1 << 20 },
	[TABLE_FRAMES] = { "frames", 1 << 22 },
	[TABLE_INSTANCES] = { "instances", 1 << 18 },
	[TABLE_READINGS] = { "readings", 1 << 21 },
	[TABLE_REGISTERS] = { "registers", 1 << 22 },
	[TABLE_STYLES] = { "styles", 1 << 16 },
	[TABLE_NODES] = { "nodes", 1 << 20 },
	[TABLE_ARCS] = { "arcs", 1 << 23 },
	[TABLE_STACKS] = { "stacks", 1 << 18 },
	[TABLE_WIDE_CHOICES] = { "wide choices", 1 << 23 },
	[TABLE_LONG_CYCLES] = { "long cycles", 1 << 23 },
};

static void read_row_counts(struct tables *tables)
{
	struct cursor column = columns_open(&tables->columns, "rows");

	for (size_t id = 0; id < TABLE_COUNT; id++)
		tables->rows[id] = cursor_count(&column, limits[id].most_rows);
}

static void read_strings(struct tables *tables)
{
	struct cursor column = columns_open(&tables->columns, "strs");
	size_t count = tables->rows[TABLE_STRINGS];

	tables->strings = arena_array(tables->arena, count + 1, sizeof(char *));
	tables->strings[0] = NULL;
	for (size_t row = 0; row < count; row++)
		tables->strings[row + 1] = cursor_string(&column);
	cursor_expect_end(&column);
}

const struct tables *tables_read(struct arena *arena, const struct chunk *chunk)
{
	struct tables *tables = arena_array(arena, 1, sizeof(*tables));

	tables->arena = arena;
	tables->columns = columns_read(arena, chunk, known_columns);
	tables->description = description_read(&tables->columns);
	read_row_counts(tables);
	read_strings(tables);
	return tables;
}

struct table table_of(const struct tables *tables, enum table_id id)
{
	return (struct table){ &tables->columns, tables->rows[id] };
}

struct queue queue_of(const struct tables *tables, enum table_id id)
{
	return (struct queue){ .table_name = limits[id].name, .rows = tables->rows[id] };
}

size_t queue_take(struct queue *queue, size_t count)
{
	size_t first = queue->taken;

	if (count > queue->rows - first)
		fail("the table of %s has too few rows", queue->table_name);
	queue->taken += count;
	return first;
}

void queue_expect_end(const struct queue *queue)
{
	if (queue->taken < queue->rows)
		fail("the table of %s has rows left over", queue->table_name);
}
