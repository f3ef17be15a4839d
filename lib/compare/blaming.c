/* SPDX-License-Identifier: MIT */
/*
 * Judges the user's functions, each with all that it calls, and finds those that are answerable for
 * the verdicts on the whole program and on the benchmarks.
 */
#include <math.h>

#include "compare/own_tree.h"
#include "compare/steps.h"

/* To be named only as the cause of another verdict, a function must explain this part of it. */
#define LEAST_EXPLAINED 0.1

/* No less than the model's price for a taken branch. */
#define CYCLES_OF_LAYOUT 2

/* A change that no function has answered for yet, and the node that has most of it. */
struct rest {
	double amount;
	uint32_t nodes[2]; /* with the greatest `local` rise, and fall */
};

/* The sums of a function's nodes. */
struct account {
	struct node_weight sum;
	struct run_sums runs[SIDE_COUNT];
	double run_total;
	double greatest_shift; /* in the total of one callee, by its being called more or less */
	uint32_t shifted;      /* the node of that callee */
	bool is_judged, is_blamed;
};

struct blamer {
	struct comparison *comparison;
	struct own_tree tree;
	struct work_scope scope;
	enum verdict verdict; /* on that scope */
	bool is_explained;
	ARRAY(struct account) accounts; /* by subject */
	ARRAY(struct rest) rests;       /* by node */
	u32_array changed;              /* by node: the nearest with changed code, or KEY_NONE */
	sort_list order;
};

static const struct node_weight *root_weight(const struct blamer *blamer)
{
	return &blamer->tree.nodes.items[ROOT_NODE].weight;
}

static double change_of(const struct node_weight *weight)
{
	return weight->totals[NEW] - weight->totals[BASE];
}

/* A node itself, or else a caller, or else a callee. With no callers known, any will do. */
static bool find_changed_neighbours(struct blamer *blamer)
{
	const struct own_node *nodes = blamer->tree.nodes.items;
	size_t count = blamer->tree.nodes.count;
	uint32_t *changed;

	if (!array_resize(&blamer->changed, count))
		return false;
	changed = blamer->changed.items;
	changed[ROOT_NODE] = KEY_NONE;
	for (uint32_t i = 0; !blamer->comparison->has_callers && i < count; i++)
		if (nodes[i].has_changed)
			changed[ROOT_NODE] = ROOT_NODE;
	for (uint32_t i = ROOT_NODE + 1; i < count; i++)
		changed[i] = nodes[i].has_changed ? i : changed[nodes[i].parent];
	for (uint32_t i = ROOT_NODE + 1; i < count; i++)
		if (nodes[i].has_changed && changed[nodes[i].parent] == KEY_NONE &&
		    nodes[i].parent != ROOT_NODE)
			changed[nodes[i].parent] = i;
	return true;
}

static void add_weight(struct node_weight *sum, const struct node_weight *more)
{
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		sum->totals[side] += more->totals[side];
		sum->own[side] += more->own[side];
		sum->library[side] += more->library[side];
		sum->library_calls[side] += more->library_calls[side];
	}
	sum->vanished += more->vanished;
	sum->excess += more->excess;
	sum->local += more->local;
	sum->moved += more->moved;
}

/* Gives each function its total in each run, whose spread is the margin of its verdict. */
static void measure_spread(struct blamer *blamer)
{
	struct work_scope *scope = &blamer->scope;

	array_each (run, &blamer->comparison->runs) {
		memset(scope->weights.items, 0, scope->weights.count * sizeof(double));
		weigh_regions(blamer->comparison, run, scope->benchmark, 1, scope->weights.items);
		own_tree_weigh(&blamer->tree, scope);
		array_each (node, &blamer->tree.nodes)
			blamer->accounts.items[node->subject].run_total +=
				node->weight.totals[run->side];
		array_each (account, &blamer->accounts) {
			run_sums_add(&account->runs[run->side], exact_estimate(account->run_total));
			account->run_total = 0;
		}
	}
}

static bool open_accounts(struct blamer *blamer)
{
	const struct comparison *comparison = blamer->comparison;
	struct own_tree *tree = &blamer->tree;

	if (!array_reset(&blamer->accounts, tree->functions.count) ||
	    !array_reset(&blamer->scope.weights, comparison->region_benchmarks.count) ||
	    !array_resize(&blamer->rests, tree->nodes.count))
		return false;
	if (comparison->runs.count > SIDE_COUNT)
		measure_spread(blamer);
	array_each (run, &comparison->runs)
		weigh_regions(comparison, run, blamer->scope.benchmark,
			      1 / (double)comparison->run_counts[run->side],
			      blamer->scope.weights.items);
	own_tree_weigh(tree, &blamer->scope);
	if (!own_tree_apportion(tree))
		return false;
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		const struct own_node *node = &tree->nodes.items[i];
		double shift = change_of(&node->weight) - node->weight.excess;
		struct account *caller;

		add_weight(&blamer->accounts.items[node->subject].sum, &node->weight);
		blamer->rests.items[i] =
			(struct rest){ .amount = node->weight.local, .nodes = { i, i } };
		if (i == ROOT_NODE)
			continue;
		caller = &blamer->accounts.items[tree->nodes.items[node->parent].subject];
		if (fabs(shift) > fabs(caller->greatest_shift)) {
			caller->greatest_shift = shift;
			caller->shifted = i;
		}
	}
	return true;
}

