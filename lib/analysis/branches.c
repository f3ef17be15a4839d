/* SPDX-License-Identifier: MIT */
#include "analysis/branches.h"

#include "base/sort.h"

/* The offset of a group that stands for a whole object, or for all of its unnamed code. */
#define ANYWHERE UINT64_MAX

struct tied_branch {
	uint64_t weight;
	const char *from_path, *to_path;
	struct branch branch;
	uint32_t number;
};

typedef ARRAY(struct sort_item) sort_array;

static void offer_witnesses(const struct branch_report *report)
{
	for (size_t i = 0; i < report->counts->tallies.count; i++) {
		struct branch branch = branch_counts_branch(report->counts, i);

		if (symbolizer_wants_witness(report->symbolizer, branch.from.object))
			symbolizer_add_witness(report->symbolizer, branch.from, branch.to);
	}
}

static struct location group_of(const struct branch_report *report, struct location location)
{
	struct site site = { 0 };

	if (report->grouping == BY_FUNCTION)
		site = symbolizer_site(report->symbolizer, location);
	location.offset = site.symbol ? location.offset - (site.address - site.symbol->span.address)
				      : ANYWHERE;
	return location;
}

static bool make_groups(struct branch_report *report)
{
	const struct branch_counts *counts = report->counts;

	for (size_t i = 0; i < counts->tallies.count; i++) {
		struct branch branch = branch_counts_branch(counts, i);

		branch.from = group_of(report, branch.from);
		branch.to = group_of(report, branch.to);
		if (!branch_counts_add(&report->groups, branch, &counts->tallies.items[i]))
			return false;
	}
	report->counts = &report->groups;
	return true;
}

/* The bits of doubles that are not negative sort as the numbers do. Unknown goes below 0. */
static uint64_t ratio_score(uint64_t part, uint64_t whole)
{
	double ratio = whole ? (double)part / (double)whole : 0;
	uint64_t bits;

	memcpy(&bits, &ratio, sizeof(bits));
	return bits + (whole != 0);
}

static uint64_t score(const struct tally *tally, enum branch_order order)
{
	switch (order) {
	case ORDER_COUNT:
		return tally->count;
	case ORDER_MISPREDICTS:
		return tally->mispredicts;
	case ORDER_MISPREDICT_RATE:
		return ratio_score(tally->mispredicts, tally->predictions);
	case ORDER_MEAN_CYCLES:
		return ratio_score(tally->cycles, tally->timed);
	case ORDER_TOTAL_CYCLES:
		return tally->cycles;
	default:
		return tally->weight;
	}
}

static int compare_tied(const void *a_item, const void *b_item)
{
	const struct tied_branch *a = a_item, *b = b_item;
	int order = compare_u64(b->weight, a->weight);

	if (!order)
		order = strcmp(a->from_path, b->from_path);
	if (!order)
		order = compare_u64(a->branch.from.offset, b->branch.from.offset);
	if (!order)
		order = strcmp(a->to_path, b->to_path);
	if (!order)
		order = compare_u64(a->branch.to.offset, b->branch.to.offset);
	return order ? order : compare_u64(a->number, b->number);
}

static const char *path_of(const struct branch_report *report, struct location location)
{
	return location.object ? catalog_object(report->symbolizer->catalog, location.object)->path
			       : "";
}

/* Ties are broken by what the rows show, so that the order does not depend on the chunks. */
static bool take_tied(const struct branch_report *report, const struct sort_item *items,
		      size_t count, struct ranking *ranking)
{
	ARRAY(struct tied_branch) tied = { 0 };
	bool ok = array_resize(&tied, count);

	for (size_t i = 0; ok && i < count; i++) {
		struct branch branch = branch_counts_branch(report->counts, items[i].value);

		tied.items[i] =
			(struct tied_branch){ report->counts->tallies.items[items[i].value].weight,
					      path_of(report, branch.from),
					      path_of(report, branch.to), branch,
					      (uint32_t)items[i].value };
	}
	if (ok)
		array_sort(&tied, compare_tied);
	for (size_t i = 0; ok && i < count && (!report->top || ranking->top.count < report->top);
	     i++)
		ok = array_append(&ranking->top, tied.items[i].number);
	array_free(&tied);
	return ok;
}

static bool rank(const struct branch_report *report, uint32_t kind, sort_array *items,
		 struct ranking *ranking)
{
	const struct branch_counts *counts = report->counts;

	items->count = 0;
	for (size_t i = 0; i < counts->tallies.count; i++) {
		const struct tally *tally = &counts->tallies.items[i];

		if (branch_counts_branch(counts, i).event_kind != kind)
			continue;
		tally_add(&ranking->total, tally);
		if (!array_append(items, ((struct sort_item){ ~score(tally, report->order), i })))
			return false;
	}
	ranking->distinct = items->count;
	if (!sort_items(items->items, items->count))
		return false;
	for (size_t first = 0, end; first < items->count && (!report->top || first < report->top);
	     first = end) {
		for (end = first + 1;
		     end < items->count && items->items[end].key == items->items[first].key;)
			end++;
		if (!take_tied(report, &items->items[first], end - first, ranking))
			return false;
	}
	return true;
}

bool branch_report_make(struct branch_report *report, struct branch_counts *counts)
{
	const struct identities *identities = &counts->identities;
	sort_array items = { 0 };
	bool ok;

	report->counts = counts;
	offer_witnesses(report);
	ok = (report->grouping == BY_BRANCH || make_groups(report)) &&
	     array_reset(&report->rankings, identities->events.count);
	for (uint32_t kind = 0; ok && kind < report->rankings.count; kind++) {
		report->rankings.items[kind].event = identities_event(identities, kind);
		ok = rank(report, kind, &items, &report->rankings.items[kind]);
	}
	array_free(&items);
	return ok;
}

static struct site site_of(const struct branch_report *report, struct location location,
			   bool *has_address)
{
	*has_address = report->grouping == BY_BRANCH || location.offset != ANYWHERE;
	if (*has_address)
		return symbolizer_site(report->symbolizer, location);
	return (struct site){ .object = location.object ? path_of(report, location) : NULL };
}

/* What the hardware said, if it always said the same; else what the code says. */
static enum branch_type type_of(const struct branch_report *report, struct branch branch,
				const struct tally *tally)
{
	uint32_t known_types = tally->types & ~(1U << BRANCH_UNKNOWN);
	struct instruction instruction;

	if (report->grouping != BY_BRANCH)
		return BRANCH_UNKNOWN;
	if (bit_count(known_types) == 1)
		return (enum branch_type)(bit_length(known_types) - 1);
	return symbolizer_instruction(report->symbolizer, branch.from, &instruction)
		       ? instruction.type
		       : BRANCH_UNKNOWN;
}

struct branch_row branch_report_row(const struct branch_report *report, uint32_t number)
{
	struct branch branch = branch_counts_branch(report->counts, number);
	struct branch_row row = { .tally = &report->counts->tallies.items[number] };

	row.from = site_of(report, branch.from, &row.has_from_address);
	row.to = site_of(report, branch.to, &row.has_to_address);
	row.type = type_of(report, branch, row.tally);
	return row;
}

void branch_report_free(struct branch_report *report)
{
	for (size_t i = 0; i < report->rankings.count; i++)
		array_free(&report->rankings.items[i].top);
	array_free(&report->rankings);
	branch_counts_free(&report->groups);
}
