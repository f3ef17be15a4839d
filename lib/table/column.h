/* SPDX-License-Identifier: MIT */
/* What a table knows about one of its columns. */
#ifndef TABLE_COLUMN_H
#define TABLE_COLUMN_H

#include "base/buffer.h"

enum {
	MAX_TABLE_COLUMNS = 64,
	MAX_COLUMN_NAME = 32,
};

enum cell_type {
	CELL_TEXT,
	CELL_WRITTEN, /* by the description itself, in the table's format */
	CELL_COUNT,
	CELL_ID, /* signed, and with no commas between its thousands */
	CELL_ADDRESS,
	CELL_TIME, /* microseconds since 1970, in UTC */
	CELL_REAL,
	CELL_BOOLEAN,
};

/* Only people see a difference: a share as a percentage, and nanoseconds as milliseconds. */
enum cell_unit {
	UNIT_NONE,
	UNIT_SHARE,
	UNIT_NANOSECONDS,
};

/* A narrow terminal loses the details first, and never what is essential. */
enum importance {
	DETAIL,
	USEFUL,
	IMPORTANT,
	ESSENTIAL,
};

/* What a label has that a narrow terminal can do without. */
enum label_extra {
	EXTRA_NONE,
	EXTRA_OBJECT,
	EXTRA_LIBRARY_LINE,
};

struct column_description {
	enum cell_type type;
	enum cell_unit unit;

	/* For programs. */
	const char *prefix, *name; /* with no name, it is for people only */
	bool is_extra;             /* so only a table that has chosen it has it */

	/* For people. */
	const char *heading; /* with none, it is for programs only */
	enum importance importance;
	const char *after; /* the heading to its left, if not the one described before it */
	enum label_extra extra;
	bool is_optional; /* so it is left out if none of its cells is known */
	bool is_numeric;  /* though its type is not, so it is aligned to the right */
	bool is_sentence; /* so it is never shortened, and may wrap. It must be the last */
	bool is_own_text; /* never text from a trace, so Markdown need not show it as code */
};

/* Members of a column_description, for a column that people see. */
#define SHOWN(text, how_important) .heading = (text), .importance = (how_important)
#define SHOWN_IF_KNOWN(text, how_important) SHOWN(text, how_important), .is_optional = true

/* A column's cells, each as one word: an integer, the bits of a double, or a text's address. */
struct held_cells {
	uint64_t *values;  /* of those that are known */
	uint8_t *is_known; /* by row */
	size_t known;
};

struct table_column {
	bool is_described, is_wanted;
	bool has_known_cell;
	struct held_cells held; /* if it has room for them, the cells go here */
	struct buffer array;    /* or here, as JSON, if the table has no document */
	struct column_description about;
	char name[MAX_COLUMN_NAME]; /* with its prefix */
};

#endif
