/* SPDX-License-Identifier: MIT */
/* The latency from one address to another. A clock is read only at taken branches. */
#include <string.h>

#include "analysis/latency/latency.h"
#include "base/error.h"

enum {
	FROM,
	TO,
	PLACE_COUNT
};

/* Where a branch's ends lie from a place, if they are within a range's length of it. */
enum side {
	TARGET_NOT_AFTER = 1 << 0,
	TARGET_AT = 1 << 1,
	SOURCE_NOT_BEFORE = 1 << 2,
	SOURCE_AT = 1 << 3,
};

struct sides {
	uint8_t of[PLACE_COUNT];
};

struct stopwatch {
	uint32_t branch; /* the last one, or NO_BRANCH */
	bool is_running;
	uint32_t row, length;
	uint64_t time;
	struct flow_count times;
};

struct timing {
	struct latency_report *report;
	const struct branch_table *branches;
	struct location places[PLACE_COUNT];
	ARRAY(struct sides) sides; /* by branch */
	ARRAY(bool) wanted;
	ARRAY(struct stopwatch) watches; /* by thread */
	bool failed;
};

/* Gives the address that a text means within the function of a branch's source. */
static bool means(struct symbolizer *symbolizer, const struct symbolized *source, const char *name,
		  uint64_t offset, uint64_t *address)
{
	struct span near = { .address = source->address - min_u64(source->address, MAX_RANGE_SIZE),
			     .size = min_u64(source->address, MAX_RANGE_SIZE) + 1 };
	bool is_address = strncmp(name, "0x", 2) == 0;

	if ((!is_address && !source->symbol) || !symbolizer_shows(symbolizer, source, 1) ||
	    !symbolizer_is_named(symbolizer, source->symbol,
				 source->symbol ? source->symbol->span : near, name))
		return false;
	*address = offset + (is_address ? strtoull(name, NULL, 16) : source->symbol->span.address);
	return true;
}

static int find_place(struct pebt_query *query, const char *text, struct location *place,
		      struct pebt_error *err)
{
	struct word name = word_of(text), suffix = word_split_last(&name, '+');
	uint64_t offset = 0, address;
	const char *function =
		name.text && word_take_prefix(&suffix, "0x") && word_to_hex(suffix, &offset)
			? arena_copy(&query_symbolizer(query)->arena, name.text, name.size)
			: text;
	bool found = false;

	if (!function)
		return error_no_memory(err);
	for (size_t i = 0; i < branch_table_count(&query_counts(query)->branches); i++) {
		struct location location =
			branch_table_branch(&query_counts(query)->branches, i).from;
		struct symbolized source = symbolize(query_symbolizer(query), location);

		if (!means(query_symbolizer(query), &source, function, offset, &address))
			continue;
		location.offset += address - source.address;
		if (found && (location_space(location) != location_space(*place) ||
			      location.offset != place->offset))
			return error_set(err, PEBT_EINVAL,
					 "%s: '%s' may mean several places; give a whole name, or "
					 "choose with --object",
					 query_name(query), text);
		*place = location;
		found = true;
	}
	return found ? 0
		     : error_set(err, PEBT_EINVAL,
				 "%s: no branch was taken in the function of '%s'; `pebt blocks` "
				 "shows what ran",
				 query_name(query), text);
}

static uint8_t sides_of(struct branch branch, struct location place)
{
	bool has_target = !range_fault_of(branch.to, place),
	     has_source = !range_fault_of(place, branch.from);

	return (uint8_t)((has_target ? TARGET_NOT_AFTER : 0) |
			 (has_target && branch.to.offset == place.offset ? TARGET_AT : 0) |
			 (has_source ? SOURCE_NOT_BEFORE : 0) |
			 (has_source && branch.from.offset == place.offset ? SOURCE_AT : 0));
}

static bool prepare(struct timing *timing)
{
	struct latency_report *report = timing->report;

	if (!array_resize(&timing->sides, branch_table_count(timing->branches)) ||
	    !array_resize(&timing->wanted, timing->sides.count))
		return false;
	for (size_t i = 0; i < timing->sides.count; i++) {
		for (int place = 0; place < PLACE_COUNT; place++)
			timing->sides.items[i].of[place] = sides_of(
				branch_table_branch(timing->branches, i), timing->places[place]);
		timing->wanted.items[i] = timing->sides.items[i].of[FROM] & TARGET_NOT_AFTER;
	}
	for (uint32_t kind = 0; kind < report->clock.kinds.count; kind++)
		if (!array_append(&report->rows,
				  ((struct latency_row){ .event_kind = kind,
							 .from = timing->places[FROM],
							 .to = timing->places[TO] })))
			return false;
	return true;
}

