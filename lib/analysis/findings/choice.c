/* SPDX-License-Identifier: MIT */
/* Chooses among the candidates. */
#include "analysis/findings/candidates.h"
#include "base/error.h"

static int compare_shares(const void *first, const void *second)
{
	const struct summary_finding *a = first, *b = second;

	if (a->share != b->share)
		return a->share < b->share ? 1 : -1;
	return a->kind != b->kind ? compare_u64(a->kind, b->kind)
				  : compare_u64(a->where.address, b->where.address);
}

static bool is_in_same_function(const struct summary_finding *a, const struct summary_finding *b)
{
	const struct symbolized *x = &a->where, *y = &b->where;

	/* Code in no known function may be any number of them. */
	return x->dso == y->dso && x->symbol == y->symbol &&
	       (x->symbol || (x->object == y->object && x->address == y->address));
}

/* The first of each kind may be anywhere. Any other must tell of a function of its own. */
static bool adds_to_chosen(const struct findings *findings, const struct summary_finding *candidate,
			   bool must_be_first)
{
	array_each (chosen, &findings->chosen)
		if (must_be_first ? chosen->kind == candidate->kind
				  : is_in_same_function(chosen, candidate))
			return false;
	return true;
}

static bool choose(struct findings *findings, size_t most)
{
	array_sort(&findings->candidates, compare_shares);
	for (int round = 0; round < 2; round++)
		array_each (candidate, &findings->candidates)
			if ((!most || findings->chosen.count < most) &&
			    adds_to_chosen(findings, candidate, round == 0) &&
			    !array_append(&findings->chosen, *candidate))
				return false;
	array_sort(&findings->chosen, compare_shares);
	return true;
}

int findings_choose(struct findings *findings, size_t most, struct pebt_error *err)
{
	/* This may read the inputs again, which is best done before more memory is in use. */
	int ret = propose_mispredicts(findings, err);

	if (ret == 0)
		ret = propose_data(findings, err);
	if (ret == 0)
		ret = propose_hot_code(findings, err);
	if (ret != 0)
		return ret;
	return propose_loops(findings) && propose_targets(findings) && choose(findings, most)
		       ? 0
		       : error_no_memory(err);
}
