/* SPDX-License-Identifier: MIT */
#include "format/write/batch_locations.h"

#include "format/write/batch_builder.h"
#include "model/mappings.h"

static struct location source_of(const struct batch_builder *batch, const struct node *node)
{
	return slot_table_locate(&batch->slots, node->from_slot, node->from);
}

static struct location target_of(const struct batch_builder *batch, const struct node *node)
{
	return slot_table_locate(&batch->slots, node->to_slot, node->to);
}

/* These are the IPs that have no site, because they are stored as a distance from a branch. */
static void show_ips_near_branches(const struct batch_builder *batch,
				   const struct location_watcher *watcher)
{
	const struct node *nodes = batch->stacks.nodes.items;
	const struct tables *tables = &batch->tables;
	size_t end = 0;

	for (size_t row = 0; row < tables->rows[TABLE_SAMPLES]; row++) {
		uint64_t base = tables_get(tables, COLUMN_IP_BASE, row);
		const struct node *node;
		struct location ip;
		size_t oldest = end;

		end += tables_get(tables, COLUMN_DEPTH, row);
		if (base == IP_AT_SITE || !tables_get(tables, COLUMN_IP_DISTANCE, row))
			continue;
		node = &nodes[batch->stacks.entries
				      .items[base == IP_FROM_OLDEST_SOURCE ? oldest : end - 1]
				      .node];
		ip = base == IP_FROM_NEWEST_TARGET ? target_of(batch, node)
						   : source_of(batch, node);
		ip.offset += unzigzag(tables_get(tables, COLUMN_IP_DISTANCE, row));
		watcher->see_address(watcher->context, ip);
	}
}

/* A call that never returns may end its function, so that its return address is in the next. */
static void show_calls(const struct batch_builder *batch, const struct location_watcher *watcher)
{
	const struct slot_address *sites = key_table_keys(&batch->sites);
	const struct tables *tables = &batch->tables;
	bool follows_address = false;

	for (size_t row = 0; row < tables->rows[TABLE_FRAMES]; row++) {
		struct slot_address site = sites[tables_get(tables, COLUMN_FRAME_SITE, row)];

		if (site.slot && follows_address)
			watcher->see_call(watcher->context,
					  slot_table_locate(&batch->slots, (uint32_t)site.slot,
							    site.displacement - 1));
		follows_address = site.slot || site.displacement < FIRST_CONTEXT_MARKER;
	}
}

void batch_show_locations(const struct batch_builder *batch, const struct location_watcher *watcher)
{
	const struct node *nodes = batch->stacks.nodes.items;
	const struct slot_address *sites = key_table_keys(&batch->sites);

	for (size_t i = 0; i < batch->stacks.nodes.count; i++)
		watcher->see_branch(watcher->context, source_of(batch, &nodes[i]),
				    target_of(batch, &nodes[i]));
	for (size_t i = 0; i < batch->sites.count; i++)
		watcher->see_address(watcher->context,
				     slot_table_locate(&batch->slots, (uint32_t)sites[i].slot,
						       sites[i].displacement));
	show_ips_near_branches(batch, watcher);
	show_calls(batch, watcher);
}
