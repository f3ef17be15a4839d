/* SPDX-License-Identifier: MIT */
#include "analysis/ranking.h"

#include <math.h>

struct keyed_row {
	struct rank_key rank_key;
	uint32_t row;
};

typedef ARRAY(struct keyed_row) keyed_row_list;

struct row_source {
	row_describer *describe;
	const void *context;
};

/* The rows of one kind of event that may still be shown. */
struct contenders {
	keyed_row_list best; /* with a limit on the rows */
	bool has_dropped;    /* so the row at that limit is the worst that can be shown */
	sort_list all;       /* with none: by score */
};

/* The bits of doubles that are not negative sort as the numbers do. */
uint64_t real_score(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return isnan(value) ? 0 : bits + 1;
}

uint64_t ratio_score(uint64_t part, uint64_t whole)
{
	return real_score(whole ? (double)part / (double)whole : NAN);
}

static struct keyed_row keyed(struct row_source source, uint64_t number)
{
	struct keyed_row row = { .rank_key.names = { { .path = "" }, { .path = "" } },
				 .row = (uint32_t)number };

	source.describe(source.context, row.row, &row.rank_key);
	return row;
}

static int compare_rows(const void *a_item, const void *b_item)
{
	const struct keyed_row *a = a_item, *b = b_item;
	int order = a->rank_key.score != b->rank_key.score
			    ? compare_u64(b->rank_key.score, a->rank_key.score)
			    : compare_u64(b->rank_key.tally.weight, a->rank_key.tally.weight);

	for (size_t i = 0; !order && i < COUNT_OF(a->rank_key.names); i++) {
		order = strcmp(a->rank_key.names[i].path, b->rank_key.names[i].path);
		if (!order)
			order = compare_u64(a->rank_key.names[i].number,
					    b->rank_key.names[i].number);
	}
	return order ? order : compare_u64(a->row, b->row);
}

static bool append_in_order(keyed_row_list *rows, size_t most, struct ranking *ranking)
{
	array_sort(rows, compare_rows);
	for (size_t i = 0; i < rows->count && i < most; i++) {
		const struct rank_key *key = &rows->items[i].rank_key;

		if (!array_append(&ranking->top, rows->items[i].row) ||
		    !array_append(&ranking->weights,
				  key->shows_score ? key->score : key->tally.weight))
			return false;
	}
	return true;
}

/* Whole keys are large, so only those of rows with equal scores are held at once. */
static bool take_all(struct row_source source, struct contenders *contenders,
		     struct ranking *ranking)
{
	const sort_list *all = &contenders->all;
	bool ok = sort_items(all->items, all->count);

	for (size_t i = 0; ok && i < all->count; i++) {
		ok = array_append(&contenders->best, keyed(source, all->items[i].value));
		if (ok && (i + 1 == all->count || all->items[i + 1].key != all->items[i].key)) {
			ok = append_in_order(&contenders->best, SIZE_MAX, ranking);
			contenders->best.count = 0;
		}
	}
	return ok;
}

static bool consider(struct contenders *contenders, const struct keyed_row *row, size_t top)
{
	keyed_row_list *best = &contenders->best;

	if (!top)
		return array_append(
			&contenders->all,
			((struct sort_item){ .key = ~row->rank_key.score, .value = row->row }));
	if (contenders->has_dropped && compare_rows(row, &best->items[top - 1]) > 0)
		return true;
	if (!array_append(best, *row))
		return false;
	if (best->count / 2 > top) {
		array_sort(best, compare_rows);
		best->count = top;
		contenders->has_dropped = true;
	}
	return true;
}

static void order_rankings(ranking_list *rankings, const struct identities *identities)
{
	for (size_t kind = 0; kind < rankings->count; kind++) {
		struct ranking ranking = rankings->items[kind];
		size_t at = kind;

		for (;
		     at && identities_event_order(identities, rankings->items[at - 1].event_kind) >
				   identities_event_order(identities, ranking.event_kind);
		     at--)
			rankings->items[at] = rankings->items[at - 1];
		rankings->items[at] = ranking;
	}
}

bool rank(ranking_list *rankings, const struct identities *identities, size_t rows, size_t top,
	  row_describer *describe, const void *context)
{
	const struct row_source source = { .describe = describe, .context = context };
	ARRAY(struct contenders) kinds = { 0 };
	bool ok = array_reset(rankings, identities->events.count) &&
		  array_reset(&kinds, rankings->count);

	for (uint32_t number = 0; ok && number < rows; number++) {
		const struct keyed_row row = keyed(source, number);

		if (row.rank_key.is_hidden)
			continue;
		tally_add(&rankings->items[row.rank_key.event_kind].total, &row.rank_key.tally);
		rankings->items[row.rank_key.event_kind].distinct++;
		ok = consider(&kinds.items[row.rank_key.event_kind], &row, top);
	}
	for (uint32_t kind = 0; kind < kinds.count; kind++) {
		struct ranking *ranking = &rankings->items[kind];

		ranking->event_kind = kind;
		ranking->event = identities_event(identities, kind);
		ok = ok && (top ? append_in_order(&kinds.items[kind].best, top, ranking)
				: take_all(source, &kinds.items[kind], ranking));
		array_free(&kinds.items[kind].best);
		array_free(&kinds.items[kind].all);
	}
	array_free(&kinds);
	order_rankings(rankings, identities);
	return ok;
}

void rankings_free(ranking_list *rankings)
{
	array_each (ranking, rankings) {
		array_free(&ranking->top);
		array_free(&ranking->weights);
	}
	array_free(rankings);
}

struct tally rankings_total(const ranking_list *rankings)
{
	struct tally all = { 0 };

	for (size_t i = 0; i < rankings->count; i++)
		tally_add(&all, &rankings->items[i].total);
	return all;
}
