/* SPDX-License-Identifier: MIT */
#include "query/counts/ip_table.h"

static bool add_group(struct branch_table *table, const struct branch *ips,
		      const struct ip_tally *const *tallies, size_t count)
{
	uint32_t numbers[KEY_GROUP_SIZE];

	if (!branch_table_number(table, ips, count, numbers))
		return false;
	for (size_t i = 0; i < count; i++)
		branch_table_prefetch(table, numbers[i]);
	for (size_t i = 0; i < count; i++)
		if (!branch_table_add_to(
			    table, numbers[i],
			    &(struct branch_tally){ .tally.count = tallies[i]->count,
						    .tally.weight = tallies[i]->weight }))
			return false;
	return true;
}

bool ip_table_add(struct branch_table *table, struct identities *identities,
		  const struct scan_item *item, uint32_t event, enum ip_exactness exactness)
{
	uint32_t kind = identities_event_kind(identities, item->batch->recording, event);
	const struct ip_tally *tallies[KEY_GROUP_SIZE];
	struct branch ips[KEY_GROUP_SIZE];
	location_list slots = { 0 };
	size_t count = 0;
	bool ok = kind != KEY_NONE && identities_locate_slots(identities, item->batch, &slots);

	array_each (tally, &item->ips->tallies) {
		if (!ok || tally->event != event)
			continue;
		ips[count] = (struct branch){ .event_kind = kind,
					      .from = slots.items[tally->at.slot],
					      .to.offset = exactness == IPS_BY_EXACTNESS &&
							   tally->is_exact };
		ips[count].from.offset += tally->at.displacement;
		tallies[count++] = tally;
		if (count == KEY_GROUP_SIZE) {
			ok = add_group(table, ips, tallies, count);
			count = 0;
		}
	}
	array_free(&slots);
	return ok && add_group(table, ips, tallies, count);
}
