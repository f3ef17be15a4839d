/* SPDX-License-Identifier: MIT */
/* Which samples a command uses. A zeroed selection takes them all. */
#ifndef QUERY_SELECT_SELECTION_H
#define QUERY_SELECT_SELECTION_H

#include "base/key_table.h"
#include "format/read/chunk_job.h"
#include "model/contents.h"
#include "query/select/criteria.h"

/* A filtered trace has a hash of these numbers, so a new key goes last. */
enum selection_key {
	SELECT_PID,
	SELECT_TID,
	SELECT_CPU,
	SELECT_TIME,
	SELECT_LATENCY,
	SELECT_PRIVILEGE,
	SELECT_COMM,
	SELECT_EVENT,
	SELECT_RECORDING,

	/* These are matched against the IP and both ends of each branch. */
	SELECT_OBJECT,
	SELECT_SYMBOL,
	SELECT_ADDRESS,

	SELECT_REGION,
	SELECT_UNDER,
	SELECT_KEY_COUNT
};

struct judged_function {
	struct span span;
	unsigned verdict;
};

/* What is needed to match --symbol and --addr against addresses in one object. */
struct judged_object {
	struct contents layout;                  /* its segments only */
	ARRAY(struct judged_function) functions; /* sorted; only those that an item names */
};

enum frame_part {
	FRAME_ALL, /* the real function, and those that were inlined at that place */
	FRAME_REAL,
	FRAME_INLINED_ANYWHERE, /* all that were inlined into the real function */
};

/* The samples that --under has judged. The threads that decode chunks add to it. */
struct chain_tally {
	_Atomic uint64_t samples;
	_Atomic uint64_t without_chain;
	_Atomic uint64_t cut; /* the callers that their chains lack might change the verdict */
};

struct selection {
	struct criterion criteria[SELECT_KEY_COUNT];
	bool needs_mispredict;
	bool is_inverted;
	bool takes_contexts; /* so --under may keep them in place of an exact trace's instructions
			      */
	uint64_t one_in;     /* 0 for all */
	struct arena arena;

	/* If selection_needs_survey(), query_survey() must fill these in before the pass. */
	struct key_table recordings; /* the ids of those that pass */
	/* Any thread may call it. It leaves `judged` if nothing is known. */
	int (*find_object)(void *survey, const struct batch *batch, uint32_t trace,
			   struct slot slot, const struct judged_object **judged,
			   struct pebt_error *err);
	/*
	 * For --under; any thread may call it. Gives the verdict on the functions that it is asked
	 * about, at an offset of an object that was found. Only an item that matches sets a bit.
	 */
	int (*judge_frame)(void *survey, const struct judged_object *object, uint64_t offset,
			   enum frame_part part, struct pebt_error *err);
	void *survey;
	struct chain_tally *chains;
};

/* `name` is that of the command-line option. `value` is NULL for one that takes none. */
int selection_add_named(struct selection *selection, const char *name, const char *value,
			struct pebt_error *err);

bool selection_is_empty(const struct selection *selection);

/*
 * Whether each event of each recording keeps its total, or is left out whole. Thinning does not
 * change a total, since it scales the periods.
 */
bool selection_keeps_whole_events(const struct selection *selection);

bool selection_names_code(const struct selection *selection);
bool selection_looks_at_stacks(const struct selection *selection);
bool selection_names_addresses(const struct selection *selection); /* --symbol or --addr */
bool selection_names_callers(const struct selection *selection);   /* --under */
bool selection_needs_objects(const struct selection *selection);   /* either of those */
bool selection_needs_survey(const struct selection *selection);

/* The verdicts on an object, which may be NULL, and on the names of a function. */
unsigned selection_on_object(const struct selection *selection, const char *path);
unsigned selection_on_symbol(const struct selection *selection, const struct symbol *symbol,
			     const char *plain);

/* The verdict on a region's own name. */
unsigned selection_on_region(const struct selection *selection, const struct pebt_region *region);

bool selection_passes_event(const struct selection *selection, const struct pebt_event *event);

/* `time` is on the samples' clock. */
bool selection_passes_time(const struct selection *selection,
			   const struct pebt_recording *recording, bool is_known, uint64_t time);

void selection_free(struct selection *selection);

/* The selection must outlive the filter, and must not change. */
struct scan_filter selection_filter(const struct selection *selection);

/* Clears `batch->kept` for the samples that fail. The batch's outline must be loaded. */
int judge_stacks(const struct selection *selection, struct batch *batch, uint32_t trace,
		 struct pebt_error *err);

/* The same for --under. It gives 1, or a failure. */
int judge_chains(const struct selection *selection, struct batch *batch, uint32_t trace,
		 struct pebt_error *err);

#endif
