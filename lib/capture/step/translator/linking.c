/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/linking.h"

enum {
	FRAME_SPILLS = 1 << RAX | 1 << RCX | 1 << RDX,
	ENTRY_WORD = 8, /* the bytes that the runtime stores at once to patch an entry */
	SHORT_JUMP_IF = 0x70,
	JUMP_IF_RCX_ZERO = 0xe3,
};

static uint32_t counter_at(uint32_t counter)
{
	return IN_SHARE(counters) + counter * (uint32_t)sizeof(uint64_t);
}

static uint32_t cell_at(uint32_t cell)
{
	return IN_THREAD(cells) + cell % CELL_COUNT * (uint32_t)sizeof(uint32_t);
}

void put_quiet_count(struct assembler *as, uint32_t counter)
{
	put_gs_operation(as, BITS_64, MOVE_FROM, RCX, counter_at(counter));
	PUT(as, 0x48, 0x8d, 0x49, 1); /* lea rcx, [rcx + 1] */
	put_gs_operation(as, BITS_64, MOVE_TO, RCX, counter_at(counter));
}

static void mark_exit(struct assembler *as, enum mark_kind kind, uint32_t exit, uint16_t spills)
{
	put_mark(as, (struct mark){ .kind = (uint8_t)kind, .owner = exit, .spills = spills });
}

static void put_count(struct assembler *as, uint32_t exit, bool needs_flags)
{
	as->out->entrance = here(as);
	mark_exit(as, MARK_TAKEN, exit, 0);
	if (needs_flags) {
		put_spill(as, RCX);
		mark_exit(as, MARK_TAKEN, exit, 1 << RCX);
		put_quiet_count(as, as->out->counter);
		mark_exit(as, MARK_COUNTED, exit, 1 << RCX);
		put_unspill(as, RCX);
	} else {
		put_gs_operation(as, BITS_64, GROUP_FF, INCREMENT, counter_at(as->out->counter));
	}
	mark_exit(as, MARK_COUNTED, exit, 0);
}

static void put_countdown(struct assembler *as, const struct translation_request *request)
{
	as->out->entrance = here(as);
	mark_exit(as, MARK_TAKEN, request->exit, 0);
	put_gs_operation(as, BITS_32, GROUP_FF, DECREMENT, cell_at(request->cell));
	mark_exit(as, MARK_COUNTED, request->exit, 0);
	if (request->is_known_good)
		put_jump(as, CONDITION_UNEQUAL, request->known.entry);
	put_jump(as, request->is_known_good ? ALWAYS : CONDITION_EQUAL, exit_place(request->exit));
}

/*
 * Counts down without changing the flags. JRCXZ tests no flags, but its target must be near, so the
 * code for reaching zero comes first.
 */
static void put_quiet_countdown(struct assembler *as, const struct translation_request *request)
{
	uint32_t at_zero = here(as);

	mark_exit(as, MARK_COUNTED, request->exit, 1 << RCX);
	put_unspill(as, RCX);
	put_jump(as, ALWAYS, exit_place(request->exit));
	as->out->entrance = here(as);
	mark_exit(as, MARK_TAKEN, request->exit, 0);
	put_spill(as, RCX);
	mark_exit(as, MARK_TAKEN, request->exit, 1 << RCX);
	put_gs_operation(as, BITS_32, MOVE_FROM, RCX, cell_at(request->cell));
	PUT(as, 0x8d, 0x49, 0xff); /* lea ecx, [rcx - 1] */
	put_gs_operation(as, BITS_32, MOVE_TO, RCX, cell_at(request->cell));
	mark_exit(as, MARK_COUNTED, request->exit, 1 << RCX);
	PUT(as, JUMP_IF_RCX_ZERO, (uint8_t)(at_zero - (here(as) + 2)));
	put_unspill(as, RCX);
}