static void stop(struct timing *timing, struct stopwatch *watch, uint64_t value)
{
	if (watch->is_running)
		timing->failed |= !episodes_add(&timing->report->episodes, watch->row,
						watch->length, value, watch->times);
	watch->is_running = false;
}

/* Gives 0 unless the range from the last branch to this one holds the place; else its sides. */
static unsigned passes(const struct timing *timing, const struct stopwatch *watch, uint32_t branch,
		       int place)
{
	unsigned sides =
		(timing->sides.items[watch->branch].of[place] & (TARGET_NOT_AFTER | TARGET_AT)) |
		(timing->sides.items[branch].of[place] & (SOURCE_NOT_BEFORE | SOURCE_AT));

	if (!(sides & TARGET_NOT_AFTER && sides & SOURCE_NOT_BEFORE))
		return 0;
	timing->report->is_rounded |= !(sides & (TARGET_AT | SOURCE_AT));
	return sides;
}

static void take_range(struct timing *timing, struct stopwatch *watch, uint32_t branch,
		       uint64_t time)
{
	unsigned start = passes(timing, watch, branch, FROM),
		 end = passes(timing, watch, branch, TO);
	bool ends_first = !start || timing->places[TO].offset <= timing->places[FROM].offset;

	if (end && ends_first)
		stop(timing, watch, watch->time + (end & TARGET_AT ? 0 : time));
	watch->time += time;
	if (!start)
		return;
	stop(timing, watch, EPISODE_CUT);
	*watch =
		(struct stopwatch){ .is_running = true,
				    .row = branch_table_branch(timing->branches, branch).event_kind,
				    .time = start & SOURCE_AT && !(start & TARGET_AT) ? 0 : time,
				    .times = watch->times };
	tally_add(&timing->report->rows.items[watch->row].starts,
		  &(struct tally){ .count = watch->times.count, .weight = watch->times.weight });
	if (end && !ends_first)
		stop(timing, watch, time);
}

static bool take_stack(void *context, const struct numbered_stack *stack)
{
	struct timing *timing = context;
	const struct range_clock *clock = &timing->report->clock;
	struct stopwatch *watch;

	if (!array_extend(&timing->watches, stack->thread + 1))
		return false;
	watch = &timing->watches.items[stack->thread];
	if (!stack->follows) {
		stop(timing, watch, EPISODE_CUT);
		*watch = (struct stopwatch){ .branch = NO_BRANCH,
					     .times = { .count = stack->repeat,
							.weight = stack->weight } };
	}
	for (const struct numbered_entry *entry = stack->entries;
	     entry < stack->entries + stack->depth; entry++) {
		uint64_t time;

		if (watch->branch != NO_BRANCH && entry->branch != NO_BRANCH &&
		    clock->branches.items[entry->branch].has_ranges &&
		    range_clock_read(clock, watch->branch, *entry, &time)) {
			watch->length += !stack->thread;
			take_range(timing, watch, entry->branch, time);
		} else {
			stop(timing, watch, EPISODE_CUT);
		}
		watch->branch = entry->branch;
	}
	return !timing->failed;
}

int latency_between(struct latency_report *report, struct pebt_query *query, const char *from,
		    const char *to, struct pebt_error *err)
{
	struct timing timing = { .report = report, .branches = &query_counts(query)->branches };
	int ret = find_place(query, from, &timing.places[FROM], err);

	if (ret == 0 && (ret = find_place(query, to, &timing.places[TO], err)) == 0)
		ret = prepare(&timing) ? query_read_stacks(
						 query,
						 &(struct stack_reader){
							 .needs_cycles = report->clock.needs_cycles,
							 .wanted = timing.wanted.items,
							 .take = take_stack,
							 .context = &timing },
						 err)
				       : error_no_memory(err);
	array_each (watch, &timing.watches)
		stop(&timing, watch, EPISODE_CUT);
	if (ret == 0 && (timing.failed || !episodes_finish(&report->episodes) ||
			 !latency_report_rank(report, query)))
		ret = error_no_memory(err);
	array_free(&timing.sides);
	array_free(&timing.wanted);
	array_free(&timing.watches);
	return ret;
}
