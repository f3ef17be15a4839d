/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "compare/steps.h"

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

static bool search_subject(struct search *search, uint32_t subject)
{
	struct code_index *index = &search->comparison->index;

	if (!code_index_match(index, subject, search->metric))
		return false;
	for (const struct code_part *part = part_numbered(
		     index, index->subjects.items[subject].last_parts[search->metric]);
	     part; part = part_numbered(index, part->previous))
		consider(search, subject, part);
	return true;
}

bool find_cause(struct comparison *comparison, struct finding *finding)
{
	const struct subject *subjects = comparison->index.subjects.items,
			     *own = &subjects[finding->subject];
	struct search search = { .comparison = comparison,
				 .metric = finding->metric == METRIC_SHARE ? METRIC_EVENTS
									   : finding->metric,
				 .direction = finding->verdict == VERDICT_REGRESSED ? 1 : -1,
				 .overall_base = finding->difference.values[BASE] };
	bool ok = search_subject(&search, finding->subject);

	for (uint32_t i = 0; ok && !own->object && i < comparison->index.subjects.count; i++)
		ok = subjects[i].total != finding->subject || search_subject(&search, i);
	finding->cause = search.best;
	return ok;
}
