/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/harvest.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/numbers.h"

enum {
	READ_SIZE = 1 << 16
};

/* Reads the written parts of a table in the file, a piece at a time. */
struct written_items {
	int file;
	uint64_t table, item_size, count;
	size_t first, end; /* of the items that have just been read */
	size_t written_end;
	union {
		struct pair pairs[READ_SIZE / sizeof(struct pair)];
		uint64_t counters[READ_SIZE / sizeof(uint64_t)];
	};
};

static off_t offset_of(const struct written_items *items, size_t number)
{
	return (off_t)(items->table + number * items->item_size);
}

static size_t number_at(const struct written_items *items, off_t offset)
{
	return offset < 0 ? items->count
			  : min_u64(((uint64_t)offset - items->table) / items->item_size,
				    items->count);
}

static bool next_written(struct written_items *items)
{
	ssize_t size;

	items->first = items->end;
	if (items->first == items->written_end) {
		off_t start = lseek(items->file, offset_of(items, items->first), SEEK_DATA);

		items->first = number_at(items, start);
		items->written_end = number_at(items, lseek(items->file, start, SEEK_HOLE));
	}
	items->end = min_u64(items->written_end, items->first + READ_SIZE / items->item_size);
	size = (ssize_t)((items->end - items->first) * items->item_size);
	return size > 0 && pread(items->file, items->pairs, (size_t)size,
				 offset_of(items, items->first)) == size;
}

static void begin_items(struct written_items *items, const struct family *family, uint64_t table,
			uint64_t item_size, uint64_t count)
{
	items->file = family->file;
	items->table = table;
	items->item_size = item_size;
	items->count = count;
	items->first = items->end = items->written_end = 0;
}

static uint64_t pairs_offset(uint32_t seat)
{
	return share_offset(seat) + offsetof(struct share, pairs);
}

static void harvest_pairs(struct family *family, uint32_t seat, bool retires)
{
	const uint64_t retired = RETIRED_TARGET;
	struct sums *edges = &family->seats.items[seat].member->edges;
	struct written_items items;

	begin_items(&items, family, pairs_offset(seat), sizeof(struct pair),
		    MOST_PAIRS + SPARE_PAIRS);
	while (family->orders->settings.mode == ENGINE_COUNT && next_written(&items)) {
		for (size_t i = items.first; i < items.end; i++) {
			const struct pair *pair = &items.pairs[i - items.first];

			if (!pair->count)
				continue;
			sums_add(edges,
				 (struct sum_key){ .first = pair->tag & ~LAST_PAIR,
						   .second = pair->fragment },
				 (int64_t)pair->count);
			retires = retires && pwrite(family->file, &retired, sizeof(retired),
						    offset_of(&items, i)) > 0;
		}
	}
}

enum loss harvest_and_clear_pairs(struct family *family, uint32_t seat)
{
	harvest_pairs(family, seat, false);
	return fallocate(family->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			 (off_t)pairs_offset(seat), sizeof(family->seats.items->share->pairs)) == 0
		       ? LOSS_NONE
		       : LOSS_MEMORY;
}

void harvest_all(struct family *family, uint32_t seat, bool is_running)
{
	const struct counter_record *records = family->records.counters.items;
	struct written_items items;

	harvest_pairs(family, seat, is_running);
	begin_items(&items, family, share_offset(seat) + offsetof(struct share, counters),
		    sizeof(uint64_t), family->records.counters.count);
	while (next_written(&items))
		for (size_t i = items.first; i < items.end; i++)
			if (items.counters[i - items.first])
				sums_add(&family->seats.items[seat].member->edges,
					 (struct sum_key){ .first = records[i].point,
							   .second = records[i].target },
					 (int64_t)items.counters[i - items.first]);
}
