/* SPDX-License-Identifier: MIT */
/*
 * The tables of a data chunk and their integer columns, which encoder and decoder both follow.
 * See "Data chunks" in format-spec/.
 */
#ifndef FORMAT_COLUMNS_SCHEMA_H
#define FORMAT_COLUMNS_SCHEMA_H

#include <stddef.h>
#include <stdint.h>

#include "format/columns/column_reader.h"
#include "format/columns/integers.h"

/* In the order that their row counts are stored. */
enum table {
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
	/* A cache, whose rows are in a column of their own, so that the two are only ever dropped
	 * together. */
	TABLE_IP_SUMS,
	TABLE_COUNT
};

/* A column must come after the column that holds its lane numbers. */
enum column {
	COLUMN_OBJECT_ID,
	COLUMN_OBJECT_PATH,
	COLUMN_OBJECT_ANCHOR,

	COLUMN_SLOT_OBJECT,
	COLUMN_SLOT_OFFSET,
	COLUMN_SLOT_LENGTH,
	COLUMN_SLOT_FLAGS,

	COLUMN_BINDING_PID,
	COLUMN_BINDING_SLOT,
	COLUMN_BINDING_START,

	COLUMN_CONTEXT_EVENT,
	COLUMN_CONTEXT_HAS,
	COLUMN_CONTEXT_PID,
	COLUMN_CONTEXT_TID,
	COLUMN_CONTEXT_CPU,
	COLUMN_CONTEXT_COMM,

	COLUMN_SITE_SLOT,
	COLUMN_SITE_DISPLACEMENT,

	COLUMN_CONTEXT,
	COLUMN_MODE,
	COLUMN_DEPTH,
	COLUMN_IP_BASE,
	COLUMN_IP_DISTANCE,
	COLUMN_IP_SITE,
	COLUMN_TIME,
	COLUMN_PERIOD,
	COLUMN_HW_INDEX,
	COLUMN_DATA_SLOT,
	COLUMN_DATA_DISPLACEMENT,
	COLUMN_PHYSICAL_ADDRESS,
	COLUMN_DATA_SOURCE,
	COLUMN_RAW_DATA_SOURCE,
	COLUMN_LATENCY,
	COLUMN_INSTRUCTION_LATENCY,
	COLUMN_RETIRE_LATENCY,
	COLUMN_TRANSACTION,
	COLUMN_COUNTER_MASK,
	COLUMN_TSC,
	COLUMN_REPEAT,
	COLUMN_DATA_PAGE_SIZE,
	COLUMN_CODE_PAGE_SIZE,
	COLUMN_CGROUP,
	COLUMN_TIME_ENABLED,
	COLUMN_TIME_RUNNING,
	COLUMN_REGION,
	COLUMN_CALLS,
	COLUMN_FRAME_COUNT,
	COLUMN_READING_COUNT,
	COLUMN_REGISTER_ABI,
	COLUMN_REGISTER_MASK,
	COLUMN_USER_REGISTER_ABI,
	COLUMN_USER_REGISTER_MASK,

	COLUMN_FRAME_SITE,

	COLUMN_INSTANCE_EVENT,
	COLUMN_INSTANCE_ID,

	COLUMN_READING_INSTANCE,
	COLUMN_READING_VALUE,
	COLUMN_READING_LOST,

	COLUMN_REGISTER_NUMBER, /* not stored: it follows from the masks */
	COLUMN_REGISTER_VALUE,

	COLUMN_SIDE_TYPE,
	COLUMN_SIDE_POSITION,
	COLUMN_SIDE_NAME,
	COLUMN_SIDE_OBJECT,
	COLUMN_SIDE_HAS,
	COLUMN_SIDE_FLAGS,
	COLUMN_SIDE_EVENT,
	COLUMN_SIDE_CPU,
	COLUMN_SIDE_PID,
	COLUMN_SIDE_TID,
	COLUMN_SIDE_PARENT_PID,
	COLUMN_SIDE_PARENT_TID,
	COLUMN_SIDE_TIME,
	COLUMN_SIDE_START,
	COLUMN_SIDE_LENGTH,
	COLUMN_SIDE_OFFSET,
	COLUMN_SIDE_PROTECTION,
	COLUMN_SIDE_MAP_FLAGS,
	COLUMN_SIDE_DEVICE_MAJOR,
	COLUMN_SIDE_DEVICE_MINOR,
	COLUMN_SIDE_INODE,
	COLUMN_SIDE_GENERATION,
	COLUMN_SIDE_COUNT,
	COLUMN_SIDE_TIME_ENABLED,
	COLUMN_SIDE_TIME_RUNNING,

