/* SPDX-License-Identifier: MIT */
#include "analysis/ranking.h"

struct tied_row {
	struct contender contender;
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

static struct contender contender_of(const struct contest *contest, uint64_t row)
{
	struct contender contender = { .places = { { "" }, { "" } } };

	contest->describe(contest->context, (uint32_t)row, &contender);
	return contender;
}

static int compare_tied(const void *a_item, const void *b_item)
{
	const struct tied_row *a = a_item, *b = b_item;
	int order = compare_u64(b->contender.tally.weight, a->contender.tally.weight);

	for (size_t i = 0; !order && i < COUNT_OF(a->contender.places); i++) {
		order = strcmp(a->contender.places[i].path, b->contender.places[i].path);
		if (!order)
			order = compare_u64(a->contender.places[i].number,
					    b->contender.places[i].number);
	}
	return order ? order : compare_u64(a->row, b->row);
}

static bool has_room(const struct contest *contest, const struct ranking *ranking)
{
	return !contest->top || ranking->top.count < contest->top;
}

static bool take_tied(const struct contest *contest, const struct sort_item *items, size_t count,
		      struct ranking *ranking)
{
	ARRAY(struct tied_row) tied = { 0 };
	bool ok = array_reset(&tied, count);

	for (size_t i = 0; ok && i < count; i++)
		tied.items[i] = (struct tied_row){ contender_of(contest, items[i].value),
						   (uint32_t)items[i].value };
	if (ok)
		array_sort(&tied, compare_tied);
	for (size_t i = 0; ok && i < count && has_room(contest, ranking); i++)
		ok = array_append(&ranking->top, tied.items[i].row);
	array_free(&tied);
	return ok;
}

static bool take_top(const struct contest *contest, sort_list *scored, struct ranking *ranking)
{
	bool ok = sort_items(scored->items, scored->count);

	ranking->distinct = scored->count;
	for (size_t first = 0, end; ok && first < scored->count && has_room(contest, ranking);
	     first = end) {
		for (end = first + 1;
		     end < scored->count && scored->items[end].key == scored->items[first].key;)
			end++;
		ok = take_tied(contest, &scored->items[first], end - first, ranking);
	}
	return ok;
}

/* Kinds are numbered as they are met, which depends on how the samples fall into chunks. */
static void order_rankings(ranking_list *rankings, const struct identities *identities)
{
	for (size_t kind = 0; kind < rankings->count; kind++) {
		struct ranking ranking = rankings->items[kind];
		size_t at = kind;

		ranking.place = pack_pair(identities->events.items[kind].recording,
					  identities->events.items[kind].event);
		for (; at && rankings->items[at - 1].place > ranking.place; at--)
			rankings->items[at] = rankings->items[at - 1];
		rankings->items[at] = ranking;
	}
}

bool rank(const struct contest *contest, const struct identities *identities,
	  ranking_list *rankings)
{
	ARRAY(sort_list) scored = { 0 };
	bool ok = array_reset(rankings, identities->events.count) &&
		  array_reset(&scored, rankings->count);

	for (size_t row = 0; ok && row < contest->rows; row++) {
		struct contender contender = contender_of(contest, row);

		if (contender.is_hidden)
			continue;
		tally_add(&rankings->items[contender.event_kind].total, &contender.tally);
		ok = array_append(&scored.items[contender.event_kind],
				  ((struct sort_item){ ~contender.score, row }));
	}
	for (uint32_t kind = 0; kind < scored.count; kind++) {
		rankings->items[kind].event = identities_event(identities, kind);
		ok = ok && take_top(contest, &scored.items[kind], &rankings->items[kind]);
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
