/* SPDX-License-Identifier: MIT */
#include "format/columns/schema.h"

#include <pebt/sample.h>

enum {
	MAX_LANES = 1 << 18
};

#define BITS(width) BOUND_BITS, width
#define ROW(table) BOUND_ROW, TABLE_##table
#define OPTIONAL(table) BOUND_OPTIONAL_ROW, TABLE_##table
#define LABELS(name, table, bound)                                                                 \
	{                                                                                          \
		name, TABLE_##table, INTEGERS_LABELS, COLUMN_NONE, bound                           \
	}
#define SERIES(name, table, lanes, bound)                                                          \
	{                                                                                          \
		name, TABLE_##table, INTEGERS_QUANTITIES, COLUMN_##lanes, bound                    \
	}

const struct column_spec column_specs[COLUMN_COUNT] = {
	[COLUMN_OBJECT_ID] = SERIES("oids", OBJECTS, NONE, BITS(32)),
	[COLUMN_OBJECT_PATH] = SERIES("opth", OBJECTS, NONE, ROW(STRINGS)),
	[COLUMN_OBJECT_ANCHOR] = LABELS("oanc", OBJECTS, OPTIONAL(STRINGS)),

	[COLUMN_SLOT_OBJECT] = SERIES("lobj", SLOTS, NONE, ROW(OBJECTS)),
	[COLUMN_SLOT_OFFSET] = LABELS("loff", SLOTS, BITS(64)),
	[COLUMN_SLOT_LENGTH] = LABELS("llen", SLOTS, BITS(64)),
	[COLUMN_SLOT_FLAGS] = LABELS("lflg", SLOTS, BITS(32)),

	[COLUMN_BINDING_PID] = SERIES("bpid", BINDINGS, NONE, BITS(32)),
	[COLUMN_BINDING_SLOT] = SERIES("bslt", BINDINGS, NONE, ROW(SLOTS)),
	[COLUMN_BINDING_START] = SERIES("bsta", BINDINGS, BINDING_SLOT, BITS(64)),

	[COLUMN_CONTEXT_EVENT] = LABELS("cevt", CONTEXTS, BITS(32)),
	[COLUMN_CONTEXT_HAS] = SERIES("chas", CONTEXTS, NONE, BITS(32)),
	[COLUMN_CONTEXT_PID] = SERIES("cpid", CONTEXTS, NONE, BITS(32)),
	[COLUMN_CONTEXT_TID] = SERIES("ctid", CONTEXTS, NONE, BITS(32)),
	[COLUMN_CONTEXT_CPU] = LABELS("ccpu", CONTEXTS, BITS(32)),
	[COLUMN_CONTEXT_COMM] = SERIES("ccom", CONTEXTS, NONE, OPTIONAL(STRINGS)),

	[COLUMN_SITE_SLOT] = SERIES("tslt", SITES, NONE, OPTIONAL(SLOTS)),
	[COLUMN_SITE_DISPLACEMENT] = SERIES("tdsp", SITES, NONE, BITS(64)),

	[COLUMN_CONTEXT] = SERIES("sctx", SAMPLES, NONE, ROW(CONTEXTS)),
	[COLUMN_MODE] = LABELS("mode", SAMPLES, BITS(33)),
	[COLUMN_DEPTH] = LABELS("dept", SAMPLES, BITS(14)),
	[COLUMN_IP_BASE] = LABELS("ipbs", SAMPLES, BITS(2)),
	[COLUMN_IP_DISTANCE] = LABELS("ipds", SAMPLES, BITS(64)),
	[COLUMN_IP_SITE] = LABELS("ipst", SAMPLES, OPTIONAL(SITES)),
	[COLUMN_TIME] = SERIES("time", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_PERIOD] = SERIES("peri", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_HW_INDEX] = SERIES("hwix", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_DATA_SLOT] = LABELS("dslt", SAMPLES, OPTIONAL(SLOTS)),
	[COLUMN_DATA_DISPLACEMENT] = SERIES("ddsp", SAMPLES, DATA_SLOT, BITS(64)),
	[COLUMN_PHYSICAL_ADDRESS] = SERIES("padr", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_DATA_SOURCE] = LABELS("dsrc", SAMPLES, BITS(64)),
	[COLUMN_RAW_DATA_SOURCE] = LABELS("rsrc", SAMPLES, BITS(64)),
	[COLUMN_LATENCY] = LABELS("dlat", SAMPLES, BITS(64)),
	[COLUMN_INSTRUCTION_LATENCY] = LABELS("ilat", SAMPLES, BITS(64)),
	[COLUMN_RETIRE_LATENCY] = LABELS("rlat", SAMPLES, BITS(64)),
	[COLUMN_TRANSACTION] = LABELS("tran", SAMPLES, BITS(64)),
	[COLUMN_COUNTER_MASK] = LABELS("cmsk", SAMPLES, BITS(64)),
	[COLUMN_TSC] = SERIES("tsct", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_REPEAT] = LABELS("rept", SAMPLES, BITS(64)),
	[COLUMN_DATA_PAGE_SIZE] = LABELS("dpsz", SAMPLES, BITS(64)),
	[COLUMN_CODE_PAGE_SIZE] = LABELS("cpsz", SAMPLES, BITS(64)),
	[COLUMN_CGROUP] = SERIES("cgrp", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_TIME_ENABLED] = SERIES("tena", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_TIME_RUNNING] = SERIES("trun", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_REGION] = LABELS("regn", SAMPLES, BITS(64)),
	[COLUMN_CALLS] = LABELS("call", SAMPLES, BITS(64)),
	[COLUMN_FRAME_COUNT] = LABELS("fcnt", SAMPLES, BITS(14)),
	[COLUMN_READING_COUNT] = LABELS("kcnt", SAMPLES, BITS(14)),
	[COLUMN_REGISTER_ABI] = LABELS("rabi", SAMPLES, BITS(64)),
	[COLUMN_REGISTER_MASK] = SERIES("rmsk", SAMPLES, CONTEXT, BITS(64)),
	[COLUMN_USER_REGISTER_ABI] = LABELS("uabi", SAMPLES, BITS(64)),
	[COLUMN_USER_REGISTER_MASK] = SERIES("umsk", SAMPLES, CONTEXT, BITS(64)),

	[COLUMN_FRAME_SITE] = LABELS("fsit", FRAMES, ROW(SITES)),

	[COLUMN_INSTANCE_EVENT] = LABELS("ievt", INSTANCES, BITS(32)),
	[COLUMN_INSTANCE_ID] = SERIES("iids", INSTANCES, NONE, BITS(64)),

	[COLUMN_READING_INSTANCE] = LABELS("kins", READINGS, ROW(INSTANCES)),
	[COLUMN_READING_VALUE] = SERIES("kval", READINGS, READING_INSTANCE, BITS(64)),
	[COLUMN_READING_LOST] = SERIES("klos", READINGS, READING_INSTANCE, BITS(64)),

	[COLUMN_REGISTER_NUMBER] = LABELS(NULL, REGISTERS, BITS(7)),
	[COLUMN_REGISTER_VALUE] = SERIES("rval", REGISTERS, REGISTER_NUMBER, BITS(64)),

	[COLUMN_SIDE_TYPE] = LABELS("etyp", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_POSITION] = SERIES("epos", SIDEBAND, NONE, OPTIONAL(SAMPLES)),
	[COLUMN_SIDE_NAME] = SERIES("enam", SIDEBAND, SIDE_TYPE, OPTIONAL(STRINGS)),
	[COLUMN_SIDE_OBJECT] = SERIES("eobj", SIDEBAND, SIDE_TYPE, OPTIONAL(OBJECTS)),
	[COLUMN_SIDE_HAS] = LABELS("ehas", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_FLAGS] = LABELS("eflg", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_EVENT] = LABELS("eevt", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_CPU] = LABELS("ecpu", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_PID] = SERIES("epid", SIDEBAND, SIDE_TYPE, BITS(32)),
	[COLUMN_SIDE_TID] = SERIES("etid", SIDEBAND, SIDE_TYPE, BITS(32)),
	[COLUMN_SIDE_PARENT_PID] = SERIES("eppd", SIDEBAND, SIDE_TYPE, BITS(32)),
	[COLUMN_SIDE_PARENT_TID] = SERIES("eptd", SIDEBAND, SIDE_TYPE, BITS(32)),
	[COLUMN_SIDE_TIME] = SERIES("etim", SIDEBAND, SIDE_TYPE, BITS(64)),
	[COLUMN_SIDE_START] = SERIES("esta", SIDEBAND, SIDE_TYPE, BITS(64)),
	[COLUMN_SIDE_LENGTH] = SERIES("elen", SIDEBAND, SIDE_OBJECT, BITS(64)),
	[COLUMN_SIDE_OFFSET] = SERIES("eoff", SIDEBAND, SIDE_OBJECT, BITS(64)),
	[COLUMN_SIDE_PROTECTION] = LABELS("epro", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_MAP_FLAGS] = LABELS("emfl", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_DEVICE_MAJOR] = LABELS("emaj", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_DEVICE_MINOR] = LABELS("emin", SIDEBAND, BITS(32)),
	[COLUMN_SIDE_INODE] = SERIES("eino", SIDEBAND, SIDE_OBJECT, BITS(64)),
	[COLUMN_SIDE_GENERATION] = SERIES("egen", SIDEBAND, SIDE_OBJECT, BITS(64)),
	[COLUMN_SIDE_COUNT] = LABELS("ecnt", SIDEBAND, BITS(64)),
	[COLUMN_SIDE_TIME_ENABLED] = SERIES("eena", SIDEBAND, SIDE_TYPE, BITS(64)),
	[COLUMN_SIDE_TIME_RUNNING] = SERIES("erun", SIDEBAND, SIDE_TYPE, BITS(64)),

	[COLUMN_STYLE_FLAGS] = LABELS("yflg", STYLES, BITS(64)),
	[COLUMN_STYLE_MARKS] = LABELS("ymrk", STYLES, BITS(2)),

	[COLUMN_NODE_FROM_SLOT] = SERIES("nfsl", NODES, NONE, OPTIONAL(SLOTS)),
	[COLUMN_NODE_FROM_STEP] = LABELS("nfst", NODES, BITS(64)),
	[COLUMN_NODE_TO_SLOT] = LABELS("ntsl", NODES, BITS(32)),
	[COLUMN_NODE_TO_ANCHOR] = LABELS("nanc", NODES, BITS(32)),
	[COLUMN_NODE_TO_GAP] = LABELS("ngap", NODES, BITS(64)),
	[COLUMN_NODE_DEGREE] = LABELS("ndeg", NODES, OPTIONAL(ARCS)),

	[COLUMN_ARC_STEP] = LABELS("astp", ARCS, BITS(32)),
	[COLUMN_ARC_STYLE] = LABELS("asty", ARCS, ROW(STYLES)),
	[COLUMN_ARC_COUNT] = LABELS("acnt", ARCS, BITS(23)),
	[COLUMN_ARC_MIN_CYCLES] = LABELS("amin", ARCS, BITS(16)),
	[COLUMN_ARC_CYCLES] = LABELS("acyc", ARCS, BITS(39)),
	[COLUMN_ARC_WEIGHT] = LABELS("awgt", ARCS, BITS(64)),

	[COLUMN_ROOT_CHOICE] = LABELS("root", STACKS, ROW(ARCS)),
	[COLUMN_WIDE_CHOICE] = LABELS("wide", WIDE_CHOICES, ROW(ARCS)),
	[COLUMN_LONG_CYCLES] = LABELS("long", LONG_CYCLES, BITS(16)),

	[COLUMN_SUM_KIND] = SERIES("qknd", IP_SUMS, NONE, BITS(33)),
	[COLUMN_SUM_SLOT] = SERIES("qslt", IP_SUMS, NONE, OPTIONAL(SLOTS)),
	[COLUMN_SUM_STEP] = LABELS("qstp", IP_SUMS, BITS(64)),
	[COLUMN_SUM_COUNT] = LABELS("qcnt", IP_SUMS, BITS(18)),
	[COLUMN_SUM_WEIGHT] = LABELS("qwgt", IP_SUMS, BITS(64)),
};

