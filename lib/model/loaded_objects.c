/* SPDX-License-Identifier: MIT */
#include "model/loaded_objects.h"

#include "base/numbers.h"
#include "model/mappings.h"

/* Code reaches its own data with 32-bit displacements. */
#define MAX_OBJECT_SIZE (UINT64_C(1) << 32)

/* All processes share the kernel's objects. */
static uint64_t process_key(const struct pebt_sample *sample, uint64_t address)
{
	return pack_pair(sample->recording,
			 address >= KERNEL_HALF ? UINT32_MAX : (uint32_t)sample->pid);
}

bool loaded_objects_add(struct loaded_objects *loaded, const struct pebt_sample *sample)
{
	const struct pebt_mapping *code = sample->ip_mapping;
	const uint64_t key[] = { process_key(sample, sample->ip) };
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
	after = spans_after(list, base);
	if (!after || list->items[after - 1].span.address != base) {
		if (!array_extend(list, list->count + 1))
			return false;
		memmove(list->items + after + 1, list->items + after,
			(list->count - 1 - after) * sizeof(*list->items));
		after++;
	}
	/* After an exec, another program may be at the same base. */
	list->items[after - 1] =
		(struct loaded_object){ .span = { base, MAX_OBJECT_SIZE }, .object = code->object };
	return true;
}

struct location loaded_objects_locate(const struct loaded_objects *loaded,
				      const struct pebt_sample *sample)
{
	const uint64_t key[] = { process_key(sample, sample->data_address) };
	uint32_t process = key_table_find(&loaded->processes, &key);
	const struct loaded_object *nearest =
		process < loaded->lists.count
			? spans_find(&loaded->lists.items[process], sample->data_address)
			: NULL;

	if (!nearest)
		return (struct location){ 0 };
	return (struct location){ .object = nearest->object,
				  .offset = sample->data_address - nearest->span.address };
}

void loaded_objects_free(struct loaded_objects *loaded)
{
	array_each (list, &loaded->lists)
		array_free(list);
	array_free(&loaded->lists);
	key_table_free(&loaded->processes);
}
