/* SPDX-License-Identifier: MIT */
/* Finds conditional branches whose outcome follows from that of an earlier one. */
#include "analysis/paths/paths.h"
#include "base/error.h"
#include "query/numbered_stacks.h"

enum {
	ENOUGH_LOOKS = 2048, /* at one branch; a hotter one is looked at now and then */
	LEAST_RARE_OUTCOMES = 30,
	HISTORY = 32, /* ranges */
};

struct examined {
	uint32_t block;
	uint64_t one_in, met, looks;
	uint32_t best; /* among the pairs, plus 1 */
};

struct history {
	struct block_range ranges[HISTORY];
	uint32_t count; /* the newest is at count - 1, modulo the size */
	uint32_t next;  /* the block at which the next range starts, or KEY_NONE */
};

struct search {
	const struct branch_roles *roles;
	const struct counted_blocks *blocks;
	ARRAY(struct examined) examined; /* by block number, ascending */
	u32_array next_examined;         /* by block: the first that is not before it */
	ARRAY(bool) wanted;
	ARRAY(struct history) histories;
	struct key_table pair_keys;
	ARRAY(struct correlation) pairs;
	struct tally *totals; /* by event kind */
};

static bool is_conditional(const struct counted_blocks *block)
{
	return block_of(block)->type == BRANCH_CONDITIONAL;
}

/* The count of its less usual outcome. */
static uint64_t rare_outcomes(const struct block_counts *blocks, const struct counted_blocks *block)
{
	uint64_t taken = counted_blocks_taken(blocks, block).count;

	return min_u64(taken, block->count - min_u64(taken, block->count));
}

static bool choose_branches(struct search *search, const char *function)
{
	const struct block_counts *blocks = search->roles->blocks;
	sort_list order = { 0 };
	bool ok = array_resize(&search->next_examined, blocks->blocks.count);

	for (uint32_t i = 0; ok && i < blocks->blocks.count; i++) {
		const struct counted_blocks *block = &search->blocks[i];
		uint64_t rare = is_conditional(block) ? rare_outcomes(blocks, block) : 0;

		if (is_conditional(block))
			tally_add(
				&search->totals[block->event_kind],
				&(struct tally){ .count = block->count, .weight = block->weight });
		if (rare >= max_u64(LEAST_RARE_OUTCOMES, block->count / 20) &&
		    block_is_in_function(blocks, i, function))
			ok = array_append(&order,
					  ((struct sort_item){ .key = ~block->count, .value = i }));
	}
	ok = ok && sort_items(order.items, order.count);
	order.count = min_u64(order.count, MOST_EXAMINED);
	array_each (item, &order)
		item->key = item->value;
	ok = ok && sort_items(order.items, order.count);
	array_each (item, &order)
		ok = ok &&
		     array_append(&search->examined,
				  ((struct examined){ .block = (uint32_t)item->key,
						      .one_in = search->blocks[item->key].count /
									ENOUGH_LOOKS +
								1 }));
	array_free(&order);
	return ok && array_append(&search->examined, (struct examined){ .block = KEY_NONE });
}

static bool choose_stacks(struct search *search)
{
	const struct branch_roles *roles = search->roles;

	for (uint32_t block = 0, next = 0; block < search->next_examined.count; block++) {
		next += search->examined.items[next].block < block;
		search->next_examined.items[block] = next;
	}
	if (!array_resize(&search->wanted, roles->of.count))
		return false;
	for (size_t i = 0; i < roles->of.count; i++) {
		uint32_t to = roles->of.items[i].to;

		search->wanted.items[i] =
			to != KEY_NONE &&
			search->examined.items[search->next_examined.items[to]].block <=
				roles->run_ends.items[to];
	}
	return true;
}

static bool count_pair(struct search *search, struct correlation pair, bool earlier_taken,
		       bool later_taken, uint64_t repeat)
{
	const uint64_t key[] = { pack_pair(pair.later, pair.earlier) };
	uint32_t number = key_table_add(&search->pair_keys, &key);

	if (number == KEY_NONE ||
	    (number == search->pairs.count && !array_append(&search->pairs, pair)))
		return false;
	search->pairs.items[number].seen[earlier_taken][later_taken] += repeat;
	return true;
}

static bool is_among(const uint32_t *blocks, size_t count, uint32_t block)
{
	while (count && blocks[count - 1] != block)
		count--;
	return count;
}

/* Pairs a branch of the newest range with the last outcome of each of those before it. */
static bool look_back(struct search *search, const struct history *history, uint32_t later,
		      uint64_t repeat)
{
	bool later_taken = later == history->ranges[(history->count - 1) % HISTORY].last;
	uint32_t met[CORRELATION_REACH];
	size_t count = 0;

	for (uint32_t age = 0; age < min_u64(history->count, HISTORY); age++) {
		struct block_range range = history->ranges[(history->count - 1 - age) % HISTORY];

		for (uint32_t block = age ? range.last + 1 : later; block-- > range.first;) {
			if (!is_conditional(&search->blocks[block]))
				continue;
			if (!is_among(met, count, block) &&
			    !count_pair(search,
					(struct correlation){ .later = later, .earlier = block },
					block == range.last, later_taken, repeat))
				return false;
			met[count++] = block;
			if (count == CORRELATION_REACH)
				return true;
		}
	}
	return true;
}

