/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/linking.h"

enum {
	FRAME_SPILLS = 1 << RAX | 1 << RCX | 1 << RDX,
	ENTRY_WORD =
		8, /* what the runtime stores at once, to patch a fragment's first instruction */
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

/* JRCXZ is the one conditional branch that needs no flags. Its target must be near, so it comes
 * first. */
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

static void put_pair_count(struct assembler *as, const struct exit *exit)
{
	if (as->settings->mode == ENGINE_COUNT)
		put_gs_rcx_operation(as, BITS_64, GROUP_FF, INCREMENT, IN_SHARE(pairs[0].count));
	else
		put_gs_operation(as, BITS_32, GROUP_FF, DECREMENT, cell_at(exit->cell));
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

/* RCX is the offset of a pair in the thread's table. See search() in the runtime's pairs.c. */
void put_target_search(struct assembler *as, uint32_t exit, bool is_unrecorded)
{
	const struct mark taken = {
		.kind = MARK_TAKEN, .owner = exit, .spills = FRAME_SPILLS, .has_flags_in_ax = true
	};
	uint32_t tag = pair_tag(as->settings->mode, is_unrecorded, exit_numbered(as, exit)->point);
	uint32_t probe, other_target, other_tag;
	struct mark counted = taken;

	mark_exit(as, MARK_TAKEN, exit, 1 << RDX);
	put_spill_frame(as, (struct mark){ .kind = MARK_TAKEN, .owner = exit });
	if (as->settings->has_within && !is_unrecorded) {
		put_gs_operation(as, BITS_64, COMPARE_FROM, RSP, IN_THREAD(within_rsp));
		put_jump(as, CONDITION_ABOVE, exit_place(exit));
	}
	PUT(as, 0x8d, 0x8a); /* lea ecx, [rdx + salt] */
	put_32(as, pair_salt(tag));
	PUT(as, 0x69, 0xc9); /* imul ecx, ecx, multiplier */
	put_32(as, PAIR_MULTIPLIER);
	PUT(as, 0xc1, 0xe9, PAIR_SHIFT); /* shr ecx */
	put_gs_operation(as, BITS_32, AND_FROM, RCX, IN_THREAD(pair_mask));

	probe = here(as);
	put_gs_rcx_operation(as, BITS_64, COMPARE_FROM, RDX, IN_SHARE(pairs[0].target));
	other_target = put_short_jump(as, SHORT_JUMP_IF | CONDITION_UNEQUAL);
	put_tag_comparison(as, IN_SHARE(pairs[0].tag), tag);
	other_tag = put_short_jump(as, SHORT_JUMP_IF | CONDITION_UNEQUAL);
	if (!is_unrecorded)
		put_pair_count(as, exit_numbered(as, exit));
	counted.kind = MARK_COUNTED;
	put_mark(as, counted);
	if (!is_unrecorded && as->settings->mode != ENGINE_COUNT)
		put_jump(as, CONDITION_EQUAL, exit_place(exit));
	put_gs_rcx_operation(as, BITS_32, GROUP_FF, JUMP_THROUGH, IN_SHARE(pairs[0].code));

	put_mark(as, taken);
	land_short_jump(as, other_target);
	land_short_jump(as, other_tag);
	put_tag_comparison(as, IN_SHARE(pairs[0].tag), 0);
	PUT(as, 0x8d, 0x49, sizeof(struct pair)); /* lea ecx, [rcx + the next] */
	PUT(as, SHORT_JUMP_IF | CONDITION_UNEQUAL, (uint8_t)(probe - (here(as) + 2)));
	put_jump(as, ALWAYS, exit_place(exit));
}
