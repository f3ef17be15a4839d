/* SPDX-License-Identifier: MIT */
#include "format/write/batch_locations.h"

#include "base/bit_set.h"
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

static struct slot_address site_at(const struct batch_builder *batch, uint64_t number)
{
	return ((const struct slot_address *)key_table_keys(&batch->sites))[number];
}

static struct location locate(const struct batch_builder *batch, struct slot_address site)
{
	return slot_table_locate(&batch->slots, (uint32_t)site.slot, site.displacement);
}

/* An IP at a branch has been shown with that. */
static void show_ips(const struct batch_builder *batch, const struct location_watcher *watcher)
{
	const struct tables *tables = &batch->tables;

	for (size_t row = 0; row < tables->rows[TABLE_SAMPLES]; row++)
		if (tables_get(tables, COLUMN_IP_SITE, row) ||
		    tables_get(tables, COLUMN_IP_DISTANCE, row))
			watcher->see_address(watcher->context,
					     locate(batch, batch_builder_ip(batch, row)));
}

/* A call that never returns may end its function, so that its return address is in the next. */
static void show_frames(const struct batch_builder *batch, const struct location_watcher *watcher)
{
	const struct tables *tables = &batch->tables;
	struct bit_set shown = { 0 };
	size_t frame = 0;

	for (size_t row = 0; frame < tables->rows[TABLE_FRAMES]; row++) {
		bool is_return_address = false;

		for (size_t end = frame + tables_get(tables, COLUMN_FRAME_COUNT, row); frame < end;
		     frame++) {
			uint64_t number = tables_get(tables, COLUMN_FRAME_SITE, frame);
			struct slot_address site = site_at(batch, number);
			bool is_marker = !site.slot && site.displacement >= FIRST_CONTEXT_MARKER;

			site.displacement -= is_return_address;
			/* Without memory for the set, it is only shown more often. */
			if (!bit_set_has(&shown, 2 * number + is_return_address)) {
				bit_set_add(&shown, 2 * number + is_return_address);
				(is_return_address ? watcher->see_call : watcher->see_address)(
					watcher->context, locate(batch, site));
			}
			is_return_address = !is_marker;
		}
	}
	bit_set_free(&shown);
}

void batch_show_locations(const struct batch_builder *batch, const struct location_watcher *watcher)
{
	const struct node *nodes = batch->stacks.nodes.items;

	for (size_t i = 0; i < batch->stacks.nodes.count; i++)
		watcher->see_branch(watcher->context, source_of(batch, &nodes[i]),
				    target_of(batch, &nodes[i]));
	show_ips(batch, watcher);
	show_frames(batch, watcher);
}