const uint32_t table_limits[TABLE_COUNT] = {
	[TABLE_SAMPLES] = 1 << 18,
	[TABLE_SIDEBAND] = 1 << 17,
	[TABLE_STRINGS] = 1 << 20,
	[TABLE_OBJECTS] = 1 << 18,
	[TABLE_SLOTS] = 1 << 18,
	[TABLE_BINDINGS] = 1 << 18,
	[TABLE_CONTEXTS] = 1 << 18,
	[TABLE_SITES] = 1 << 20,
	[TABLE_FRAMES] = 1 << 22,
	[TABLE_INSTANCES] = 1 << 18,
	[TABLE_READINGS] = 1 << 21,
	[TABLE_REGISTERS] = 1 << 22,
	[TABLE_STYLES] = 1 << 16,
	[TABLE_NODES] = 1 << 20,
	[TABLE_ARCS] = MAX_ENTRIES,
	[TABLE_STACKS] = 1 << 18,
	[TABLE_WIDE_CHOICES] = MAX_ENTRIES,
	[TABLE_LONG_CYCLES] = MAX_ENTRIES,
	[TABLE_IP_SUMS] = 1 << 18,
};

#define MEMBER(type, member) offsetof(struct type, member), sizeof(((struct type *)0)->member)
#define SAMPLE(name, member)                                                                       \
	{                                                                                          \
		COLUMN_##name, PEBT_HAS_##name, MEMBER(pebt_sample, member)                        \
	}
