/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "compare/steps.h"
#include "program/loops/control_flow.h"

/*
 * The cause of a change in the whole program is sought in so many of its functions, for each
 * reason.
 */
enum {
	MOST_SUSPECTS = 20
};

/* The tests of the functions follow that of their total. */
static bool mark_most_changed(const struct comparison *comparison, const struct finding *total,
			      subject_marks *suspects)
{
	const struct finding *end = comparison->findings.items + comparison->findings.count;
	double direction = direction_of(total->verdict);
	sort_list order = { 0 };
	bool ok = true;

	for (const struct finding *part = total + 1;
	     ok && part < end && comparison->index.subjects.items[part->subject].object; part++)
		if (part->impact * direction > 0)
			ok = array_append(
				&order,
				((struct sort_item){
					.key = ~(uint64_t)(fmin(fabs(part->impact), 1e6) * 1e12),
					.value = part->subject }));
	ok = ok && sort_items(order.items, order.count);
	for (size_t i = 0; ok && i < order.count && i < MOST_SUSPECTS; i++)
		suspects->items[order.items[i].value] = true;
	array_free(&order);
	return ok;
}

bool mark_suspects(const struct comparison *comparison, subject_marks *suspects)
{
	array_each (finding, &comparison->findings) {
		if (!finding->verdict)
			continue;
		if (!array_extend(suspects, comparison->index.subjects.count) ||
		    (!comparison->index.subjects.items[finding->subject].object &&
		     !mark_most_changed(comparison, finding, suspects)))
			return false;
		suspects->items[finding->subject] = true;
	}
	array_each (blame, &comparison->blames) {
		if (!array_extend(suspects, comparison->index.subjects.count))
			return false;
		suspects->items[blame->measured] = true;
	}
	for (enum side side = BASE; suspects->count && side < SIDE_COUNT; side++)
		for (size_t i = 0; i < comparison->only_in[side].count && i < MOST_SUSPECTS; i++)
			suspects->items[comparison->only_in[side].items[i].subject] = true;
	return true;
}

struct search {
	struct comparison *comparison;
	enum metric metric;
	double direction;    /* 1 for a rise, and -1 for a fall */
	double overall_base; /* stands in for the mean of a part that the base lacks */
	double greatest;
	struct cause best;
};

static double value_of(const struct search *search, const struct code_part *part, enum side side)
{
	if (metric_is_mean(search->metric))
		return part && part->b[side] > 0 ? part->a[side] / part->b[side] : NAN;
	return part ? part->a[side] / (double)search->comparison->run_counts[side] : 0;
}

static void consider(struct search *search, uint32_t subject, const struct code_part *part)
{
	const struct code_part *partner = part_numbered(&search->comparison->index, part->partner);
	bool is_new = part_is_on(part, NEW);
	struct cause cause = { .subject = subject,
			       .parts = { is_new ? partner : part, is_new ? part : partner } };
	double excess;

	for (enum side side = BASE; side < SIDE_COUNT; side++)
		cause.values[side] = value_of(search, cause.parts[side], side);
	if (search->metric == METRIC_CYCLES && (!partner || part->match == MATCH_LINE))
		return;
	excess = cause.values[NEW] -
		 (isnan(cause.values[BASE]) ? search->overall_base : cause.values[BASE]);
	if (metric_is_mean(search->metric))
		excess = cause.parts[NEW] ? excess * cause.parts[NEW]->b[NEW] : 0;
	if (excess * search->direction > search->greatest) {
		search->greatest = excess * search->direction;
		search->best = cause;
	}
}

/* Code with no name is matched by address, so in another build all of it would seem to be new. */
static bool has_unmatchable_parts(const struct comparison *comparison,
				  const struct subject *subject)
{
	return subject->object && !subject->function && subject->is_seen[BASE] &&
	       subject->is_seen[NEW] && builds_of(&comparison->builds, subject)->has_several;
}

static bool search_subject(struct search *search, uint32_t subject)
{
	struct code_index *index = &search->comparison->index;

	if (has_unmatchable_parts(search->comparison, &index->subjects.items[subject]))
		return true;

	if (!code_index_match(index, subject, search->metric))
		return false;
	for (const struct code_part *part = part_numbered(
		     index, index->subjects.items[subject].last_parts[search->metric]);
	     part; part = part_numbered(index, part->previous))
		consider(search, subject, part);
	return true;
}

/* Entries come at random, so the logarithm of a mean has a variance of about 1 / entries. */
static bool is_beyond_chance(const struct search *search, const struct code_part *base,
			     const struct code_part *new, double log_ratio)
{
	const double deviations = 4;
	uint32_t event = search->comparison->index.subjects.items[search->best.subject].event;
	bool is_exact = true;

	array_each (run, &search->comparison->runs)
		is_exact &= event < run->events.count && run->events.items[event].is_exact;
	return is_exact || log_ratio > deviations * sqrt(1 / base->b[BASE] + 1 / new->b[NEW]);
}

/*
 * Of the loops around the cause, finds the one whose trips explain most of it, and at least half.
 */
static bool find_loop(struct search *search, const struct difference *whole)
{
	struct code_index *index = &search->comparison->index;
	struct cause *cause = &search->best;
	const struct code_part *part = cause->parts[NEW] ? cause->parts[NEW] : cause->parts[BASE];
	const double *values =
		cause->values[BASE] > 0 && cause->values[NEW] > 0 ? cause->values : whole->values;
	double greatest = fabs(log(values[NEW] / values[BASE])) / 2;

	if (!part || !part->loop || metric_is_mean(search->metric))
		return true;
	if (!code_index_match(index, cause->subject, LOOP_PARTS))
		return false;
	/*
	 * Runs may nest the loops of irreducible code differently, so the chain could be a circle.
	 */
	for (int depth = 0; depth < MAX_LOOP_DEPTH && (part = part_numbered(index, part->loop));
	     depth++) {
		const struct code_part *partner = part_numbered(index, part->partner),
				       *new = part_is_on(part, NEW) ? part : partner,
				       *base = part_is_on(part, NEW) ? partner : part;
		double before, after, log_ratio;

		if (!partner)
			continue;
		before = base->a[BASE] / base->b[BASE];
		after = new->a[NEW] / new->b[NEW];
		log_ratio = search->direction * log(after / before);
		if (log_ratio > greatest && is_beyond_chance(search, base, new, log_ratio)) {
			greatest = log_ratio;
			cause->loop = new;
			cause->trips[BASE] = before;
			cause->trips[NEW] = after;
		}
	}
	return true;
}

bool find_cause(struct comparison *comparison, struct finding *finding)
{
	const struct subject *subjects = comparison->index.subjects.items,
			     *own = &subjects[finding->subject];
	struct search search = { .comparison = comparison,
				 .metric = finding->metric == METRIC_SHARE ? METRIC_EVENTS
									   : finding->metric,
				 .direction = direction_of(finding->verdict),
				 .overall_base = finding->difference.values[BASE] };
	bool ok = search_subject(&search, finding->subject);

	for (uint32_t i = 0; ok && !own->object && i < comparison->index.subjects.count; i++)
		ok = subjects[i].total != finding->subject || search_subject(&search, i);
	ok = ok && find_loop(&search, &finding->difference);
	finding->cause = search.best;
	return ok;
}
