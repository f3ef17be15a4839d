/* SPDX-License-Identifier: MIT */
#include "analysis/findings/findings.h"

#include "base/error.h"
#include "base/text.h"

/* A longer name is harder to read or type than an address. */
enum {
	LONGEST_OPERAND = 60
};

static const char *take_text(struct arena *texts, struct buffer *text)
{
	const char *copy = text->failed ? NULL : arena_copy(texts, text->data, text->size);

	buffer_clear(text);
	return copy;
}

bool propose(struct findings *findings, struct summary_finding finding)
{
	if (!finding.origin.line.file && finding.where.dso)
		finding.origin =
			symbolize_origin(query_symbolizer(findings->query), &finding.where);
	finding.evidence = take_text(&findings->texts, &findings->evidence);
	finding.command = take_text(&findings->texts, &findings->command);
	return finding.evidence && finding.command &&
	       ((finding.share < LEAST_SHARE && finding.kind != SUMMARY_STALL) ||
		array_append(&findings->candidates, finding));
}

void put_function_operand(struct findings *findings, const struct symbolized *where)
{
	const char *name = symbolizer_name(query_symbolizer(findings->query), where->symbol);

	if (name && strlen(name) <= LONGEST_OPERAND && *name != '-')
		put_shell_word(&findings->command, name);
	else
		put_hex(&findings->command, where->address);
}

int findings_join(struct findings *findings, struct pebt_query *query, struct pebt_error *err)
{
	int ret = sampled_stacks_join(&findings->hot.stacks, query, err);

	findings->query = query;
	findings->memory.grouping = MEMORY_BY_FIELD;
	findings->memory.top = MOST_CANDIDATES;
	query_count_branches(query, (struct counting_options){ .with_ranges = true });
	if (ret == 0)
		ret = memory_report_join(&findings->memory, query, err);
	if (ret == 0)
		ret = penalties_join(&findings->penalties, query, err);
	return ret == 0 ? sharing_report_join(&findings->sharing, query, err) : ret;
}

static int compare_shares(const void *first, const void *second)
{
	const struct summary_finding *a = first, *b = second;

	if ((a->kind == SUMMARY_STALL) != (b->kind == SUMMARY_STALL))
		return a->kind == SUMMARY_STALL ? -1 : 1;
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
	return true;
}

int findings_choose(struct findings *findings, size_t most, struct pebt_error *err)
{
	/* This may read the inputs again, which is best done before more memory is in use. */
	int ret = propose_mispredicts(findings, err);

	if (ret == 0)
		ret = propose_data(findings, err);
	/* They come first, and must leave room for the rest. */
	if (ret == 0)
		ret = propose_stalls(findings, most ? (most + 1) / 2 : SIZE_MAX, err);
	if (ret == 0)
		ret = propose_hot_code(findings, err);
	if (ret != 0)
		return ret;
	return propose_loops(findings) && propose_targets(findings) && choose(findings, most)
		       ? 0
		       : error_no_memory(err);
}

const char *summary_kind_name(enum summary_kind kind)
{
	static const char *const names[SUMMARY_KIND_COUNT] = {
		[SUMMARY_HOT] = "hot",
		[SUMMARY_LOOP] = "loop",
		[SUMMARY_MISPREDICTS] = "mispredicts",
		[SUMMARY_TARGET] = "target",
		[SUMMARY_MEMORY] = "memory",
		[SUMMARY_SHARING] = "sharing",
		[SUMMARY_STALL] = "stall"
	};

	return names[kind];
}

void findings_free(struct findings *findings)
{
	hot_report_free(&findings->hot);
	memory_report_free(&findings->memory);
	sharing_report_free(&findings->sharing);
	penalties_free(&findings->penalties);
	activity_free(&findings->activity);
	array_free(&findings->chosen);
	array_free(&findings->candidates);
	buffer_free(&findings->evidence);
	buffer_free(&findings->command);
	arena_free(&findings->texts);
}
