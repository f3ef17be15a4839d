/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/harvest.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/numbers.h"

/* Iterates over the written parts of a table in the file. Reading the holes would allocate them. */
struct written_items {
	int file;
	uint64_t table, item_size, count;
	size_t first, end;
};

static bool next_written(struct written_items *items)
{
	off_t start = lseek(items->file, (off_t)(items->table + items->end * items->item_size),
			    SEEK_DATA);

	items->first =
		start < 0 ? items->count : ((uint64_t)start - items->table) / items->item_size;
	if (items->first >= items->count)
		return false;
	items->end = min_u64(((uint64_t)lseek(items->file, start, SEEK_HOLE) - items->table) /
				     items->item_size,
			     items->count);
	return true;
}

static uint64_t pairs_offset(uint32_t seat)
{
	return share_offset(seat) + offsetof(struct share, pairs);
}

static void harvest_pairs(struct family *family, uint32_t number)
{
	const struct seat *seat = &family->seats.items[number];
	struct written_items items = { .file = family->file,
				       .table = pairs_offset(number),
				       .item_size = sizeof(struct pair),
				       .count = COUNT_OF(seat->share->pairs) };

	while (family->orders->settings.mode == ENGINE_COUNT && next_written(&items))
		for (const struct pair *pair = seat->share->pairs + items.first;
		     pair < seat->share->pairs + items.end; pair++)
			if (pair->count)
				sums_add(&seat->member->edges,
					 (struct sum_key){ .first = pair->tag & ~LAST_PAIR,
							   .second = pair->fragment },
					 (int64_t)pair->count);
}

enum loss harvest_and_clear_pairs(struct family *family, uint32_t seat)
{
	harvest_pairs(family, seat);
	return fallocate(family->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			 (off_t)pairs_offset(seat), sizeof(family->seats.items->share->pairs)) == 0
		       ? LOSS_NONE
		       : LOSS_MEMORY;
}

void harvest_all(struct family *family, uint32_t number)
{
	const struct seat *seat = &family->seats.items[number];
	const struct counter_record *records = family->records.counters.items;
	struct written_items items = { .file = family->file,
				       .table = share_offset(number) +
						offsetof(struct share, counters),
				       .item_size = sizeof(uint64_t),
				       .count = family->records.counters.count };

	harvest_pairs(family, number);
	while (next_written(&items))
		for (size_t i = items.first; i < items.end; i++)
			if (seat->share->counters[i])
				sums_add(&seat->member->edges,
					 (struct sum_key){ .first = records[i].point,
							   .second = records[i].target },
					 (int64_t)seat->share->counters[i]);
}
