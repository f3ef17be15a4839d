/* SPDX-License-Identifier: MIT */
/* Every option of every command, so that one word means one thing throughout. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include "base/array.h"
#include "table.h"

#define DEFAULT_TRACE "trace.pebt"
#define DEFAULT_PAGE "report.html"

/* 0 ends a command's list. */
enum option_id {
	OPTION_OUTPUT = 1,
	OPTION_NEW_TRACE,
	OPTION_SOURCE,
	OPTION_EVENT,
	OPTION_PERIOD,
	OPTION_FREQUENCY,
	OPTION_PID,
	OPTION_ALL_CPUS,
	OPTION_CPUS,
	OPTION_COUNT_ONLY,
	OPTION_BRANCH_ANY,
	OPTION_BRANCH_FILTER,
	OPTION_DEPTH,
	OPTION_NO_BRANCHES,
	OPTION_BTS,
	OPTION_EXACT,
	OPTION_ORDERED,
	OPTION_WITHIN,
	OPTION_ISA,
	OPTION_MEMORY,
	OPTION_LOAD_LATENCY,
	OPTION_DATA,
	OPTION_REGISTERS,
	OPTION_CALL_CHAINS,
	OPTION_DURATION,
	OPTION_MAX_SIZE,
	OPTION_DEVICE,
	OPTION_DRIVER,
	OPTION_FROM,
	OPTION_PEBS_FORMAT,
	OPTION_LBR_FORMAT,
	OPTION_LBR_DEPTH,
	OPTION_CORE,
	OPTION_COUNTERS,
	OPTION_LOADS,
	OPTION_STORES,
	OPTION_RAW_PERIOD,
	OPTION_LEVEL,
	OPTION_EMBED,
	OPTION_RECORD_FORMAT,
	OPTION_TABLE_FORMAT,
	OPTION_TOP,
	OPTION_BRANCH_SORT,
	OPTION_BRANCH_GROUPING,
	OPTION_RAW,
	OPTION_ANNOTATE,
	OPTION_BLOCK_SORT,
	OPTION_BLOCK_GROUPING,
	OPTION_BLOCK_FORMAT,
	OPTION_HOT_SORT,
	OPTION_HOT_GROUPING,
	OPTION_MEMORY_SORT,
	OPTION_MEMORY_GROUPING,
	OPTION_INSTRUCTIONS,
	OPTION_BINARY,
	OPTION_SYSROOT,
	OPTION_INPUT_LIST,
	OPTION_KEEP,
	OPTION_KEY_FILE,
	OPTION_SALT,
	OPTION_TO,
	OPTION_EXPORT,
	OPTION_TRACE_RECORDS,
	OPTION_FILE_OFFSETS,
	OPTION_FIELDS,
	OPTION_BASE,
	OPTION_NEW,
	OPTION_THRESHOLD,
	OPTION_METRIC,
	OPTION_RENAME,
	OPTION_DIFF_FORMAT,
	OPTION_PAGE,

	/* In the order of enum selection_key. */
	OPTION_SELECT_PID,
	OPTION_SELECT_TID,
	OPTION_SELECT_CPU,
	OPTION_SELECT_TIME,
	OPTION_SELECT_LATENCY,
	OPTION_SELECT_PRIVILEGE,
	OPTION_SELECT_COMM,
	OPTION_SELECT_EVENT,
	OPTION_SELECT_RECORDING,
	OPTION_SELECT_OBJECT,
	OPTION_SELECT_SYMBOL,
	OPTION_SELECT_ADDRESS,

	OPTION_MISPREDICTED,
	OPTION_ONE_IN,
	OPTION_INVERT,
	OPTION_THREADS,
	OPTION_QUIET,
	OPTION_HELP,
	OPTION_COUNT
};

struct option_value {
	bool given;
	uint64_t number; /* for a choice, its place in the option's list; for several, a bit for
			    each */
	const char *text;
	ARRAY(const char *) all; /* the text of each time that it was given */
};

struct options {
	const char *command;
	struct option_value values[OPTION_COUNT];
	char *const *operands; /* a NULL follows them */
	size_t operand_count;
	ARRAY(char *) kept_operands;
};

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	const enum option_id *options; /* besides those that all commands have */
	bool selects;                  /* so it has the selection options, and --files-from */
	bool has_two_sides;            /* so a list of inputs would be of neither */
	bool runs_program;             /* so the first operand ends the options */
	int (*run)(const struct options *options);
};

/* Parses the arguments that follow the command's name, and runs it. Gives the exit status. */
int command_main(const struct command *command, int argc, char **argv);

/* Without its dashes. */
const char *option_name(enum option_id id);

/* Reports it as wrong usage if the first of a list was given with one of the others. */
bool options_conflict(const struct options *options, const char *command,
		      const enum option_id *ids);

/* Prints the problem and where to find help. Gives STATUS_USAGE. */
int usage_error(const char *command, const char *format, ...) PRINTF_LIKE(2);

#endif