/* A plain count could fall in step with a pattern of outcomes. */
static bool is_looked_at(struct examined *examined)
{
	uint64_t hash = hash_word(0, ++examined->met);

	return (hash_word(hash >> 29, hash) >> 32) * min_u64(examined->one_in, UINT32_MAX) >> 32 ==
	       0;
}

static bool take_range(struct search *search, struct history *history, struct block_range range,
		       uint64_t repeat)
{
	history->count -= history->count == 2 * HISTORY ? HISTORY : 0;
	history->ranges[history->count++ % HISTORY] = range;
	for (struct examined *examined =
		     &search->examined.items[search->next_examined.items[range.first]];
	     examined->block <= range.last; examined++) {
		if (!is_looked_at(examined))
			continue;
		examined->looks += repeat;
		if (!look_back(search, history, examined->block, repeat))
			return false;
	}
	return true;
}

static bool take_stack(void *context, const struct numbered_stack *stack)
{
	struct search *search = context;
	struct history *history;

	if (!array_extend(&search->histories, stack->thread + 1))
		return false;
	history = &search->histories.items[stack->thread];
	if (!stack->follows)
		history->next = KEY_NONE;
	for (const struct numbered_entry *entry = stack->entries;
	     entry < stack->entries + stack->depth; entry++) {
		struct branch_role role =
			entry->branch == NO_BRANCH
				? (struct branch_role){ .from = KEY_NONE, .to = KEY_NONE }
				: search->roles->of.items[entry->branch];

		if (!branch_roles_allow(search->roles, history->next, role.from))
			history->count = 0;
		else if (!take_range(
				 search, history,
				 (struct block_range){ .first = history->next, .last = role.from },
				 stack->repeat))
			return false;
		history->next = role.to;
	}
	return true;
}

/*
 * How many wrong guesses the earlier outcome saves; 0 unless that is most of them, in most of the
 * looks.
 */
static uint64_t gain_of(const struct correlation *pair, uint64_t looks)
{
	uint64_t blind =
		min_u64(pair->seen[0][0] + pair->seen[1][0], pair->seen[0][1] + pair->seen[1][1]);

	return blind >= LEAST_RARE_OUTCOMES && correlation_count(pair) >= looks / 2 &&
			       correlation_misses(pair) <= blind / 4
		       ? blind - correlation_misses(pair)
		       : 0;
}

static bool keep_best(struct correlation_report *report, struct search *search)
{
	for (uint32_t i = 0; i < search->pairs.count; i++) {
		const struct correlation *pair = &search->pairs.items[i];
		struct examined *later =
			&search->examined.items[search->next_examined.items[pair->later]];

		if (gain_of(pair, later->looks) >
		    (later->best ? gain_of(&search->pairs.items[later->best - 1], later->looks)
				 : 0))
			later->best = i + 1;
	}
	array_each (later, &search->examined)
		if (later->best &&
		    !array_append(&report->rows, search->pairs.items[later->best - 1]))
			return false;
	return true;
}

static void describe(const void *context, uint32_t number, struct rank_key *rank_key)
{
	const struct correlation_report *report = context;
	const struct counted_blocks *later =
		&report->roles->blocks->blocks.items[report->rows.items[number].later];

	rank_key->event_kind = later->event_kind;
	rank_key->score = rank_key->tally.weight = later->weight;
	rank_key->names[0].number = block_of(later)->span.address;
}

int correlation_report_make(struct correlation_report *report, struct pebt_query *query,
			    struct pebt_error *err)
{
	struct search search = { .roles = report->roles,
				 .blocks = report->roles->blocks->blocks.items,
				 .totals = calloc(query_identities(query)->events.count,
						  sizeof(struct tally)) };
	int ret = search.totals && choose_branches(&search, report->function) &&
				  choose_stacks(&search)
			  ? query_read_stacks(query,
					      &(struct stack_reader){ .wanted = search.wanted.items,
								      .take = take_stack,
								      .context = &search },
					      err)
			  : error_no_memory(err);

	if (ret == 0 && !(keep_best(report, &search) &&
			  rank(&report->rankings, query_identities(query), report->rows.count,
			       report->top, describe, report)))
		ret = error_no_memory(err);
	array_each (ranking, &report->rankings)
		if (ret == 0 && ranking->top.count)
			ranking->total = search.totals[ranking->event_kind];
	array_free(&search.examined);
	array_free(&search.next_examined);
	array_free(&search.wanted);
	array_free(&search.histories);
	key_table_free(&search.pair_keys);
	array_free(&search.pairs);
	free(search.totals);
	return ret;
}

void correlation_report_free(struct correlation_report *report)
{
	array_free(&report->rows);
	rankings_free(&report->rankings);
}