static void add_rest(const struct blamer *blamer, struct rest *sum, const struct rest *more)
{
	const struct own_node *nodes = blamer->tree.nodes.items;

	sum->amount += more->amount;
	if (nodes[more->nodes[0]].weight.local > nodes[sum->nodes[0]].weight.local)
		sum->nodes[0] = more->nodes[0];
	if (nodes[more->nodes[1]].weight.local < nodes[sum->nodes[1]].weight.local)
		sum->nodes[1] = more->nodes[1];
}

static struct difference difference_in(const struct blamer *blamer, uint32_t subject)
{
	const struct account *account = &blamer->accounts.items[subject];

	if (blamer->comparison->runs.count > SIDE_COUNT)
		return difference_of(account->runs, FAMILY_LEVEL / (double)blamer->accounts.count);
	return (struct difference){ .values = { account->sum.totals[BASE],
						account->sum.totals[NEW] } };
}

/* `blame` has its verdict and its measure. A function is blamed once, whatever it explains. */
static bool add_blame(struct blamer *blamer, struct blame blame, uint32_t node, double amount)
{
	struct comparison *comparison = blamer->comparison;
	const struct own_node *nodes = blamer->tree.nodes.items;
	uint32_t changed = blamer->changed.items[node], benchmark = blamer->scope.benchmark;
	struct blame *added = NULL;

	blame.subject = nodes[node].subject;
	blame.former = blamer->tree.functions.items[blame.subject].former;
	blame.has_changed = nodes[node].has_changed;
	blame.changed = blame.has_changed || changed == KEY_NONE || changed == ROOT_NODE
				? KEY_NONE
				: nodes[changed].subject;
	blame.benchmark = benchmark;
	blame.impact = amount / fmax(root_weight(blamer)->totals[BASE], 1);
	blamer->is_explained |= blame.verdict == blamer->verdict;
	array_each (other, &comparison->blames)
		if (other->subject == blame.subject && other->verdict == blame.verdict)
			added = other;
	if (!added) {
		if (!array_append(&comparison->blames, blame))
			return false;
		added = &comparison->blames.items[comparison->blames.count - 1];
		if (!explain_blame(&blamer->tree, &blamer->scope, node, added))
			return false;
	}
	return benchmark == KEY_NONE ||
	       (added->benchmarks.count &&
		added->benchmarks.items[added->benchmarks.count - 1] == benchmark) ||
	       array_append(&added->benchmarks, benchmark);
}

/* The same calls of a library may take a little more, with other paths or addresses. */
static double least_impact_of(const struct blamer *blamer, uint32_t subject, double amount)
{
	const struct comparison *comparison = blamer->comparison;
	const struct node_weight *sum = &blamer->accounts.items[subject].sum;
	bool is_in_library = (sum->library[NEW] - sum->library[BASE]) / amount > 0.5 &&
			     fabs(sum->library_calls[NEW] - sum->library_calls[BASE]) <=
				     comparison->threshold * sum->library_calls[BASE];

	return is_in_library || builds_of(&comparison->builds,
					  &comparison->index.subjects.items[subject])
					->is_system_library
		       ? LEAST_LIBRARY_IMPACT
		       : LEAST_IMPACT;
}

/* Whether a change of this size may be blamed on a function, if it also passes the threshold. */
static bool matters(const struct blamer *blamer, uint32_t subject, uint32_t node, double amount)
{
	enum verdict verdict = amount > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;

	if (amount == 0 || (amount < 0 && blamer->comparison->is_short[NEW]) ||
	    fabs(amount) <
		    least_impact_of(blamer, subject, amount) * root_weight(blamer)->totals[BASE])
		return false;
	if (blamer->scope.benchmark == KEY_NONE && blamer->changed.items[node] != KEY_NONE)
		return true;
	return verdict == blamer->verdict &&
	       fabs(amount) >= LEAST_EXPLAINED * fabs(change_of(root_weight(blamer)));
}

/*
 * The cycles that a function's code gained or lost by taking more or fewer branches for each of its
 * instructions, which the compiler's layout decides, and by chance in the predictor. Branches are
 * counted only for the whole run.
 */
