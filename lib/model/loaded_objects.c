/* SPDX-License-Identifier: MIT */
#include "model/loaded_objects.h"

#include "base/numbers.h"
#include "model/mappings.h"

/* Code reaches its own data with 32-bit displacements. */
#define MAX_OBJECT_SIZE (UINT64_C(1) << 32)

struct process_key {
	uint64_t recording_and_pid;
};

static struct process_key key_of(const struct pebt_sample *sample, uint64_t address)
{
	return (struct process_key){ .recording_and_pid = pack_pair(
					     sample->recording, address >= KERNEL_HALF
									? UINT32_MAX
									: (uint32_t)sample->pid) };
}

static size_t count_up_to(const loaded_object_list *list, uint64_t address)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->items[middle].base <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool loaded_objects_add(struct loaded_objects *loaded, const struct pebt_sample *sample)
{
	const struct pebt_mapping *code = sample->ip_mapping;
	const struct process_key key = key_of(sample, sample->ip);
	loaded_object_list *list;
	uint32_t process;
	uint64_t base;
	size_t after;

	if (!code || code->flags & PEBT_MAPPING_ANONYMOUS)
		return true;
	process = key_table_add(&loaded->processes, &key);
	if (process == KEY_NONE || !array_extend(&loaded->lists, process + 1))
		return false;
	list = &loaded->lists.items[process];
	base = code->start - code->offset;
	after = count_up_to(list, base);
	if (!after || list->items[after - 1].base != base) {
		if (!array_extend(list, list->count + 1))
			return false;
		memmove(list->items + after + 1, list->items + after,
			(list->count - 1 - after) * sizeof(*list->items));
		after++;
	}
	/* After an exec, another program may be at the same base. */
	list->items[after - 1] = (struct loaded_object){ .base = base, .object = code->object };
	return true;
}

struct location loaded_objects_locate(const struct loaded_objects *loaded,
				      const struct pebt_sample *sample)
{
	const struct process_key key = key_of(sample, sample->data_address);
	uint32_t process = key_table_find(&loaded->processes, &key);
	size_t after = process < loaded->lists.count
			       ? count_up_to(&loaded->lists.items[process], sample->data_address)
			       : 0;
	struct loaded_object nearest;

	if (!after)
		return (struct location){ 0 };
	nearest = loaded->lists.items[process].items[after - 1];
	if (sample->data_address - nearest.base >= MAX_OBJECT_SIZE)
		return (struct location){ 0 };
	return (struct location){ .object = nearest.object,
				  .offset = sample->data_address - nearest.base };
}

void loaded_objects_free(struct loaded_objects *loaded)
{
	array_each (list, &loaded->lists)
		array_free(list);
	array_free(&loaded->lists);
	key_table_free(&loaded->processes);
}