#define SIDE(name, needs, member)                                                                  \
	{                                                                                          \
		COLUMN_SIDE_##name, needs, MEMBER(pebt_sideband, member)                           \
	}

const struct plain_field sample_fields[] = {
	SAMPLE(TIME, time),
	SAMPLE(PERIOD, period),
	SAMPLE(HW_INDEX, hw_index),
	SAMPLE(PHYSICAL_ADDRESS, physical_address),
	SAMPLE(DATA_SOURCE, data_source),
	SAMPLE(RAW_DATA_SOURCE, raw_data_source),
	SAMPLE(LATENCY, latency),
	SAMPLE(INSTRUCTION_LATENCY, instruction_latency),
	SAMPLE(RETIRE_LATENCY, retire_latency),
	SAMPLE(TRANSACTION, transaction),
	SAMPLE(COUNTER_MASK, counter_mask),
	SAMPLE(TSC, tsc),
	SAMPLE(REPEAT, repeat),
	SAMPLE(DATA_PAGE_SIZE, data_page_size),
	SAMPLE(CODE_PAGE_SIZE, code_page_size),
	SAMPLE(CGROUP, cgroup),
	SAMPLE(TIME_ENABLED, time_enabled),
	SAMPLE(TIME_RUNNING, time_running),
	SAMPLE(REGION, region),
	SAMPLE(CALLS, calls),
	{ .column = COLUMN_NONE },
};