static double excused_change(const struct blamer *blamer, uint32_t subject)
{
	const struct comparison *comparison = blamer->comparison;
	const struct node_weight *sum = &blamer->accounts.items[subject].sum;
	struct run_sums taken[SIDE_COUNT], instructions[SIDE_COUNT], cycles[SIDE_COUNT],
		wrong[SIDE_COUNT];
	double part = 1; /* of its work, that is judged */
	double chance = 0;

	if (comparison->blamed_metric != METRIC_MODELLED_CYCLES ||
	    blamer->scope.benchmark != KEY_NONE ||
	    !sum_runs(comparison, subject, METRIC_TAKEN_BRANCHES, taken) ||
	    !sum_runs(comparison, subject, METRIC_INSTRUCTIONS, instructions) ||
	    instructions[BASE].mean == 0)
		return 0;
	if (comparison->is_suite && sum_runs(comparison, subject, METRIC_MODELLED_CYCLES, cycles))
		part = fmin((sum->own[NEW] - sum->library[NEW]) / fmax(cycles[NEW].mean, 1), 1);
	if (sum_runs(comparison, subject, METRIC_MODELLED_MISPREDICTS, wrong))
		chance = chance_in_predictor(
			(const double[]){ part * wrong[BASE].mean, part * wrong[NEW].mean });
	return chance + part * CYCLES_OF_LAYOUT *
				(taken[NEW].mean - taken[BASE].mean * instructions[NEW].mean /
							   instructions[BASE].mean);
}

/* Finds what has changed by more than the threshold, if anything, through this function. */
static bool find_measure(const struct blamer *blamer, uint32_t subject, double amount,
			 struct blame *blame)
{
	const struct account *account = &blamer->accounts.items[subject];
	const struct node_weight *sum = &account->sum, *callee;
	double threshold = blamer->comparison->threshold, sign = direction_of(blame->verdict),
	       layout = fmax(sign * excused_change(blamer, subject), 0),
	       local = sign * sum->local - layout, shift = sign * account->greatest_shift;

	blame->measured = subject;
	blame->includes_callees = blamer->comparison->has_callers;
	blame->difference = difference_in(blamer, subject);
	if (sign * amount <= blame->difference.margin)
		return false;
	if (fmin(sign * amount, sign * sum->excess) - layout >
	    threshold * (expected_total(sum) + fmax(sum->moved, 0)))
		return true;
	/* What was inlined into it is judged as it would have been apart. */
	if (sum->vanished > sum->own[BASE] / 2 &&
	    fmin(local, sign * (sum->own[NEW] - sum->own[BASE])) > threshold * sum->own[BASE]) {
		blame->includes_callees = false;
		memcpy(blame->difference.values, sum->own, sizeof(sum->own));
		return true;
	}
	/* A callee that runs more often has changed too, unless that work merely moved into it. */
	if (shift <= 0 || local < shift / 2 || local > 2 * shift)
		return false;
	blame->callee = blame->measured = blamer->tree.nodes.items[account->shifted].subject;
	blame->difference = difference_in(blamer, blame->callee);
	callee = &blamer->accounts.items[blame->callee].sum;
	return fmin(shift, sign * change_of(callee)) >
	       fmax(threshold * callee->totals[BASE], blame->difference.margin);
}

/* Gives a node's rest to the nearest caller that may still answer for it. */
static void pass_up(struct blamer *blamer, uint32_t node)
{
	const struct own_node *nodes = blamer->tree.nodes.items;
	const struct account *accounts = blamer->accounts.items;
	uint32_t to = nodes[node].parent;

	while (accounts[nodes[to].subject].is_judged && !accounts[nodes[to].subject].is_blamed)
		to = nodes[to].parent;
	add_rest(blamer, &blamer->rests.items[to], &blamer->rests.items[node]);
}

static bool judge_function(struct blamer *blamer, uint32_t subject)
{
	const struct own_node *nodes = blamer->tree.nodes.items;
	struct account *account = &blamer->accounts.items[subject];
	uint32_t first = blamer->tree.functions.items[subject].first_node, source;
	struct rest rest = blamer->rests.items[first];
	struct blame blame = { .callee = KEY_NONE };

	for (uint32_t node = nodes[first].next; node != KEY_NONE; node = nodes[node].next)
		add_rest(blamer, &rest, &blamer->rests.items[node]);
	blame.verdict = rest.amount > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
	source = rest.nodes[rest.amount < 0];
	account->is_judged = true;
	account->is_blamed = matters(blamer, subject, source, rest.amount) &&
			     find_measure(blamer, subject, rest.amount, &blame);
	if (account->is_blamed)
		return add_blame(blamer, blame,
				 blame.callee == KEY_NONE ? source : nodes[account->shifted].parent,
				 rest.amount);
	for (uint32_t node = first; node != KEY_NONE; node = nodes[node].next)
		pass_up(blamer, node);
	return true;
}

