/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/tables.h"

#include "capture/step/runtime/memory.h"

enum {
	LEAST_BUCKET_BITS = 11,
	MOST_BUCKET_BITS = 21,
	MAX_MARKS = (EXITS_PLACE - MARKS_PLACE) / sizeof(struct mark),
};

_Static_assert(sizeof(struct tables) <= BUCKETS_PLACE - TABLES_PLACE, "they must fit");
_Static_assert(sizeof(uint32_t) << MOST_BUCKET_BITS <= TARGETS_PLACE - BUCKETS_PLACE,
	       "they must fit");

static struct mark *marks(void)
{
	return at_place(MARKS_PLACE);
}

static uint32_t *bucket_of(uint64_t pc)
{
	uint32_t *buckets = at_place(BUCKETS_PLACE);

	return &buckets[(uint32_t)pc * TARGET_MULTIPLIER >> (32 - tables()->bucket_bits)];
}

struct fragment *tables_find(uint64_t pc)
{
	for (uint32_t number = *bucket_of(pc); number; number = fragment_at(number)->next_in_bucket)
		if (fragment_at(number)->facts.pc == pc)
			return fragment_at(number);
	return NULL;
}

static void add_to_bucket(struct fragment *fragment)
{
	fragment->next_in_bucket = *bucket_of(fragment->facts.pc);
	*bucket_of(fragment->facts.pc) = fragment_number(fragment);
}

/* The buckets begin few, since a short process pays for each page that it touches. */
static bool make_buckets(uint32_t bits)
{
	struct tables *all = tables();

	if (!memory_reserve(SPAN_BUCKETS, sizeof(uint32_t) << bits))
		return false;
	all->bucket_bits = bits;
	__builtin_memset(at_place(BUCKETS_PLACE), 0, sizeof(uint32_t) << bits);
	for (uint32_t number = 1; number <= all->fragment_count; number++)
		if (fragment_at(number)->latest)
			add_to_bucket(fragment_at(number));
	return true;
}

void tables_list(struct fragment *first)
{
	uint32_t bits = tables()->bucket_bits;

	first->latest = fragment_number(first);
	if (!(2 * first->latest >> bits) || bits == MOST_BUCKET_BITS || !make_buckets(bits + 2))
		add_to_bucket(first);
}

bool tables_begin(void)
{
	return memory_reserve(SPAN_TABLES, offsetof(struct tables, fragments[1])) &&
	       make_buckets(LEAST_BUCKET_BITS);
}

static bool make_room(const struct parcel *parcel)
{
	const struct tables *all = tables();
	size_t fragments = all->fragment_count + parcel->fragment_count + 1,
	       exits = all->exit_count + parcel->exit_count + 1,
	       mark_count = all->mark_count + parcel->mark_count,
	       code_size = all->code_size + parcel->alignment + parcel->code_size;

	return fragments <= MAX_FRAGMENTS && exits <= MAX_EXITS && mark_count <= MAX_MARKS &&
	       code_size <= ANNEX_SIZE - CODE_PLACE &&
	       memory_reserve(SPAN_TABLES, offsetof(struct tables, fragments) +
						   fragments * sizeof(struct fragment)) &&
	       memory_reserve(SPAN_EXITS, exits * sizeof(struct exit)) &&
	       memory_reserve(SPAN_MARKS, mark_count * sizeof(struct mark)) &&
	       memory_reserve(SPAN_CODE, code_size);
}

static uint32_t load_32(const uint8_t *field)
{
	uint32_t value;

	__builtin_memcpy(&value, field, sizeof(value));
	return value;
}

static void add_32(uint8_t *field, uint64_t amount)
{
	__builtin_memcpy(field, &(uint32_t){ load_32(field) + (uint32_t)amount }, sizeof(uint32_t));
}

static void add_64(uint8_t *field, size_t gap, uint64_t amount)
{
	add_32(field + gap, (load_32(field) + amount) >> 32);
	add_32(field, amount);
}

