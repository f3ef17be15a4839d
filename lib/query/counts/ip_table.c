/* SPDX-License-Identifier: MIT */
/* Sampled IPs, which are kept as branches with no target. */
#include "query/counts/branch_counts.h"

/* IPs are looked up some at a time, so that their cache misses overlap. */
struct ip_group {
	struct branch_table *table;
	struct branch ips[KEY_GROUP_SIZE];
	const struct ip_tally *tallies[KEY_GROUP_SIZE];
	size_t count;
};

static bool flush(struct ip_group *group)
{
	uint32_t numbers[KEY_GROUP_SIZE];
	bool ok = branch_table_number(group->table, group->ips, group->count, numbers);

	for (size_t i = 0; ok && i < group->count; i++)
		branch_table_prefetch(group->table, numbers[i]);
	for (size_t i = 0; ok && i < group->count; i++)
		ok = branch_table_add_to(
			group->table, numbers[i],
			&(struct branch_tally){ .tally.count = group->tallies[i]->count,
						.tally.weight = group->tallies[i]->weight });
	group->count = 0;
	return ok;
}

bool ip_tables_add(struct branch_table *exact, struct branch_table *inexact,
		   struct identities *identities, const struct scan_item *item, uint32_t event)
{
	uint32_t kind = identities_event_kind(identities, item->batch->recording, event);
	struct ip_group group = { .table = inexact };
	location_list slots = { 0 };
	bool ok = kind != KEY_NONE && identities_locate_slots(identities, item->batch, &slots);

	array_each (tally, &item->ips->tallies) {
		struct branch_table *table = tally->is_exact ? exact : inexact;

		if (!ok || tally->event != event)
			continue;
		if (group.count == KEY_GROUP_SIZE || table != group.table)
			ok = flush(&group);
		group.table = table;
		group.ips[group.count] =
			(struct branch){ .event_kind = kind,
					 .from = slot_location(&slots, tally->at) };
		group.tallies[group.count++] = tally;
	}
	array_free(&slots);
	return ok && flush(&group);
}
