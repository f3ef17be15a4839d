/* SPDX-License-Identifier: MIT */
/* Finds the line of a blamed function that has its change, and the calls that lead there and on. */
#include <math.h>

#include "compare/line_tally.h"
#include "compare/own_tree.h"
#include "compare/steps.h"

/* Giving memory back follows from taking it, so it is named only if it is much the greater. */
#define WEIGHT_OF_RELEASE 0.25
#define NOTABLE_SCALE 1e-3

/* What the blamed function has spent on another function, or on itself. */
struct expense {
	double own[SIDE_COUNT]; /* in that one's code, if it is the user's */
	double in_calls[SIDE_COUNT], calls[SIDE_COUNT];
	double as_leaf[SIDE_COUNT];     /* in that one's code, below the callee that was chosen */
	double calls_below[SIDE_COUNT]; /* and how often it was called there */
};

struct explainer {
	const struct own_tree *tree;
	const struct work_scope *scope;
	struct comparison *comparison;
	struct blame *blame;
	uint32_t node; /* of the blamed function, with most of the change */
	double direction;
	ARRAY(struct expense) expenses; /* by subject */
	struct line_tally lines;
};

/* A count of the blamed function's, or of a node that it calls. */
struct spending {
	uint32_t frame, node;
	uint32_t call; /* the frame that the user's code called; KEY_NONE if it is in that code */
	double amount, calls;
};

static uint32_t present_subject(const struct explainer *explainer, enum side side, uint32_t frame)
{
	uint32_t subject = explainer->comparison->work[side].frames.items[frame].subject;

	return subject == KEY_NONE ? KEY_NONE : explainer->tree->functions.items[subject].present;
}

static enum side side_with_more(const struct explainer *explainer)
{
	return explainer->direction > 0 ? NEW : BASE;
}

/* Makes the base as if it had called the node as often as the new side does. */
static double scale_of(const struct own_node *node, enum side side)
{
	return side == BASE && node->weight.totals[BASE] > 0
		       ? expected_total(&node->weight) / node->weight.totals[BASE]
		       : 1;
}

/* False if the count is not the blamed function's. A callee's calls cost what they did before. */
static bool find_spending(const struct explainer *explainer, enum side side,
			  const struct work_count *count, struct spending *spending)
{
	const struct work_frame *frames = explainer->comparison->work[side].frames.items,
				*frame = &frames[count->frame];
	const struct own_node *nodes = explainer->tree->nodes.items, *node = &nodes[frame->node];
	const struct subject *subjects = explainer->comparison->index.subjects.items;
	double weight = explainer->scope->weights.items[count->region];
	uint32_t subject = present_subject(explainer, side, count->frame);

	*spending = (struct spending){ .frame = count->frame,
				       .node = frame->node,
				       .call = frame->called };
	if (weight == 0)
		return false;
	if (node->subject == explainer->blame->subject) {
		if (subject != KEY_NONE && frame->node != ROOT_NODE &&
		    subject_is_in_loader(&subjects[subject]))
			return false;
		if (frame->own == count->frame && subject != node->subject &&
		    !subjects[subject].is_seen[BASE])
			spending->call = count->frame;
		if (frame->stray != KEY_NONE && side == side_with_more(explainer))
			spending->call = frame->stray;
		weight *= scale_of(node, side);
		if (count->metric == explainer->comparison->blamed_metric)
			spending->amount = weight * count->amount;
		spending->calls = spending->call == count->frame ? weight * count->calls : 0;
		return true;
	}
	if (!frame->opens_node || nodes[node->parent].subject != explainer->blame->subject ||
	    node->weight.calls[side] == 0)
		return false;
	spending->node = node->parent;
	spending->call = count->frame;
	spending->calls = weight * scale_of(&nodes[node->parent], side) * count->calls;
	spending->amount =
		spending->calls / node->weight.calls[side] *
		(side == BASE ? node->weight.totals[BASE] : expected_total(&node->weight));
	if (frame->caller != KEY_NONE && side == side_with_more(explainer) &&
	    frames[frame->caller].stray != KEY_NONE) {
		spending->call = frames[frame->caller].stray;
		spending->calls = 0;
	}
	return true;
}