static void install_code(struct parcel *parcel, const struct fragment *head)
{
	uint8_t *code = at_place(head->entry);
	const uint64_t amounts[] = {
		[FIXUP_ID] = head->facts.id,
		[FIXUP_EXIT_NUMBER] = head->first_exit,
		[FIXUP_TO_EXIT] = exit_place(head->first_exit) - head->entry,
		[FIXUP_TO_PLACE] = -(uint64_t)head->entry,
		[FIXUP_TO_PROGRAM] = parcel->move - address_of(code),
		[FIXUP_ADDRESS] = parcel->move,

		[FIXUP_OWN_ADDRESS] = address_of(code),
	};

	__builtin_memcpy(code, parcel_code(parcel), parcel->code_size);
	for (const struct fixup *fixup = parcel_fixups(parcel), *end = fixup + parcel->fixup_count;
	     fixup < end; fixup++) {
		if (fixup->kind < FIXUP_ADDRESS)
			add_32(code + fixup->at, amounts[fixup->kind]);
		else
			add_64(code + fixup->at, fixup->gap, amounts[fixup->kind]);
	}
}

static void install_exits(struct parcel *parcel, const struct fragment *head)
{
	for (uint32_t i = 0; i < parcel->exit_count; i++) {
		struct exit *exit = exit_at(head->first_exit + i);

		*exit = parcel_exits(parcel)[i];
		add_32(exit->code + EXIT_NUMBER_AT, head->first_exit);
		add_32(exit->code + EXIT_DISTANCE_AT, -(head->first_exit * sizeof(*exit)));
		exit->link += exit->kind == EXIT_INDIRECT ? 0 : head->entry;
		exit->fragment += head->head;
		exit->target += parcel->move;
	}
}

static void install_fragments(struct parcel *parcel, uint32_t place)
{
	struct tables *all = tables();

	for (uint32_t i = 0, head = all->fragment_count + 1; i < parcel->fragment_count; i++) {
		const struct parcel_fragment *made = &parcel_fragments(parcel)[i];
		struct fragment *fragment = fragment_at(head + i);
		uint32_t *page =
			&all->pages[((made->facts.pc + parcel->move) >> PAGE_BITS) % PAGE_LISTS];

		/* The rest is zero already. */
		fragment->facts = made->facts;
		fragment->facts.pc += parcel->move;
		fragment->entry = place + made->entry;
		fragment->head = head;
		fragment->next_in_page = *page;
		fragment->is_in_route = parcel->is_route;
		*page = head + i;
	}
}

struct fragment *tables_install(struct parcel *parcel)
{
	struct tables *all = tables();
	struct fragment *head = fragment_at(all->fragment_count + 1);
	uint32_t start = (uint32_t)align_up(all->code_size, parcel->alignment);

	if (!make_room(parcel))
		return NULL;
	install_fragments(parcel, CODE_PLACE + start);
	head->first_mark = all->mark_count;
	head->first_exit = all->exit_count + 1;
	head->mark_count = parcel->mark_count;
	head->parcel_fragments = (uint8_t)parcel->fragment_count;
	head->is_good = true;
	install_code(parcel, head);
	install_exits(parcel, head);
	__builtin_memcpy(&marks()[all->mark_count], parcel_marks(parcel),
			 parcel->mark_count * sizeof(struct mark));
	for (struct fragment *fragment = head; fragment < head + parcel->fragment_count; fragment++)
		if (fragment->facts.has_entry)
			__builtin_memcpy(&fragment->first_bytes, at_place(fragment->entry),
					 sizeof(uint64_t));
	all->code_size = start + parcel->code_size;
	all->exit_count += parcel->exit_count;
	all->mark_count += parcel->mark_count;
	all->stretch_count += parcel->is_route ? parcel->fragment_count : 0;
	__atomic_store_n(&all->fragment_count, all->fragment_count + parcel->fragment_count,
			 __ATOMIC_RELEASE);
	return head;
}

static const struct fragment *head_at(uint32_t place)
{
	uint32_t low = 1, high = __atomic_load_n(&tables()->fragment_count, __ATOMIC_ACQUIRE) + 1;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (fragment_at(middle)->entry <= place)
			low = middle;
		else
			high = middle;
	}
	return fragment_at(fragment_at(low)->head);
}

struct placed_mark tables_mark_at(uint32_t place)
{
	const struct fragment *head = head_at(place);
	const struct mark *mark = &marks()[head->first_mark], *last = mark + head->mark_count - 1;

	while (mark < last && head->entry + mark[1].place <= place)
		mark++;
	return (struct placed_mark){
		.mark = *mark,
		.place = head->entry + mark->place,
		.restart = head->entry + mark->restart,
		.owner = mark->owner + (mark->kind == MARK_TAKEN ? head->first_exit : head->head)
	};
}
