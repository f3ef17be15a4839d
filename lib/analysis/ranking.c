/* SPDX-License-Identifier: MIT */
#include "analysis/ranking.h"

struct keyed_row {
	struct rank_key rank_key;
	uint32_t row;
};

typedef ARRAY(struct keyed_row) keyed_row_list;

/* The rows of one kind of event that may still be shown. */
struct contenders {
	keyed_row_list best; /* with a limit on the rows */
	bool has_dropped;    /* so the row at that limit is the worst that can be shown */
	sort_list all;       /* with none: by score */
};

/* The bits of doubles that are not negative sort as the numbers do. */
uint64_t ratio_score(uint64_t part, uint64_t whole)
{
	double ratio = whole ? (double)part / (double)whole : 0;
	uint64_t bits;

	memcpy(&bits, &ratio, sizeof(bits));
	return bits + (whole != 0);
}

static struct rank_key rank_key_of(const struct ranking_request *ranking_request, uint64_t row)
{
	struct rank_key rank_key = { .names = { { .path = "" }, { .path = "" } } };

	ranking_request->describe(ranking_request->context, (uint32_t)row, &rank_key);
	return rank_key;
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
	for (size_t i = 0; i < rows->count && i < most; i++)
		if (!array_append(&ranking->top, rows->items[i].row))
			return false;
	return true;
}

/* Whole keys are large, so only those of rows with equal scores are held at once. */
static bool take_all(const struct ranking_request *ranking_request, struct contenders *contenders,
		     struct ranking *ranking)
{
	const sort_list *all = &contenders->all;
	bool ok = sort_items(all->items, all->count);

	for (size_t i = 0; ok && i < all->count; i++) {
		ok = array_append(&contenders->best,
				  ((struct keyed_row){ .rank_key = rank_key_of(ranking_request,
									       all->items[i].value),
						       .row = (uint32_t)all->items[i].value }));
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

		ranking.position = identities_event_order(identities, (uint32_t)kind);
		for (; at && rankings->items[at - 1].position > ranking.position; at--)
			rankings->items[at] = rankings->items[at - 1];
		rankings->items[at] = ranking;
	}
}

bool rank(const struct ranking_request *ranking_request, const struct identities *identities,
	  ranking_list *rankings)
{
	ARRAY(struct contenders) kinds = { 0 };
	bool ok = array_reset(rankings, identities->events.count) &&
		  array_reset(&kinds, rankings->count);

	for (uint32_t number = 0; ok && number < ranking_request->rows; number++) {
		const struct keyed_row row = { .rank_key = rank_key_of(ranking_request, number),
					       .row = number };

		if (row.rank_key.is_hidden)
			continue;
		tally_add(&rankings->items[row.rank_key.event_kind].total, &row.rank_key.tally);
		rankings->items[row.rank_key.event_kind].distinct++;
		ok = consider(&kinds.items[row.rank_key.event_kind], &row, ranking_request->top);
	}
	for (uint32_t kind = 0; kind < kinds.count; kind++) {
		struct ranking *ranking = &rankings->items[kind];

		ranking->event = identities_event(identities, kind);
		ok = ok && (ranking_request->top
				    ? append_in_order(&kinds.items[kind].best, ranking_request->top,
						      ranking)
				    : take_all(ranking_request, &kinds.items[kind], ranking));
		array_free(&kinds.items[kind].best);
		array_free(&kinds.items[kind].all);
	}
	array_free(&kinds);
	order_rankings(rankings, identities);
	return ok;
}

void rankings_free(ranking_list *rankings)
{
	for (size_t i = 0; i < rankings->count; i++)
		array_free(&rankings->items[i].top);
	array_free(rankings);
}

struct tally rankings_total(const ranking_list *rankings)
{
	struct tally all = { 0 };

	for (size_t i = 0; i < rankings->count; i++)
		tally_add(&all, &rankings->items[i].total);
	return all;
}