const struct plain_field sideband_fields[] = {
	SIDE(TYPE, 0, type),
	SIDE(HAS, 0, has),
	SIDE(FLAGS, 0, flags),
	SIDE(EVENT, PEBT_HAS_EVENT, event),
	SIDE(CPU, PEBT_HAS_CPU, cpu),
	SIDE(PID, PEBT_HAS_THREAD, pid),
	SIDE(TID, PEBT_HAS_THREAD, tid),
	SIDE(PARENT_PID, 0, parent_pid),
	SIDE(PARENT_TID, 0, parent_tid),
	SIDE(TIME, PEBT_HAS_TIME, time),
	SIDE(START, 0, start),
	SIDE(LENGTH, 0, length),
	SIDE(OFFSET, 0, offset),
	SIDE(PROTECTION, 0, protection),
	SIDE(MAP_FLAGS, 0, map_flags),
	SIDE(DEVICE_MAJOR, 0, device_major),
	SIDE(DEVICE_MINOR, 0, device_minor),
	SIDE(INODE, 0, inode),
	SIDE(GENERATION, 0, generation),
	SIDE(COUNT, 0, count),
	SIDE(TIME_ENABLED, 0, time_enabled),
	SIDE(TIME_RUNNING, 0, time_running),
	{ .column = COLUMN_NONE },
};

const uint32_t known_sample_bits = (2 * PEBT_HAS_CALLS - 1) & ~PEBT_HAS_EVENT;
const uint32_t known_sideband_bits =
	PEBT_HAS_TIME | PEBT_HAS_CPU | PEBT_HAS_THREAD | PEBT_HAS_EVENT;

struct lanes tables_lanes(const struct tables *tables, enum column column)
{
	enum column source = column_specs[column].lanes;
	const u64_array *of_row;
	uint64_t highest = 0;

	if (source == COLUMN_NONE)
		return (struct lanes){ 0 };
	of_row = &tables->columns[source];
	for (size_t row = 0; row < of_row->count; row++)
		highest = max_u64(highest, of_row->items[row]);
	return (struct lanes){ .of_row = of_row, .count = min_u64(highest, MAX_LANES) + 1 };
}

void tables_clear(struct tables *tables)
{
	memset(tables->rows, 0, sizeof(tables->rows));
	for (int column = 0; column < COLUMN_COUNT; column++)
		tables->columns[column].count = 0;
}

void tables_free_columns(struct tables *tables, enum table table)
{
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		if (column_specs[column].table == table)
			array_free(&tables->columns[column]);
}

void tables_free(struct tables *tables)
{
	for (int column = 0; column < COLUMN_COUNT; column++)
		array_free(&tables->columns[column]);
}
