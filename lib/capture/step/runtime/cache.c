/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/cache.h"

#include "capture/step/runtime/memory.h"
#include "capture/step/runtime/requests.h"

enum {
	BUCKET_BITS = 17,
	PAGE_BITS = 12,
	PAGE_LISTS = 1 << 16,
	KNOWN_MAPPINGS = 1 << 8,
	MAX_FRAGMENTS = 1 << 20,
	MAX_MARKS = 11 << 20,
	JUMP_SIZE = 5,
};

/* Number 0 stands for no fragment, and for no exit. */
struct tables {
	uint32_t fragment_count, exit_count, mark_count, code_size, mapping_count;
	uint32_t request_count;
	struct code_mapping mappings[KNOWN_MAPPINGS];
	uint32_t buckets[1 << BUCKET_BITS];
	uint32_t pages[PAGE_LISTS];
	struct fragment fragments[MAX_FRAGMENTS];
};

_Static_assert(sizeof(struct tables) <= TARGETS_PLACE - TABLES_PLACE, "they must fit");
_Static_assert(MAX_MARKS * sizeof(struct mark) <= EXITS_PLACE - MARKS_PLACE, "they must fit");

static struct tables *tables(void)
{
	return at_place(TABLES_PLACE);
}

static struct mark *marks(void)
{
	return at_place(MARKS_PLACE);
}

/* Makes room for the largest of translations. */
static bool make_room(void)
{
	const struct tables *all = tables();
	size_t fragments = all->fragment_count + MAX_TRANSLATION_FRAGMENTS + 1,
	       exits = all->exit_count + MAX_TRANSLATION_EXITS + 1,
	       mark_count = all->mark_count + MAX_TRANSLATION_MARKS,
	       code_size = all->code_size + MAX_TRANSLATION_SIZE;

	return fragments <= MAX_FRAGMENTS && exits <= MAX_EXITS && mark_count <= MAX_MARKS &&
	       code_size <= ANNEX_SIZE - CODE_PLACE &&
	       memory_reserve(SPAN_TABLES, offsetof(struct tables, fragments) +
						   fragments * sizeof(struct fragment)) &&
	       memory_reserve(SPAN_EXITS, exits * sizeof(struct exit)) &&
	       memory_reserve(SPAN_MARKS, mark_count * sizeof(struct mark)) &&
	       memory_reserve(SPAN_CODE, code_size);
}

bool cache_begin(void)
{
	return memory_reserve(SPAN_TABLES, offsetof(struct tables, fragments[1])) && make_room();
}

struct fragment *fragment_at(uint32_t number)
{
	return &tables()->fragments[number];
}

static uint32_t number_of(const struct fragment *fragment)
{
	return (uint32_t)(fragment - tables()->fragments);
}

static uint32_t *bucket_of(uint64_t pc)
{
	return &tables()->buckets[(uint32_t)pc * TARGET_MULTIPLIER >> (32 - BUCKET_BITS)];
}

struct fragment *cache_peek(uint64_t pc)
{
	for (uint32_t number = __atomic_load_n(bucket_of(pc), __ATOMIC_ACQUIRE); number;
	     number = fragment_at(number)->next_in_bucket)
		if (fragment_at(number)->pc == pc)
			return fragment_at(number);
	return NULL;
}

/*
 * Other threads may be running these bytes. The translator keeps them within one cache line, where
 * a single store is seen whole.
 */
static void patch_distance(uint32_t place, uint32_t target)
{
	__asm__ volatile("movl %1, (%0)"
			 :
			 : "r"(at_place(place)), "r"(target - (place + 4))
			 : "memory");
}

/* Patches a fragment's first instruction into a jump to `target`. 0 puts the instruction back. */
static void patch_entry(const struct fragment *fragment, uint32_t target)
{
	const uint64_t jump = 0xe9;
	uint64_t bytes = fragment->first_bytes,
		 distance = target - (fragment->facts.entry + JUMP_SIZE);

	if (target)
		bytes = bytes >> 8 * JUMP_SIZE << 8 * JUMP_SIZE | jump | distance << 8;
	__asm__ volatile("movq %1, (%0)"
			 :
			 : "r"(at_place(fragment->facts.entry)), "r"(bytes)
			 : "memory");
}

void cache_invalidate_fragment(struct fragment *fragment)
{
	if (fragment->is_good)
		patch_entry(fragment, exit_place(fragment->gate));
	fragment->is_good = false;
}

static void forget_mappings(uint64_t start, uint64_t end)
{
	struct tables *all = tables();

	for (uint32_t i = all->mapping_count; i-- > 0;)
		if (all->mappings[i].start < end && start < all->mappings[i].end)
			all->mappings[i] = all->mappings[--all->mapping_count];
}

void cache_invalidate(uint64_t start, uint64_t size)
{
	uint64_t end = start + whole_pages(size);
	/* A fragment is listed under its first page, and may reach into the next. */
	uint64_t first = (start >> PAGE_BITS) - 1, pages = ((end - start) >> PAGE_BITS) + 1;

	forget_mappings(start, end);
	for (uint64_t i = 0; i < pages && i < PAGE_LISTS; i++) {
		for (uint32_t number = tables()->pages[(first + i) % PAGE_LISTS]; number;) {
			struct fragment *fragment = fragment_at(number);

			if (fragment->pc < end && start <= fragment->pc + fragment->facts.size)
				cache_invalidate_fragment(fragment);
			number = fragment->next_in_page;
		}
	}
}