static void sum_expenses(struct explainer *explainer, enum side side)
{
	struct spending spending;

	array_each (count, &explainer->comparison->work[side].counts) {
		uint32_t subject;

		if (!find_spending(explainer, side, count, &spending))
			continue;
		subject =
			present_subject(explainer, side,
					spending.call == KEY_NONE ? spending.frame : spending.call);
		if (subject == KEY_NONE)
			continue;
		if (spending.call == KEY_NONE) {
			explainer->expenses.items[subject].own[side] += spending.amount;
			continue;
		}
		explainer->expenses.items[subject].in_calls[side] += spending.amount;
		explainer->expenses.items[subject].calls[side] += spending.calls;
	}
}

static double change_in(const struct explainer *explainer, const double values[SIDE_COUNT])
{
	return explainer->direction * (values[NEW] - values[BASE]);
}

static bool releases(const char *name)
{
	return strstr(name, "operator delete") || strstr(name, "::~") || strstr(name, "free") ||
	       strstr(name, "drop_in_place");
}

/* KEY_NONE if more of the change is in the user's own code than in its calls. */
static uint32_t choose_callee(const struct explainer *explainer)
{
	double in_own = 0, in_calls = 0, greatest = 0;
	uint32_t callee = KEY_NONE;

	for (uint32_t i = 0; i < explainer->expenses.count; i++) {
		double change = change_in(explainer, explainer->expenses.items[i].in_calls);

		in_own += change_in(explainer, explainer->expenses.items[i].own);
		in_calls += change;
		if (change > 0 && releases(subject_name(explainer->comparison, i)))
			change *= WEIGHT_OF_RELEASE;
		if (change > greatest) {
			greatest = change;
			callee = i;
		}
	}
	return in_calls > in_own ? callee : KEY_NONE;
}

static bool is_call_of_callee(const struct explainer *explainer, enum side side,
			      const struct spending *spending)
{
	return spending->call != KEY_NONE &&
	       present_subject(explainer, side, spending->call) == explainer->blame->callee;
}

static bool tally_calls(struct explainer *explainer, enum side side)
{
	const struct work *work = &explainer->comparison->work[side];
	struct spending spending;

	array_each (count, &work->counts) {
		struct symbolized where;
		uint32_t site, leaf;

		if (!find_spending(explainer, side, count, &spending) ||
		    !is_call_of_callee(explainer, side, &spending))
			continue;
		leaf = present_subject(explainer, side, spending.frame);
		if (leaf != KEY_NONE) {
			explainer->expenses.items[leaf].as_leaf[side] += spending.amount;
			explainer->expenses.items[leaf].calls_below[side] +=
				explainer->scope->weights.items[count->region] * count->calls;
		}
		site = work->frames.items[spending.call].caller;
		site = site == KEY_NONE ? KEY_NONE : work->frames.items[site].own;
		if (site == KEY_NONE)
			continue;
		where = work_frame_address(work, site);
		if (!line_tally_add(
			    &explainer->lines, work->ips.symbolizer, &where,
			    (struct tallied_line){ .function = subject_name(
							   explainer->comparison,
							   present_subject(explainer, side, site)),
						   .side = side,
						   .amount = spending.amount,
						   .calls = spending.calls }))
			return false;
	}
	return true;
}

