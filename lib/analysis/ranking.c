/* SPDX-License-Identifier: MIT */
#include "analysis/ranking.h"

struct tied_row {
	struct rank_key rank_key;
	uint32_t row;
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

static int compare_tied(const void *a_item, const void *b_item)
{
	const struct tied_row *a = a_item, *b = b_item;
	int order = compare_u64(b->rank_key.tally.weight, a->rank_key.tally.weight);

	for (size_t i = 0; !order && i < COUNT_OF(a->rank_key.names); i++) {
		order = strcmp(a->rank_key.names[i].path, b->rank_key.names[i].path);
		if (!order)
			order = compare_u64(a->rank_key.names[i].number,
					    b->rank_key.names[i].number);
	}
	return order ? order : compare_u64(a->row, b->row);
}

static bool has_room(const struct ranking_request *ranking_request, const struct ranking *ranking)
{
	return !ranking_request->top || ranking->top.count < ranking_request->top;
}

static bool take_tied(const struct ranking_request *ranking_request, const struct sort_item *items,
		      size_t count, struct ranking *ranking)
{
	ARRAY(struct tied_row) tied = { 0 };
	bool ok = array_reset(&tied, count);

	for (size_t i = 0; ok && i < count; i++)
		tied.items[i] =
			(struct tied_row){ .rank_key = rank_key_of(ranking_request, items[i].value),
					   .row = (uint32_t)items[i].value };
	if (ok)
		array_sort(&tied, compare_tied);
	for (size_t i = 0; ok && i < count && has_room(ranking_request, ranking); i++)
		ok = array_append(&ranking->top, tied.items[i].row);
	array_free(&tied);
	return ok;
}

static bool take_top(const struct ranking_request *ranking_request, sort_list *scored,
		     struct ranking *ranking)
{
	bool ok = sort_items(scored->items, scored->count);

	ranking->distinct = scored->count;
	for (size_t first = 0, end;
	     ok && first < scored->count && has_room(ranking_request, ranking); first = end) {
		for (end = first + 1;
		     end < scored->count && scored->items[end].key == scored->items[first].key;)
			end++;
		ok = take_tied(ranking_request, &scored->items[first], end - first, ranking);
	}
	return ok;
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
	ARRAY(sort_list) scored = { 0 };
	bool ok = array_reset(rankings, identities->events.count) &&
		  array_reset(&scored, rankings->count);

	for (size_t row = 0; ok && row < ranking_request->rows; row++) {
		struct rank_key rank_key = rank_key_of(ranking_request, row);

		if (rank_key.is_hidden)
			continue;
		tally_add(&rankings->items[rank_key.event_kind].total, &rank_key.tally);
		ok = array_append(&scored.items[rank_key.event_kind],
				  ((struct sort_item){ .key = ~rank_key.score, .value = row }));
	}
	for (uint32_t kind = 0; kind < scored.count; kind++) {
		rankings->items[kind].event = identities_event(identities, kind);
		ok = ok && take_top(ranking_request, &scored.items[kind], &rankings->items[kind]);
		array_free(&scored.items[kind]);
	}
	array_free(&scored);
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
