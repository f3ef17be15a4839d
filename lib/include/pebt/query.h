/* SPDX-License-Identifier: MIT */
/*
 * Writing an analysis. A query opens what the commands open, applies a selection, reads each chunk
 * once for all of its analyses, and names addresses. Use it from one thread at a time.
 *
 *	pebt_query_open(), pebt_query_select() and pebt_query_add(), pebt_query_run(),
 *	pebt_query_symbol() and pebt_query_line(), pebt_query_close()
 */
#ifndef INCLUDE_PEBT_QUERY_H
#define INCLUDE_PEBT_QUERY_H

#include <pebt/error.h>
#include <pebt/recording.h>
#include <pebt/sample.h>
#include <pebt/version.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pebt_query;

/** May grow at its end: zero it and set `size` to its sizeof. The query copies the texts. */
struct pebt_query_options {
	size_t size;
	const char *const *binaries; /* recorded binaries or their debug files, as for --binary */
	size_t binary_count;
	const char *sysroot; /* as for --sysroot, or NULL */

	/* Is told what a user should know, such as damage. May be NULL, or called by another
	 * thread. */
	void (*note)(void *context, const char *text);
	void *context;
	uint32_t threads; /* 0 for one on each core */
	uint32_t unused;  /* so that a later member adds to the size */
};

/** An address in terms that hold across processes and recordings. Equal ones have equal bytes. */
struct pebt_location {
	uint64_t offset; /* in the object's file; or the address itself, if it is a run-time one */
	uint32_t object; /* 0 for unmapped memory */
	uint32_t is_run_time; /* 1 if no file stands behind it */
};

/** All the entries of the branch stacks that have one event, source and target. */
struct pebt_counted_branch {
	size_t size;
	uint32_t event; /* see pebt_query_event() */
	uint32_t type;  /* as PEBT_BRANCH_TYPE() gives it; 0 unless the entries say, and agree */
	struct pebt_location from, to;
	uint64_t count;
	uint64_t weight; /* the same, with each entry weighted by its sample's period */
	uint64_t mispredicts, predictions; /* the second counts entries whose prediction is known */
	uint64_t cycles, timed;            /* their sum, and the entries that have them */
};

/** Bits of pebt_analysis.needs. */
enum {
	/* Without it a sample has only its newest branch, untimed, unless its stack holds open
	 * calls. */
	PEBT_NEEDS_STACKS = 1 << 0,
};

/**
 * struct pebt_analysis - What is to be done with the inputs.
 * @take_sample: gets each selected sample in its stored order, with the number of its event.
 * @take_sideband: gets the side-band among them. A selection may leave some out.
 * @take_branch: gets each distinct branch once all is read, without the hardware's artefacts.
 *
 * Any of them may be NULL, and what no analysis takes is not decoded. So branches alone are by far
 * the quickest. They are called on the thread that runs the query, and what they are given lives
 * until they return. They give 0 to go on, or a negated PEBT_E* code, which ends the run.
 *
 * May grow at its end: zero it and set `size` to its sizeof.
 */
struct pebt_analysis {
	size_t size;
	uint64_t needs;
	void *context;
	int (*take_sample)(void *context, const struct pebt_sample *sample, uint32_t event,
			   struct pebt_error *err);
	int (*take_sideband)(void *context, const struct pebt_sideband *record,
			     struct pebt_error *err);
	int (*take_branch)(void *context, const struct pebt_counted_branch *branch,
			   struct pebt_error *err);
};

/** What is at a location. Unknown texts are NULL, and the others live as long as the query. */
struct pebt_symbol {
	const char *object; /* its recorded path */
	const char *name;   /* of its function, demangled */
	const char *mangled_name;
	uint64_t address; /* the link address, as objdump shows it, if that is known; else the
			     offset */
	struct pebt_location start; /* of its function; the offset is UINT64_MAX if it is in none */
};

/**
 * pebt_query_open() - Get ready to read some inputs.
 * @paths: traces, perf.data files, or `perf script` texts. "-" is standard input.
 * @options: may be NULL.
 * @query: receives the query, to be freed with pebt_query_close().
 *
 * The inputs are not opened until the query runs. A sample that is in several of them counts once.
 *
 * Return: 0, -PEBT_EINVAL or -PEBT_ENOMEM.
 * Since: 0.2
 */
int pebt_query_open(const char *const *paths, size_t path_count,
		    const struct pebt_query_options *options, struct pebt_query **query,
		    struct pebt_error *err);

/**
 * pebt_query_select() - Heed only some samples.
 * @name: that of a selection option of the commands, without its dashes, such as "symbol".
 * @value: as that option takes it, such as "main,parse_*". NULL if it takes none.
 *
 * Return: 0, -PEBT_EINVAL or -PEBT_ENOMEM.
 * Since: 0.2
 */
int pebt_query_select(struct pebt_query *query, const char *name, const char *value,
		      struct pebt_error *err);

/**
 * pebt_query_add() - Add a copy of an analysis to those that the run will feed.
 *
 * Return: 0, -PEBT_EINVAL or -PEBT_ENOMEM.
 * Since: 0.2
 */
int pebt_query_add(struct pebt_query *query, const struct pebt_analysis *analysis,
		   struct pebt_error *err);

/**
 * pebt_query_run() - Read the inputs, and feed every analysis. A query runs once.
 *
 * Return: 0; 1 if an input was cut short or damaged, so that the analyses got only the rest; what
 * an analysis failed with; or the code for an input that cannot be read at all.
 * Since: 0.2
 */
int pebt_query_run(struct pebt_query *query, struct pebt_error *err);

/**
 * pebt_query_event() - Look up an event by the number that an analysis was given.
 *
 * The events of all recordings that count the same thing have one number, from 0. Never add up the
 * samples of different ones.
 *
 * Return: the event, which lives as long as @query, or NULL if there is none.
 * Since: 0.2
 */
const struct pebt_event *pebt_query_event(const struct pebt_query *query, uint32_t event);

/**
 * pebt_query_locate() - Make a location of one of a sample's addresses, and its mapping.
 *
 * A trace names its addresses after its samples, so keep these until the query has run.
 *
 * Since: 0.2
 */
struct pebt_location pebt_query_locate(uint64_t address, const struct pebt_mapping *mapping);

/**
 * pebt_query_locate_sample() - Give the location to which a sample with an IP belongs.
 *
 * That is its IP's, unless early PEBS has put the IP just past a taken branch.
 *
 * Since: 0.2
 */
struct pebt_location pebt_query_locate_sample(const struct pebt_query *query,
					      const struct pebt_sample *sample);

/**
 * pebt_query_symbol() - Name a location, by what the inputs carry, and else by the binaries.
 *
 * Return: 0, -PEBT_EINVAL if the inputs have not all been read yet, or -PEBT_ENOMEM.
 * Since: 0.2
 */
int pebt_query_symbol(struct pebt_query *query, struct pebt_location location,
		      struct pebt_symbol *symbol, struct pebt_error *err);

/**
 * pebt_query_line() - Give a location's source line.
 * @file: receives a path that lives as long as @query, or NULL if the line is not known.
 *
 * Return: as pebt_query_symbol().
 * Since: 0.2
 */
int pebt_query_line(struct pebt_query *query, struct pebt_location location, const char **file,
		    uint32_t *line, struct pebt_error *err);

/**
 * pebt_query_close() - Free a query. NULL is allowed.
 *
 * Since: 0.2
 */
void pebt_query_close(struct pebt_query *query);

#ifdef __cplusplus
}
#endif

#endif