/* Lines are counted without their callers, so each has its function's share in the blamed work. */
static bool tally_own_code(struct explainer *explainer, const struct run *run)
{
	struct comparison *comparison = explainer->comparison;
	const struct branch_table *ips = &query_counts(run->query)->ips;
	struct symbolizer *symbolizer = query_symbolizer(run->query);

	for (size_t i = 0; i < branch_table_count(ips); i++) {
		struct branch ip = branch_table_branch(ips, i);
		const struct known_function *function;
		struct symbolized where;
		struct estimate all;
		uint32_t real, subject;
		double spent;

		if (run_metric_of(run, ip.event_kind) != comparison->blamed_metric)
			continue;
		where = symbolize(symbolizer, ip.from);
		function = locator_function(&comparison->locators[run->side], &where);
		if (!function)
			return false;
		real = code_index_under(&comparison->index, function->last_subject,
					comparison->blamed_event);
		if (real == KEY_NONE)
			continue;
		subject = explainer->tree->functions.items[real].present;
		spent = explainer->expenses.items[subject].own[run->side] /
			(double)comparison->run_counts[run->side];
		if (spent > 0 &&
		    run_estimate(run, &comparison->index, real, comparison->blamed_metric, &all) &&
		    all.value > 0 &&
		    !line_tally_add(&explainer->lines, symbolizer, &where,
				    (struct tallied_line){
					    .function = subject_name(comparison, subject),
					    .side = run->side,
					    .amount = spent / all.value *
						      (double)branch_table_tally(ips, i).weight }))
			return false;
	}
	return true;
}

static bool find_place(struct explainer *explainer)
{
	struct blame *blame = explainer->blame;
	const struct expense *expense =
		&explainer->expenses
			 .items[blame->callee == KEY_NONE ? blame->subject : blame->callee];
	enum line_measure measure = BY_OWN_WORK;
	bool ok = true;

	blame->place.function = subject_name(explainer->comparison, blame->subject);
	memcpy(blame->place.amounts, blame->callee == KEY_NONE ? expense->own : expense->in_calls,
	       sizeof(blame->place.amounts));
	if (blame->callee == KEY_NONE) {
		for (size_t i = explainer->comparison->runs.count; ok && i-- > 0;)
			ok = tally_own_code(explainer, &explainer->comparison->runs.items[i]);
	} else {
		memcpy(blame->place.calls, expense->calls, sizeof(expense->calls));
		measure = own_tree_has(explainer->tree, blame->callee) &&
					  change_in(explainer, expense->calls) > 0
				  ? BY_CALLS
				  : BY_WORK_IN_CALLS;
		ok = tally_calls(explainer, NEW) && tally_calls(explainer, BASE);
	}
	return ok &&
	       line_tally_find(&explainer->lines, explainer->direction, measure, &blame->place);
}

/* The subject whose own code has most of the change, in the callee or else in the user's code. */
static uint32_t busiest_leaf(const struct explainer *explainer, enum side side)
{
	const struct expense *expenses = explainer->expenses.items;
	uint32_t best = KEY_NONE;
	double greatest = 0;

	for (uint32_t i = 0; i < explainer->expenses.count; i++) {
		const double *values = explainer->blame->callee == KEY_NONE ? expenses[i].own
									    : expenses[i].as_leaf;

		if (values[side] > 0 &&
		    (best == KEY_NONE || change_in(explainer, values) > greatest)) {
			greatest = change_in(explainer, values);
			best = i;
		}
	}
	return best;
}

static bool is_better_context(const struct explainer *explainer, const struct spending *one,
			      const struct spending *best)
{
	if (one->amount > 0 && (one->node == explainer->node) != (best->node == explainer->node))
		return one->node == explainer->node;
	return one->amount > best->amount;
}

/* Gives the heaviest context of that leaf. Its `frame` is KEY_NONE if it has none. */
static struct spending heaviest_context(const struct explainer *explainer, enum side side)
{
	uint32_t leaf = busiest_leaf(explainer, side);
	struct spending spending, best = { .frame = KEY_NONE, .node = KEY_NONE };

	array_each (count, &explainer->comparison->work[side].counts)
		if (find_spending(explainer, side, count, &spending) &&
		    is_better_context(explainer, &spending, &best) &&
		    present_subject(explainer, side, spending.frame) == leaf &&
		    (explainer->blame->callee == KEY_NONE ||
		     is_call_of_callee(explainer, side, &spending)))
			best = spending;
	return best;
}

