/* SPDX-License-Identifier: MIT */
#include "export/object_profile.h"

#include "program/program.h"

static bool range_follows_return(const struct branch_counts *counts, struct symbolizer *symbolizer,
				 const struct range *range)
{
	const struct branch_table *table = &counts->branches;
	struct symbolized source;
	struct tally origin;

	if (!range->origin)
		return false;
	source = symbolize(symbolizer, branch_table_branch(table, range->origin - 1U).from);
	origin = branch_table_tally(table, range->origin - 1);
	return symbolized_branch_type(&source, &origin) == BRANCH_RETURN;
}

bool range_is_entered_from_outside(const struct branch_counts *counts,
				   struct symbolizer *symbolizer, const struct range *range)
{
	struct location start = branch_table_branch(&counts->branches, range->branch).from, origin;
	struct symbolized where;
	uint64_t address;

	if (!range->origin)
		return true;
	start.offset = range->start;
	where = symbolize(symbolizer, start);
	origin = branch_table_branch(&counts->branches, range->origin - 1U).from;
	if (!where.dso || location_space(origin) != location_space(start) ||
	    !dso_address(where.dso, origin.offset, &address))
		return true;
	return where.symbol ? !span_holds(where.symbol->span, address)
			    : range_follows_return(counts, symbolizer, range);
}

static bool is_in_plt(const struct object_profile *profile, uint64_t address)
{
	return symbol_is_plt_entry(dso_function(profile->dso, address));
}

static uint64_t address_of(const struct object_profile *profile, struct location location)
{
	uint64_t address;

	if (location.object != profile->object || location.is_run_time ||
	    !dso_address(profile->dso, location.offset, &address))
		return OUTSIDE;
	return profile->plt_rule == PLT_IS_OUTSIDE && is_in_plt(profile, address) ? OUTSIDE
										  : address;
}

static uint64_t mean_period_in(const struct object_profile *profile,
			       const struct branch_table *table)
{
	struct tally all = { 0 };

	for (size_t i = 0; i < branch_table_count(table); i++) {
		const struct tally tally = branch_table_tally(table, i);
		struct branch branch = branch_table_branch(table, i);

		if (branch.from.object == profile->object && !branch.from.is_run_time &&
		    object_profile_takes(profile, branch.event_kind))
			tally_add(&all, &tally);
	}
	return mean_period(&all);
}

static int compare_branches(const void *first, const void *second)
{
	const struct profiled_branch *a = first, *b = second;

	return a->from != b->from ? compare_u64(a->from, b->from) : compare_u64(a->to, b->to);
}

static bool list_branches(struct object_profile *profile)
{
	const struct branch_table *table = &profile->counts->branches;
	size_t kept = 0;

	for (size_t i = 0; i < branch_table_count(table); i++) {
		struct branch branch = branch_table_branch(table, i);
		struct profiled_branch item = { .from = address_of(profile, branch.from),
						.to = address_of(profile, branch.to),
						.tally = branch_table_tally(table, i) };

		if (!object_profile_takes(profile, branch.event_kind) ||
		    (item.from & item.to) == OUTSIDE || !item.tally.count)
			continue;
		profile->used_entries = saturating_add(profile->used_entries, item.tally.count);
		if (!array_append(&profile->branches, item))
			return false;
	}
	array_sort(&profile->branches, compare_branches);
	array_each (item, &profile->branches) {
		struct profiled_branch *last = &profile->branches.items[kept - (kept > 0)];

		if (!kept || compare_branches(last, item))
			profile->branches.items[kept++] = *item;
		else
			tally_add(&last->tally, &item->tally);
	}
	profile->branches.count = kept;
	return true;
}

static int compare_ranges(const void *first, const void *second)
{
	const struct profiled_range *a = first, *b = second;

	return a->start != b->start ? compare_u64(a->start, b->start)
	       : a->end != b->end   ? compare_u64(a->end, b->end)
				    : compare_u64(a->origin, b->origin);
}

