/* SPDX-License-Identifier: MIT */
/*
 * Deferred call chains. Newer kernels can end a sample's chain with a cookie, and send the user
 * part in a record of its own when the thread next returns to user space. The sample waits here.
 */
#include "decode/kernel_records.h"

#include "base/numbers.h"
#include "model/mappings.h"

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

enum {
	TAIL_FRAMES = 2, /* that marker, and the cookie */
	LIST_COUNT = 5,
};

struct waiting_sample {
	struct pebt_sample sample; /* its pointers lead into the draft that it came from */
	uint64_t cookie;
	uint8_t lists[]; /* one after the other */
};

struct list {
	void *items;
	size_t size;
};

static void find_lists(struct sample_draft *draft, struct list *lists)
{
	const struct pebt_sample *sample = &draft->sample;

	lists[0] = (struct list){ .items = draft->branches,
				  .size = sample->branch_count * sizeof(*draft->branches) };
	lists[1] = (struct list){ .items = draft->frames,
				  .size = sample->frame_count * sizeof(*draft->frames) };
	lists[2] = (struct list){ .items = draft->counters,
				  .size = sample->counter_count * sizeof(*draft->counters) };
	lists[3] = (struct list){ .items = draft->registers,
				  .size = bit_count(sample->registers.mask) * sizeof(uint64_t) };
	lists[4] =
		(struct list){ .items = draft->user_registers,
			       .size = bit_count(sample->user_registers.mask) * sizeof(uint64_t) };
}

bool perf_deferred_is_awaited(const struct pebt_sample *sample)
{
	return sample->frame_count >= TAIL_FRAMES &&
	       sample->frames[sample->frame_count - TAIL_FRAMES].address == CONTEXT_USER_DEFERRED;
}

bool perf_deferred_hold(waiting_samples *waiting, struct sample_draft *draft)
{
	struct list lists[LIST_COUNT];
	struct waiting_sample *copy;
	size_t size = 0;

	find_lists(draft, lists);
	for (size_t i = 0; i < LIST_COUNT; i++)
		size += lists[i].size;
	copy = malloc(sizeof(*copy) + size);
	if (!copy || !array_append(waiting, copy)) {
		free(copy);
		return false;
	}
	copy->sample = draft->sample;
	copy->cookie = draft->frames[draft->sample.frame_count - 1].address;
	for (size_t i = 0, offset = 0; i < LIST_COUNT; offset += lists[i++].size)
		memcpy(copy->lists + offset, lists[i].items, lists[i].size);
	return true;
}

struct deferred_chain perf_deferred_decode(struct cursor *bytes)
{
	struct deferred_chain chain = { .cookie = cursor_u64(bytes, "cookie") };

	chain.length = cursor_u64(bytes, "call chain length");
	chain.addresses = cursor_items(bytes, chain.length, sizeof(uint64_t), "call chain");
	return chain;
}

/* A cookie is made of a CPU's number and a count, so no two threads have the same. */
size_t perf_deferred_find(const waiting_samples *waiting, size_t start,
			  const struct deferred_chain *chain)
{
	while (start < waiting->count && waiting->items[start]->cookie != chain->cookie)
		start++;
	return start;
}

void perf_deferred_take(waiting_samples *waiting, size_t index, const struct deferred_chain *chain,
			struct sample_draft *draft)
{
	struct waiting_sample *copy = waiting->items[index];
	uint32_t *count = &draft->sample.frame_count;
	struct list lists[LIST_COUNT];

	draft->sample = copy->sample;
	draft->user_stack = (struct pebt_bytes){ 0 };
	find_lists(draft, lists);
	for (size_t i = 0, offset = 0; i < LIST_COUNT; offset += lists[i++].size)
		memcpy(lists[i].items, copy->lists + offset, lists[i].size);
	free(copy);
	memmove(&waiting->items[index], &waiting->items[index + 1],
		(--waiting->count - index) * sizeof(*waiting->items));
	*count -= TAIL_FRAMES;
	if (!chain)
		return;
	draft->frames[(*count)++].address = CONTEXT_USER;
	for (size_t i = 0; i < chain->length && *count < PEBT_MAX_LIST; i++)
		draft->frames[(*count)++].address =
			load_le(chain->addresses + i * sizeof(uint64_t), sizeof(uint64_t));
}

void perf_deferred_free(waiting_samples *waiting)
{
	for (size_t i = 0; i < waiting->count; i++)
		free(waiting->items[i]);
	array_free(waiting);
}