/* The verdict on a scope always has a cause, if only the greatest of many small ones. */
static bool judge_root(struct blamer *blamer)
{
	const struct rest *rest = &blamer->rests.items[ROOT_NODE];
	uint32_t source = rest->nodes[blamer->verdict == VERDICT_IMPROVED],
		 subject = blamer->tree.nodes.items[source].subject;
	const struct node_weight *root = root_weight(blamer);
	const struct blame blame = { .verdict = blamer->verdict,
				     .measured = subject,
				     .callee = KEY_NONE,
				     .includes_callees = blamer->comparison->has_callers,
				     .difference = difference_in(blamer, subject) };

	if (!blamer->verdict || (blamer->is_explained &&
				 direction_of(blamer->verdict) * rest->amount <=
					 fmax(blamer->comparison->threshold * root->totals[BASE],
					      fabs(change_of(root)) / 2)))
		return true;
	return add_blame(blamer, blame, source, blamer->accounts.items[subject].sum.local);
}

/* Callees are mostly the lighter, and so have answered for their part before their callers do. */
static bool judge_scope(struct blamer *blamer, uint32_t benchmark, enum verdict verdict)
{
	blamer->scope.benchmark = benchmark;
	blamer->verdict = verdict;
	blamer->is_explained = false;
	blamer->order.count = 0;
	if (!open_accounts(blamer))
		return false;
	for (uint32_t i = 0; i < blamer->accounts.count; i++) {
		const double *totals = blamer->accounts.items[i].sum.totals;
		double part = (totals[BASE] + totals[NEW]) / (root_weight(blamer)->totals[BASE] +
							      root_weight(blamer)->totals[NEW]);

		if (own_tree_has(&blamer->tree, i) && part > 0 &&
		    !array_append(&blamer->order,
				  ((struct sort_item){ .key = (uint64_t)(fmin(part, 1) * 1e15),
						       .value = i })))
			return false;
	}
	if (!sort_items(blamer->order.items, blamer->order.count))
		return false;
	array_each (item, &blamer->order)
		if (!judge_function(blamer, (uint32_t)item->value))
			return false;
	return judge_root(blamer);
}

static int compare_blames(const void *first, const void *second)
{
	const struct blame *a = first, *b = second;

	if (fabs(a->impact) != fabs(b->impact))
		return fabs(a->impact) < fabs(b->impact) ? 1 : -1;
	return compare_u64(pack_pair(a->subject, a->verdict), pack_pair(b->subject, b->verdict));
}

/* A line may be inlined into many functions, and one change may make many others do more. */
static bool follows(const struct blame *blame, const struct blame *other)
{
	if (blame->verdict != other->verdict)
		return false;
	if (!blame->has_changed && other->subject == blame->changed)
		return true;
	if (other >= blame || other->has_changed != blame->has_changed)
		return false;
	return (!blame->has_changed && blame->changed == other->changed) ||
	       (blame->place.line.file && source_lines_match(blame->place.line, other->place.line));
}

static void group_blames(struct comparison *comparison)
{
	struct blame *blames = comparison->blames.items;
	uint32_t count = (uint32_t)comparison->blames.count;

	array_sort(&comparison->blames, compare_blames);
	for (uint32_t i = 0; i < count; i++)
		blames[i].leader = i;
	for (int has_changed = 1; has_changed >= 0; has_changed--)
		for (uint32_t i = 0; i < count; i++)
			for (uint32_t j = 0; blames[i].has_changed == has_changed &&
					     blames[i].leader == i && j < count;
			     j++)
				if (follows(&blames[i], &blames[j]))
					blames[i].leader = blames[j].leader;
}

bool find_blames(struct comparison *comparison, struct finding *whole)
{
	struct blamer blamer = { .comparison = comparison, .tree.comparison = comparison };
	bool ok = work_name_frames(comparison, BASE) && work_name_frames(comparison, NEW) &&
		  judge_benchmarks(comparison, whole) && own_tree_make(&blamer.tree) &&
		  find_changed_neighbours(&blamer) &&
		  judge_scope(&blamer, KEY_NONE, whole->verdict);

	for (uint32_t i = 0; ok && i < comparison->benchmarks.count; i++)
		if (comparison->benchmarks.items[i].verdict)
			ok = judge_scope(&blamer, i, comparison->benchmarks.items[i].verdict);
	comparison->has_judged_work = ok;
	group_blames(comparison);
	own_tree_free(&blamer.tree);
	array_free(&blamer.scope.weights);
	array_free(&blamer.accounts);
	array_free(&blamer.rests);
	array_free(&blamer.changed);
	array_free(&blamer.order);
	return ok;
}