static bool add_range(struct object_profile *profile, const struct range *range)
{
	const struct branch_table *table = &profile->counts->branches;
	struct branch last = branch_table_branch(table, range->branch);
	struct profiled_range item = { .end = address_of(profile, last.from),
				       .origin = OUTSIDE,
				       .weight = range->tally.weight };

	if (!object_profile_takes(profile, last.event_kind) || item.end == OUTSIDE ||
	    (profile->plt_rule == PLT_HAS_NO_RANGES && is_in_plt(profile, item.end)))
		return true;
	item.start = item.end - (last.from.offset - range->start);
	if (range->origin)
		item.origin =
			address_of(profile, branch_table_branch(table, range->origin - 1U).from);
	item.follows_return = range_follows_return(profile->counts, profile->symbolizer, range);
	item.is_entered_from_outside =
		range_is_entered_from_outside(profile->counts, profile->symbolizer, range);
	return array_append(&profile->ranges, item);
}

static bool list_ranges(struct object_profile *profile, struct pebt_query *query)
{
	const struct block_counts *blocks = program_blocks(query);
	bool ok = blocks;
	size_t kept = 0;

	for (size_t i = 0; ok && i < blocks->sound.count; i++) {
		const struct range range = sound_range_of(blocks, i);

		ok = add_range(profile, &range);
	}
	for (uint32_t kind = 0; ok && kind < blocks->kinds.count; kind++)
		if (object_profile_takes(profile, kind))
			range_totals_merge(&profile->range_totals,
					   &blocks->kinds.items[kind].ranges);
	array_sort(&profile->ranges, compare_ranges);
	array_each (item, &profile->ranges) {
		struct profiled_range *last = &profile->ranges.items[kept - (kept > 0)];

		if (!kept || compare_ranges(last, item))
			profile->ranges.items[kept++] = *item;
		else
			last->weight = saturating_add(last->weight, item->weight);
	}
	profile->ranges.count = kept;
	return ok;
}

static int compare_ips(const void *first, const void *second)
{
	return compare_u64(((const struct profiled_ip *)first)->address,
			   ((const struct profiled_ip *)second)->address);
}

static bool list_ips(struct object_profile *profile)
{
	const struct branch_table *table = &profile->counts->ips;
	size_t kept = 0;

	for (size_t i = 0; i < branch_table_count(table); i++) {
		const struct tally tally = branch_table_tally(table, i);
		struct branch ip = branch_table_branch(table, i);
		struct profiled_ip item = { .address = address_of(profile, ip.from),
					    .weight = tally.weight };

		if (!object_profile_takes(profile, ip.event_kind) || item.address == OUTSIDE)
			continue;
		profile->used_ips = saturating_add(profile->used_ips, tally.count);
		if (!array_append(&profile->ips, item))
			return false;
	}
	array_sort(&profile->ips, compare_ips);
	array_each (item, &profile->ips) {
		struct profiled_ip *last = &profile->ips.items[kept - (kept > 0)];

		if (!kept || last->address != item->address)
			profile->ips.items[kept++] = *item;
		else
			last->weight = saturating_add(last->weight, item->weight);
	}
	profile->ips.count = kept;
	return true;
}

bool object_profile_fill(struct object_profile *profile, struct pebt_query *query)
{
	profile->stack_period = mean_period_in(profile, &profile->counts->branches);
	profile->ip_period = mean_period_in(profile, &profile->counts->ips);
	return list_branches(profile) && list_ranges(profile, query) && list_ips(profile);
}

const struct profiled_branch *object_profile_branch(const struct object_profile *profile,
						    uint64_t from, uint64_t to)
{
	const struct profiled_branch key = { .from = from, .to = to };

	return profile->branches.count
		       ? bsearch(&key, profile->branches.items, profile->branches.count,
				 sizeof(key), compare_branches)
		       : NULL;
}

void object_profile_free(struct object_profile *profile)
{
	array_free(&profile->branches);
	array_free(&profile->ranges);
	array_free(&profile->ips);
}