void put_spill_frame(struct assembler *as, struct mark mark)
{
	put_spill(as, RCX);
	put_spill(as, RAX);
	mark.spills = FRAME_SPILLS;
	put_mark(as, mark);
	PUT(as, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto al */
	mark.has_flags_in_ax = true;
	put_mark(as, mark);
}

void put_unspill_frame(struct assembler *as, struct mark mark, bool needs_flags)
{
	mark.spills = FRAME_SPILLS;
	mark.has_flags_in_ax = true;
	put_mark(as, mark);
	if (needs_flags)
		PUT(as, 0x3c, 0x81, 0x9e); /* cmp al, -127, which overflows if AL is 1; sahf */
	put_unspill(as, RDX);
	put_unspill(as, RCX);
	put_unspill(as, RAX);
	mark.has_flags_in_ax = false;
	put_mark(as, mark);
}

/* Gives true if it has ended in a jump to the known fragment. */
static bool put_direct_entrance(struct assembler *as, const struct translation_request *request,
				bool needs_flags)
{
	if (as->settings->mode == ENGINE_COUNT)
		put_count(as, request->exit, needs_flags);
	else if (needs_flags)
		put_quiet_countdown(as, request);
	else
		put_countdown(as, request);
	return as->settings->mode != ENGINE_COUNT && !needs_flags && request->is_known_good;
}

void put_entrance(struct assembler *as, const struct translation_request *request, bool needs_flags)
{
	uint32_t first_mark = as->out->mark_count, entry, left;
	bool has_jumped = false;

	if (request->entrance == ENTRANCE_DIRECT)
		has_jumped = put_direct_entrance(as, request, needs_flags);
	if (request->entrance == ENTRANCE_INDIRECT) {
		as->out->entrance = here(as);
		put_unspill_frame(as, (struct mark){ .kind = MARK_BEFORE, .owner = as->fragment },
				  needs_flags);
	}
	left = CACHE_LINE - here(as) % CACHE_LINE;
	if (!request->is_known_good)
		put_no_ops(as, left < ENTRY_WORD ? left : 0);
	else if (!has_jumped)
		put_jump(as, ALWAYS, request->known.entry);
	entry = request->is_known_good ? request->known.entry : here(as);
	for (uint32_t i = first_mark; i < as->out->mark_count; i++)
		as->out->marks[i].restart = entry;
}

static void put_tag_comparison(struct assembler *as, uint32_t displacement, uint32_t tag)
{
	enum {
		GROUP_81 = 0x81,
		COMPARE = 7
	};

	put_gs_rcx_operation(as, BITS_32, GROUP_81, COMPARE, displacement);
	put_32(as, tag);
}

/* An indirect branch, between its fragment and the next. */
struct search {
	struct assembler *as;
	uint32_t exit, tag;
	bool is_unrecorded;
	struct mark mark; /* the mark that holds now */

	struct mark probe_mark;
	uint32_t probe, other_target, other_tag;
};

static struct mark spilled_mark(enum mark_kind kind, uint32_t exit)
{
	return (struct mark){ .kind = (uint8_t)kind,
			      .owner = exit,
			      .spills = FRAME_SPILLS,
			      .has_flags_in_ax = true };
}

static void mark_counted(struct search *search)
{
	search->mark.kind = MARK_COUNTED;
	put_mark(search->as, search->mark);
}

static bool counts_pairs(const struct search *search)
{
	return !search->is_unrecorded && search->as->settings->mode == ENGINE_COUNT;
}

static struct search begin_search(struct assembler *as, uint32_t number, bool is_unrecorded)
{
	const struct exit *exit = exit_numbered(as, number);
	struct search search = { .as = as,
				 .exit = number,
				 .tag = pair_tag(as->settings->mode, is_unrecorded, exit->point),
				 .is_unrecorded = is_unrecorded,
				 .mark = spilled_mark(MARK_TAKEN, number) };

	mark_exit(as, MARK_TAKEN, number, 1 << RDX);
	put_spill_frame(as, (struct mark){ .kind = MARK_TAKEN, .owner = number });
	if (as->settings->has_within && !is_unrecorded) {
		put_gs_operation(as, BITS_64, COMPARE_FROM, RSP, IN_THREAD(within_rsp));
		put_jump(as, CONDITION_ABOVE, exit_place(number));
	}
	if (!is_unrecorded && !counts_pairs(&search)) {
		put_gs_operation(as, BITS_32, GROUP_FF, DECREMENT, cell_at(exit->cell));
		mark_counted(&search);
		put_jump(as, CONDITION_EQUAL, exit_place(number));
	}
	return search;
}

/* It leaves in RCX the offset of the pair in the thread's table. See the runtime's pairs.c. */
static void put_first_probe(struct search *search)
{
	struct assembler *as = search->as;
	uint32_t tag = search->tag;

	put_mark(as, search->probe_mark = search->mark);
	PUT(as, 0x8d, 0x8a); /* lea ecx, [rdx + salt] */
	put_32(as, pair_salt(tag));
	PUT(as, 0x69, 0xc9); /* imul ecx, ecx, multiplier */
	put_32(as, PAIR_MULTIPLIER);
	PUT(as, 0xc1, 0xe9, PAIR_SHIFT); /* shr ecx */
	put_gs_operation(as, BITS_32, AND_FROM, RCX, IN_THREAD(pair_mask));

	search->probe = here(as);
	put_gs_rcx_operation(as, BITS_64, COMPARE_FROM, RDX, IN_SHARE(pairs[0].target));
	search->other_target = put_short_jump(as, SHORT_JUMP_IF | CONDITION_UNEQUAL);
	put_tag_comparison(as, IN_SHARE(pairs[0].tag), tag);
	search->other_tag = put_short_jump(as, SHORT_JUMP_IF | CONDITION_UNEQUAL);
	if (counts_pairs(search))
		put_gs_rcx_operation(as, BITS_64, GROUP_FF, INCREMENT, IN_SHARE(pairs[0].count));
	mark_counted(search);
}

static void put_next_probes(const struct search *search)
{
	struct assembler *as = search->as;

	put_mark(as, search->probe_mark);
	land_short_jump(as, search->other_target);
	land_short_jump(as, search->other_tag);
	put_tag_comparison(as, IN_SHARE(pairs[0].tag), 0);
	PUT(as, 0x8d, 0x49, sizeof(struct pair)); /* lea ecx, [rcx + the next] */
	PUT(as, SHORT_JUMP_IF | CONDITION_UNEQUAL, (uint8_t)(search->probe - (here(as) + 2)));
	put_jump(as, ALWAYS, exit_place(search->exit));
}

static void put_whole_search(struct search *search)
{
	put_first_probe(search);
	put_gs_rcx_operation(search->as, BITS_32, GROUP_FF, JUMP_THROUGH, IN_SHARE(pairs[0].code));
	put_next_probes(search);
}

void put_target_search(struct assembler *as, uint32_t exit, bool is_unrecorded)
{
	struct search search = begin_search(as, exit, is_unrecorded);

	put_whole_search(&search);
}

static uint32_t landing_at(bool is_unrecorded, uint64_t return_address)
{
	return IN_THREAD(landings) +
	       (uint32_t)sizeof(uint64_t) *
		       (is_unrecorded * LANDING_COUNT + (uint32_t)(return_address % LANDING_COUNT));
}

static void put_landing(struct assembler *as, uint64_t return_address)
{
	uint32_t exit =
		add_exit(as, (struct exit){ .kind = EXIT_LANDING, .target = return_address });
	struct mark mark = spilled_mark(MARK_COUNTED, exit);

	mark.has_spoilt_slot = true;
	put_mark(as, mark);
	PUT(as, 0x48, MOVE_TO, 0x54, 0x24, 0xf8); /* mov [rsp - 8], rdx */
	put_constant(as, RCX, return_address);
	PUT(as, 0x48, COMPARE_FROM, 0xca); /* cmp rcx, rdx */
	exit_numbered(as, exit)->link = put_patchable_jump(as, CONDITION_EQUAL, exit_place(exit));
	put_gs_operation(as, BITS_32, GROUP_FF, JUMP_THROUGH, IN_THREAD(resume));
}

void put_call_and_landing(struct assembler *as, uint64_t return_address, struct mark before,
			  bool is_unrecorded)
{
	struct mark called = before;
	uint32_t distance;

	PUT(as, 0xe8, 0, 0, 0, 0); /* call */
	distance = here(as) - 4;
	put_landing(as, return_address);
	land_distance(as, distance);
	called.has_pushed = true;
	put_mark(as, called);
	put_gs_operation(as, BITS_32, POP_TO, 0, landing_at(is_unrecorded, return_address));
	put_mark(as, before);
}

/* RCX holds the address to continue at if the landing turns out to belong to another call. */
static void put_return_to_landing(const struct search *search)
{
	struct assembler *as = search->as;
	struct mark pushed = search->mark;
	uint32_t has_none;

	put_gs_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(resume));
	PUT(as, 0x8d, 0x0c, 0xd5, 0, 0, 0, 0, 0x81, 0xe1); /* lea ecx, [8 * rdx]; and ecx */
	put_32(as, (LANDING_COUNT - 1) * sizeof(uint64_t));
	put_gs_rcx_operation(as, BITS_64, MOVE_FROM, RCX, landing_at(search->is_unrecorded, 0));
	has_none = put_short_jump(as, JUMP_IF_RCX_ZERO);
	PUT(as, 0x51); /* push rcx */
	pushed.has_pushed = pushed.has_spoilt_slot = true;
	put_mark(as, pushed);
	PUT(as, 0xc3);
	put_mark(as, search->mark);
	land_short_jump(as, has_none);
	put_gs_operation(as, BITS_32, GROUP_FF, JUMP_THROUGH, IN_THREAD(resume));
}

void put_return(struct assembler *as, uint32_t exit, bool is_unrecorded)
{
	struct search search = begin_search(as, exit, is_unrecorded);
	uint32_t distance;

	if (counts_pairs(&search)) {
		put_first_probe(&search);
		put_gs_rcx_operation(as, BITS_64, MOVE_FROM, RCX, IN_SHARE(pairs[0].code));
		put_return_to_landing(&search);
		put_next_probes(&search);
		return;
	}
	PUT(as, 0x48, 0x8d, 0x0d, 0, 0, 0, 0); /* lea rcx, [rip + distance] */
	distance = here(as) - 4;
	put_return_to_landing(&search);
	land_distance(as, distance);
	put_whole_search(&search);
}