void cache_invalidate_all(bool only_self_checking)
{
	tables()->mapping_count = 0;
	for (uint32_t number = 1; number <= tables()->fragment_count; number++)
		if (fragment_at(number)->facts.checks_itself || !only_self_checking)
			cache_invalidate_fragment(fragment_at(number));
}

void cache_abandon(struct thread *thread, enum loss loss)
{
	if (this_process()->is_leaving)
		return;
	if (loss)
		report_loss(thread, loss);
	__atomic_store_n(&this_process()->is_leaving, true, __ATOMIC_SEQ_CST);
	if (this_process()->spans[SPAN_TABLES].size)
		cache_invalidate_all(false);
}

uint32_t cache_request_count(void)
{
	return tables()->request_count;
}

static uint32_t mapping_at(uint64_t pc)
{
	const struct tables *all = tables();

	for (uint32_t i = 0; i < all->mapping_count; i++)
		if (all->mappings[i].start <= pc && pc < all->mappings[i].end)
			return all->mappings[i].number;
	return 0;
}

static void remember_mapping(const struct code_mapping *mapping)
{
	struct tables *all = tables();

	all->mapping_count %= KNOWN_MAPPINGS;
	all->mappings[all->mapping_count++] = *mapping;
}

static void install(const struct translation *made)
{
	struct tables *all = tables();

	__builtin_memcpy(at_place(CODE_PLACE + all->code_size), made->code, made->size);
	__builtin_memcpy(exit_at(all->exit_count + 1), made->exits,
			 made->exit_count * sizeof(struct exit));
	__builtin_memcpy(&marks()[all->mark_count], made->marks,
			 made->mark_count * sizeof(struct mark));
	all->code_size += made->size;
	all->exit_count += made->exit_count;
	__atomic_store_n(&all->mark_count, all->mark_count + made->mark_count, __ATOMIC_RELEASE);
}

/* Fills in the rest of the request, and installs the answer. NULL if there is none. */
static const struct translation *translate(struct thread *thread,
					   struct translation_request request)
{
	struct mailbox *mailbox = mailbox_of(thread);
	struct tables *all = tables();

	if (!make_room())
		cache_abandon(thread, LOSS_MEMORY);
	if (this_process()->is_leaving)
		return NULL;
	request.mapping = mapping_at(request.pc);
	request.fragment = all->fragment_count + 1;
	request.place = CODE_PLACE + all->code_size;
	request.first_exit = all->exit_count + 1;
	mailbox->request = request;
	all->request_count++;
	if (!ask(thread, REQUEST_TRANSLATE)) {
		cache_abandon(thread, LOSS_NONE);
		return NULL;
	}
	if (mailbox->translation.outcome == TRANSLATION_NO_CODE)
		return NULL;
	if (!request.mapping)
		remember_mapping(&mailbox->translation.mapping);
	if (mailbox->translation.outcome == TRANSLATION_MADE)
		install(&mailbox->translation);
	return &mailbox->translation;
}

/* For a translation that has just been installed. */
static struct fragment *add_fragment(const struct made_fragment *made)
{
	uint32_t number = ++tables()->fragment_count,
		 *page = &tables()->pages[(made->pc >> PAGE_BITS) % PAGE_LISTS];

	*fragment_at(number) = (struct fragment){ .facts = made->facts,
						  .pc = made->pc,
						  .gate = made->gate,
						  .latest = number,
						  .next_in_page = *page,
						  .is_good = true };
	__builtin_memcpy(&fragment_at(number)->first_bytes, at_place(made->facts.entry),
			 sizeof(uint64_t));
	*page = number;
	return fragment_at(number);
}

static struct fragment *translate_first(struct thread *thread, uint64_t pc)
{
	const struct translation *made =
		translate(thread, (struct translation_request){ .pc = pc });

	for (uint32_t i = 0; made && i < made->fragment_count; i++) {
		struct fragment *fragment = add_fragment(&made->fragments[i]);

		/* The supervisor does not know for sure what the process has. */
		if (cache_peek(fragment->pc))
			continue;
		fragment->next_in_bucket = *bucket_of(fragment->pc);
		__atomic_store_n(bucket_of(fragment->pc), number_of(fragment), __ATOMIC_RELEASE);
	}
	return cache_peek(pc);
}

static bool translate_again(struct thread *thread, struct fragment *first)
{
	struct fragment *latest = fragment_at(first->latest);
	const struct translation *made = translate(
		thread, (struct translation_request){ .pc = first->pc, .known = latest->facts });

	if (!made)
		return false;
	if (made->outcome == TRANSLATION_UNCHANGED) {
		latest->is_good = true;
		patch_entry(latest, 0);
	} else {
		latest = add_fragment(made->fragments);
		first->latest = number_of(latest);
		patch_entry(first, latest->facts.entry);
	}
	return true;
}

struct fragment *cache_find(struct thread *thread, uint64_t pc)
{
	struct fragment *first;

	if (this_process()->is_leaving)
		return NULL;
	first = cache_peek(pc);
	if (!first)
		return translate_first(thread, pc);
	return fragment_at(first->latest)->is_good || translate_again(thread, first) ? first : NULL;
}

void cache_link(struct exit *exit, const struct fragment *fragment)
{
	if (!exit->is_linked)
		patch_distance(exit->link, fragment->facts.entry);
	exit->is_linked = true;
}

struct mark cache_mark_at(uint32_t place)
{
	uint32_t low = 0, high = __atomic_load_n(&tables()->mark_count, __ATOMIC_ACQUIRE);

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (marks()[middle].place <= place)
			low = middle;
		else
			high = middle;
	}
	return marks()[low];
}
