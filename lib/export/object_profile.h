/* SPDX-License-Identifier: MIT */
/* What one kind of event saw of one object, in its link addresses: the input of an optimiser. */
#ifndef EXPORT_OBJECT_PROFILE_H
#define EXPORT_OBJECT_PROFILE_H

#include "base/sink.h"
#include "export/mean_period.h"
#include "query/counts/branch_counts.h"
#include "query/query.h"

/* The address of whatever lies in another object. */
#define OUTSIDE UINT64_MAX

struct profiled_branch {
	uint64_t from, to; /* at most one is OUTSIDE */
	struct tally tally;
};

struct profiled_range {
	uint64_t start, end; /* `end` is the first byte of its last instruction */
	uint64_t origin;     /* the source of the branch that led to it */
	uint64_t weight;
	bool follows_return, is_entered_from_outside;
};

struct profiled_ip {
	uint64_t address, weight;
};

/* BOLT counts a range in a PLT entry as a mismatch, and llvm-profgen takes the PLT for no code. */
enum plt_rule {
	PLT_IS_CODE,
	PLT_HAS_NO_RANGES,
	PLT_IS_OUTSIDE,
};

/* Set `counts`, `symbolizer` and `plt_rule`, and zero the rest. */
struct object_profile {
	const struct branch_counts *counts; /* made with ranges */
	struct symbolizer *symbolizer;
	enum plt_rule plt_rule;

	uint32_t object, event_kind;
	struct dso *dso;

	/* Each list is sorted by its items' address members, in order, and has no duplicates. */
	ARRAY(struct profiled_branch) branches;
	ARRAY(struct profiled_range) ranges;
	ARRAY(struct profiled_ip) ips;
	uint64_t stack_period, ip_period; /* the means, for count_at_period() */
	uint64_t used_entries, used_ips;
	struct range_totals range_totals; /* of all objects */
};

/*
 * Chooses the one object that the selection names, or else the most sampled program, and the kind
 * of event that saw most of it. A failure lists the objects that there are.
 */
int object_profile_choose(struct object_profile *profile, const struct selection *selection,
			  struct pebt_error *err);

/* Whether it takes that kind of event: the chosen one, on any core type. */
static inline bool object_profile_takes(const struct object_profile *profile, uint32_t event_kind)
{
	return identities_match_across_cores(profile->counts->identities, profile->event_kind,
					     event_kind);
}

/* Fills the lists, without the ranges that `pebt blocks` leaves out. False when memory runs out. */
bool object_profile_fill(struct object_profile *profile, struct pebt_query *query);

/* NULL if there is none. */
const struct profiled_branch *object_profile_branch(const struct object_profile *profile,
						    uint64_t from, uint64_t to);

void object_profile_free(struct object_profile *profile);

/* An object's profile as the text that BOLT, llvm-profgen and AutoFDO read. */

/*
 * For `perf2bolt --pa`. The profile must have been counted with origins. `as_traces` gives the
 * records that BOLT has read since version 21. False when memory runs out.
 */
bool write_bolt(const struct object_profile *profile, bool as_traces, struct sink *sink);

/* For `llvm-profgen --unsymbolized-profile --use-offset=0`. */
void write_llvm(const struct object_profile *profile, struct sink *sink);

/*
 * For `--profiler=text`. Version 0.19 counts from the first segment, later ones from the file's
 * start.
 */
void write_autofdo(const struct object_profile *profile, bool as_file_offsets, struct sink *sink);

/* Whether a range was entered from outside its function. BOLT then credits the call before it. The
 * counts must have been made with origins. */
bool range_is_entered_from_outside(const struct branch_counts *counts,
				   struct symbolizer *symbolizer, const struct range *range);

#endif