/* A recursion above the blamed line is one link. */
static bool add_link(struct blame *blame, struct chain_link link, bool is_above)
{
	if (blame->own_links && blame->chain.items[blame->chain.count - 1].subject == link.subject)
		return true;
	blame->own_links += is_above;
	return array_append(&blame->chain, link);
}

/* Above the blamed line, only the user's functions are links. */
static bool find_chain(struct explainer *explainer)
{
	enum side side = side_with_more(explainer);
	const struct work *work = &explainer->comparison->work[side];
	struct spending context = heaviest_context(explainer, side);
	struct blame *blame = explainer->blame;
	bool is_above = blame->callee == KEY_NONE;

	for (uint32_t frame = context.frame; frame != KEY_NONE;
	     frame = work->frames.items[frame].caller) {
		struct chain_link link = { .subject = present_subject(explainer, side, frame) };
		struct symbolized where = work_frame_address(work, frame);

		if (!is_above && link.subject != KEY_NONE)
			memcpy(link.calls, explainer->expenses.items[link.subject].calls_below,
			       sizeof(link.calls));
		if (frame != context.frame)
			link.line = line_to_blame(symbolize_origin(work->ips.symbolizer, &where));
		if (link.line.file &&
		    !(link.line.file = string_table_intern(explainer->lines.names, link.line.file)))
			return false;
		if (is_above ? own_tree_has(explainer->tree, link.subject)
			     : link.subject != KEY_NONE) {
			if (!add_link(blame, link, is_above))
				return false;
		}
		is_above |= frame == context.call;
	}
	for (size_t i = 0, j = blame->chain.count; i + 1 < j; i++, j--) {
		struct chain_link outer = blame->chain.items[j - 1];

		blame->chain.items[j - 1] = blame->chain.items[i];
		blame->chain.items[i] = outer;
	}
	return true;
}

static bool sum_evidence(struct explainer *explainer)
{
	const struct own_node *nodes = explainer->tree->nodes.items;
	struct blame *blame = explainer->blame;
	subject_marks is_below = { 0 }; /* by node */

	if (!array_resize(&is_below, explainer->tree->nodes.count))
		return false;
	for (size_t i = 0; i < is_below.count; i++)
		is_below.items[i] = nodes[i].subject == blame->measured ||
				    (i != ROOT_NODE && blame->includes_callees &&
				     is_below.items[nodes[i].parent]);
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		const struct work *work = &explainer->comparison->work[side];

		array_each (count, &work->counts)
			if (is_below.items[work->frames.items[count->frame].node])
				blame->evidence[count->metric][side] +=
					explainer->scope->weights.items[count->region] *
					count->amount;
	}
	array_free(&is_below);
	return true;
}

bool explain_blame(const struct own_tree *tree, const struct work_scope *scope, uint32_t node,
		   struct blame *blame)
{
	struct explainer explainer = { .tree = tree,
				       .scope = scope,
				       .comparison = tree->comparison,
				       .blame = blame,
				       .node = node,
				       .direction = direction_of(blame->verdict),
				       .lines.names = &tree->comparison->index.names };
	bool ok = array_reset(&explainer.expenses, tree->functions.count);

	if (ok) {
		for (uint32_t i = tree->functions.items[blame->subject].first_node; i != KEY_NONE;
		     i = tree->nodes.items[i].next)
			blame->is_scaled |=
				fabs(scale_of(&tree->nodes.items[i], BASE) - 1) > NOTABLE_SCALE;
		sum_expenses(&explainer, BASE);
		sum_expenses(&explainer, NEW);
		if (blame->callee == KEY_NONE)
			blame->callee = choose_callee(&explainer);
		ok = find_place(&explainer) && find_chain(&explainer) && sum_evidence(&explainer) &&
		     (blame->changed == KEY_NONE ||
		      find_edited_line(tree, blame->changed, &blame->edited));
	}
	array_free(&explainer.expenses);
	line_tally_free(&explainer.lines);
	return ok;
}