	COLUMN_STYLE_FLAGS,
	COLUMN_STYLE_MARKS,

	COLUMN_NODE_FROM_SLOT,
	COLUMN_NODE_FROM_STEP,
	COLUMN_NODE_TO_SLOT,
	COLUMN_NODE_TO_ANCHOR,
	COLUMN_NODE_TO_GAP,
	COLUMN_NODE_DEGREE,

	COLUMN_ARC_STEP,
	COLUMN_ARC_STYLE,
	COLUMN_ARC_COUNT,
	COLUMN_ARC_MIN_CYCLES,
	COLUMN_ARC_CYCLES, /* this and the next are caches, which may be absent */
	COLUMN_ARC_WEIGHT,

	COLUMN_ROOT_CHOICE,
	COLUMN_WIDE_CHOICE,
	COLUMN_LONG_CYCLES,

	COLUMN_SUM_KIND,
	COLUMN_SUM_SLOT,
	COLUMN_SUM_STEP,
	COLUMN_SUM_COUNT,
	COLUMN_SUM_WEIGHT,

	COLUMN_COUNT,
	COLUMN_NONE = COLUMN_COUNT
};

/* The columns that hold bytes rather than integers. */
#define ROWS_COLUMN "rows"
#define IP_SUM_ROWS_COLUMN "qrow"
#define STRINGS_COLUMN "strs"
#define BUILD_IDS_COLUMN "obid"
#define CYCLES_COLUMN "cycl"

enum {
	MAX_ENTRIES = 1 << 23
};

/* The base address that an IP is stored relative to. */
enum ip_base {
	IP_AT_SITE,
	IP_FROM_NEWEST_TARGET,
	IP_FROM_NEWEST_SOURCE,
	IP_FROM_OLDEST_SOURCE,
};

enum bound_kind {
	BOUND_BITS,         /* `bound` is the width of the values */
	BOUND_ROW,          /* a row of the table `bound` */
	BOUND_OPTIONAL_ROW, /* such a row plus 1, or 0 */
};

struct column_spec {
	const char *name;
	enum table table;
	enum integer_kind kind;
	enum column lanes;
	enum bound_kind bound_kind;
	unsigned bound;
};

/* A member of a public struct that is stored as it is. */
struct plain_field {
	enum column column;
	uint32_t needs; /* the PEBT_HAS_* bit that says it is known; 0 if it is always known */
	size_t offset, size;
};

struct tables {
	uint32_t rows[TABLE_COUNT];
	u64_array
		/* A column may be shorter than its table; the missing values are 0. */
		columns[COLUMN_COUNT];
};

extern const struct column_spec column_specs[COLUMN_COUNT];
extern const uint32_t table_limits[TABLE_COUNT];

/* Both lists end with an item whose column is COLUMN_NONE. */
extern const struct plain_field sample_fields[], sideband_fields[];

extern const uint32_t known_sample_bits, known_sideband_bits;

struct lanes tables_lanes(const struct tables *tables, enum column column);

/* The lane of the lowest register in a mask. */
static inline uint64_t register_lane(uint64_t mask, bool user)
{
	return (uint64_t)__builtin_ctzll(mask) + (user ? 64 : 0);
}

static inline uint64_t tables_get(const struct tables *tables, enum column column, size_t row)
{
	return column_value(&tables->columns[column], row);
}

/* False when memory runs out. */
static ALWAYS_INLINE bool tables_set(struct tables *tables, enum column column, size_t row,
				     uint64_t value)
{
	u64_array *values = &tables->columns[column];

	if (row == values->count)
		return !value || array_append(values, value);
	if (row > values->count && !value)
		return true;
	return array_extend(values, row + 1) && (values->items[row] = value, true);
}

/* Empties the tables, but keeps their memory. */
void tables_clear(struct tables *tables);

/* Frees the columns of a large table that is no longer needed. Its row count stays. */
void tables_free_columns(struct tables *tables, enum table table);
void tables_free(struct tables *tables);

#endif
