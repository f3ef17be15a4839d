/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/cache.h"

#include "capture/step/runtime/requests.h"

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

			if (fragment->facts.pc < end &&
			    start <= fragment->facts.pc + fragment->facts.size)
				patch_out(fragment);
			number = fragment->next_in_page;
		}
	}
}

void cache_invalidate_all(bool only_self_checking)
{
	tables()->mapping_count = 0;
	for (uint32_t number = 1; number <= tables()->fragment_count; number++)
		if (fragment_at(number)->facts.checks_itself || !only_self_checking)
			patch_out(fragment_at(number));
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

/* Linking them at once saves a visit to the runtime for most of their exits. */
static bool install(struct translation *made)
{
	uint32_t first_new = tables()->fragment_count + 1;
	struct parcel *parcel = NULL;

	while ((parcel = translation_next(made, parcel))) {
		struct fragment *fragment = tables_install(parcel);

		if (!fragment)
			return false;
		/* The supervisor does not know for sure what the process has. */
		if (fragment->facts.has_entry && !tables_find(fragment->facts.pc))
			tables_list(fragment);
	}
	for (uint32_t number = first_new; number <= tables()->fragment_count; number++)
		patch_all_links(fragment_at(number));
	return true;
}

/* Installs the answer. NULL if there is none. */
static const struct translation *translate(struct thread *thread, uint64_t pc,
					   struct fragment_facts known)
{
	struct mailbox *mailbox = mailbox_of(thread);
	uint32_t mapping = mapping_at(pc);

	mailbox->request = (struct translation_request){
		.pc = pc, .mapping = mapping, .needs_routines = !tables()->code_size, .known = known
	};
	tables()->request_count++;
	if (!ask(thread, REQUEST_TRANSLATE)) {
		cache_abandon(thread, LOSS_NONE);
		return NULL;
	}
	if (mailbox->translation.outcome == TRANSLATION_NO_CODE)
		return NULL;
	if (!mapping)
		remember_mapping(&mailbox->translation.mapping);
	if (install(&mailbox->translation))
		return &mailbox->translation;
	cache_abandon(thread, LOSS_MEMORY);
	return NULL;
}

static bool translate_again(struct thread *thread, struct fragment *first)
{
	struct fragment *latest = fragment_at(first->latest);
	const struct translation *made = translate(thread, first->facts.pc, latest->facts);

	if (!made)
		return false;
	if (made->outcome == TRANSLATION_UNCHANGED) {
		latest->is_good = true;
		patch_entry(latest, 0);
	} else {
		first->latest = tables()->fragment_count;
		patch_entry(first, fragment_at(first->latest)->entry);
	}
	return true;
}

struct fragment *cache_find(struct thread *thread, uint64_t pc)
{
	struct fragment *first;

	if (this_process()->is_leaving)
		return NULL;
	first = tables_find(pc);
	if (!first)
		return translate(thread, pc, (struct fragment_facts){ 0 }) ? tables_find(pc) : NULL;
	return fragment_at(first->latest)->is_good || translate_again(thread, first) ? first : NULL;
}
