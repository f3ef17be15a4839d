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
	MAX_MARKS = 9 << 20,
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

_Static_assert(sizeof(struct tables) <= MARKS_PLACE - TABLES_PLACE, "they must fit");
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
	size_t fragments = all->fragment_count + 2,
	       exits = all->exit_count + MAX_TRANSLATION_EXITS + 1,
	       mark_count = all->mark_count + MAX_TRANSLATION_MARKS,
	       code_size = all->code_size + MAX_TRANSLATION_SIZE;

	return fragments <= MAX_FRAGMENTS && exits <= MAX_EXITS && mark_count <= MAX_MARKS &&
	       code_size <= REGION_SIZE - CODE_PLACE &&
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
	return &tables()->buckets[(uint32_t)pc * PAIR_MULTIPLIER >> (32 - BUCKET_BITS)];
}

static struct fragment *look_up(uint64_t pc, uint32_t lineage)
{
	for (uint32_t number = *bucket_of(pc); number; number = fragment_at(number)->next_in_bucket)
		if (fragment_at(number)->pc == pc && fragment_at(number)->lineage == lineage)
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

/* Patches the no-op at a fragment's entry into a jump to `target`. 0 puts the no-op back. */
static void patch_entry(const struct fragment *fragment, uint32_t target)
{
	const uint64_t no_op = 0x441f0f, jump = 0xe9;
	uint64_t bytes, distance = target - (fragment->facts.entry + JUMP_SIZE);

	__builtin_memcpy(&bytes, at_place(fragment->facts.entry), sizeof(bytes));
	bytes = bytes >> 8 * JUMP_SIZE << 8 * JUMP_SIZE | (target ? jump | distance << 8 : no_op);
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

bool cache_invalidate(uint64_t start, uint64_t size)
{
	uint64_t end = start + whole_pages(size);
	/* A fragment is listed under its first page, and may reach into the next. */
	uint64_t first = (start >> PAGE_BITS) - 1, pages = ((end - start) >> PAGE_BITS) + 1;
	bool had_any = false;

	forget_mappings(start, end);
	for (uint64_t i = 0; i < pages && i < PAGE_LISTS; i++) {
		for (uint32_t number = tables()->pages[(first + i) % PAGE_LISTS]; number;) {
			struct fragment *fragment = fragment_at(number);

			if (fragment->pc < end && start <= fragment->pc + fragment->facts.size) {
				had_any = true;
				cache_invalidate_fragment(fragment);
			}
			number = fragment->next_in_page;
		}
	}
	return had_any;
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
	request.mapping = request.is_known_good ? 0 : mapping_at(request.pc);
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
	if (!memory_reserve_counters(mailbox->translation.counter_count)) {
		cache_abandon(thread, LOSS_MEMORY);
		return NULL;
	}
	if (!request.is_known_good && !request.mapping)
		remember_mapping(&mailbox->translation.mapping);
	if (mailbox->translation.outcome == TRANSLATION_MADE)
		install(&mailbox->translation);
	return &mailbox->translation;
}

/* For a translation that has just been installed. */
static struct fragment *add_fragment(const struct translation *made, uint64_t pc, uint32_t lineage)
{
	uint32_t number = ++tables()->fragment_count,
		 *page = &tables()->pages[(pc >> PAGE_BITS) % PAGE_LISTS];

	*fragment_at(number) =
		(struct fragment){ .facts = made->fragment,
				   .pc = pc,
				   .lineage = lineage,
				   .gate = tables()->exit_count + 1 - made->exit_count,
				   .latest = number,
				   .next_in_page = *page,
				   .is_good = true };
	*page = number;
	return fragment_at(number);
}

static struct fragment *make_first(struct fragment *fragment)
{
	uint32_t *bucket = bucket_of(fragment->pc);

	fragment->next_in_bucket = *bucket;
	*bucket = number_of(fragment);
	return fragment;
}

/*
 * Retranslates an outdated fragment. Returns the address's first fragment, which is a new one if
 * another file is now mapped there.
 */
static struct fragment *refresh(struct thread *thread, struct fragment *first)
{
	struct fragment *latest = fragment_at(first->latest);
	const struct translation *made = translate(
		thread, (struct translation_request){ .pc = first->pc,
						      .lineage = first->lineage,
						      .fragment = tables()->fragment_count + 1,
						      .known = latest->facts });

	if (!made)
		return NULL;
	if (made->outcome == TRANSLATION_UNCHANGED) {
		latest->is_good = true;
		patch_entry(latest, 0);
		return first;
	}
	latest = add_fragment(made, first->pc, first->lineage);
	if (latest->facts.source != first->facts.source) {
		this_process()->pair_generation++;
		return make_first(latest);
	}
	first->latest = number_of(latest);
	patch_entry(first, latest->facts.entry);
	return first;
}

static void use_entrance(struct fragment *fragment, const struct translation *made,
			 struct exit *exit)
{
	if (!exit) {
		fragment->entrance = made->entrance;
		return;
	}
	exit->counter = made->counter;
	exit->is_linked = true;
	patch_distance(exit->link, made->entrance);
}

/* A new fragment directly follows its first entrance, so that entrance needs no jump. */
static struct fragment *find(struct thread *thread, struct translation_request request,
			     struct exit *exit)
{
	struct fragment *fragment;
	const struct translation *made;

	if (this_process()->is_leaving)
		return NULL;
	fragment = look_up(request.pc, request.lineage);
	if (fragment && !fragment_at(fragment->latest)->is_good &&
	    !(fragment = refresh(thread, fragment)))
		return NULL;
	if (fragment &&
	    (!request.entrance || (request.entrance == ENTRANCE_INDIRECT && fragment->entrance)))
		return fragment;
	request.fragment = fragment ? number_of(fragment) : tables()->fragment_count + 1;
	request.is_known_good = fragment;
	if (fragment)
		request.known = fragment->facts;
	made = translate(thread, request);
	if (!made)
		return NULL;
	if (!fragment)
		fragment = make_first(add_fragment(made, request.pc, request.lineage));
	if (request.entrance)
		use_entrance(fragment, made, exit);
	return fragment;
}

struct fragment *cache_find(struct thread *thread, uint64_t pc, uint32_t lineage, struct exit *exit)
{
	struct translation_request request = { .pc = pc, .lineage = lineage };
	struct fragment *fragment;

	if (exit && !exit->is_linked && exit->kind == EXIT_DIRECT && lineage == LINEAGE_RECORDED) {
		request.entrance = ENTRANCE_DIRECT;
		request.exit = (uint32_t)(exit - exit_at(0));
		request.point = exit->point;
		request.cell = exit->cell;
	}
	fragment = find(thread, request, exit);
	/* A branch that is not counted needs no entrance: link it directly. */
	if (fragment && exit && !exit->is_linked) {
		exit->is_linked = true;
		patch_distance(exit->link, fragment->facts.entry);
	}
	return fragment;
}

struct fragment *cache_find_indirect(struct thread *thread, uint64_t pc, uint32_t lineage)
{
	return find(thread,
		    (struct translation_request){
			    .pc = pc, .lineage = lineage, .entrance = ENTRANCE_INDIRECT },
		    NULL);
}

struct fragment *cache_link_landing(struct thread *thread, uint32_t lineage,
				    const struct exit *exit)
{
	struct fragment *fragment = cache_find_indirect(thread, exit->target, lineage);

	if (fragment)
		patch_distance(exit->link, fragment->entrance);
	return fragment;
}

bool cache_entrance_is_good(uint32_t place)
{
	return fragment_at(fragment_at(cache_mark_at(place).owner)->latest)->is_good;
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
