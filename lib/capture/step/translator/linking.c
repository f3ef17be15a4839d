/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/linking.h"

enum {
	FRAME_SPILLS = 1 << RAX | 1 << RCX | 1 << RDX,
	SHARED_SEARCH = CODE_PLACE,
	WORD_SHIFT = 3,
};

static void put_flags_to_ax(struct assembler *as, struct mark mark)
{
	static const uint8_t lahf_and_seto_al[] = { 0x9f, 0x0f, 0x90, 0xc0 };

	put_mark(as, mark);
	put_bytes(as, lahf_and_seto_al, sizeof(lahf_and_seto_al));
	mark.has_flags_in_ax = true;
	put_mark(as, mark);
}

/* Comparing AL with -127 overflows if AL is 1, and SAHF sets the other flags. */
static void put_flags_from_ax(struct assembler *as, struct mark mark)
{
	static const uint8_t cmp_al_and_sahf[] = { 0x3c, 0x81, 0x9e };

	mark.has_flags_in_ax = true;
	put_mark(as, mark);
	put_bytes(as, cmp_al_and_sahf, sizeof(cmp_al_and_sahf));
}

void put_spill_frame(struct assembler *as, struct mark mark)
{
	put_spill(as, RCX);
	put_spill(as, RAX);
	mark.spills = FRAME_SPILLS;
	put_flags_to_ax(as, mark);
}

void put_unspill_frame(struct assembler *as, struct mark mark)
{
	mark.spills = FRAME_SPILLS;
	put_flags_from_ax(as, mark);
	put_unspill(as, RDX);
	put_unspill(as, RCX);
	put_unspill(as, RAX);
	put_mark(as, mark);
}

void put_trail_step(struct assembler *as)
{
	put_operation(as, BITS_64, LOAD_ADDRESS, R11, AT(R11, sizeof(struct trail_entry)));
}

static void put_limit_comparison(struct assembler *as)
{
	put_operation(as, BITS_64, COMPARE_WITH, R11, IN_THREAD(trail_limit));
}

void put_limit_check(struct assembler *as, struct mark mark, bool needs_flags)
{
	uint32_t exit = add_exit(as, needs_flags ? ENTRY_FLAGS_EXIT : ENTRY_EXIT,
				 (struct exit){ .kind = EXIT_FULL });

	mark.spills = 1 << RAX;
	if (needs_flags) {
		put_spill(as, RAX);
		put_flags_to_ax(as, mark);
	}
	put_limit_comparison(as);
	put_jump(as, IF_NOT_BELOW, exit_place(exit));
	if (needs_flags) {
		put_flags_from_ax(as, mark);
		put_unspill(as, RAX);
	}
	exit_numbered(as, exit)->back = here(as);
}

/* `exit` is 0 where the code serves many branches. */
static struct mark seeking(uint32_t exit)
{
	return (struct mark){
		.kind = MARK_SEEKING, .owner = exit, .spills = FRAME_SPILLS, .has_flags_in_ax = true
	};
}

/* Leaves the address of the target's first slot in RCX. See the runtime's targets.c. */
static void put_hash(struct assembler *as)
{
	put_operation(as, BITS_32, MULTIPLY_BY_CONSTANT, RCX, IN_REGISTER(RDX));
	put_32(as, TARGET_MULTIPLIER);
	put_lone_operation(as, BITS_32, SHIFT_RIGHT, IN_REGISTER(RCX));
	PUT(as, TARGET_SHIFT);
	put_operation(as, BITS_32, AND_FROM, RCX, IN_PROCESS(target_mask));
	put_operation(as, BITS_64, ADD_FROM, RCX, IN_PROCESS(targets));
}

/* Goes to the code of the slot at RCX if that is the target's. Gives the jump to land otherwise. */
static uint32_t put_slot_check(struct assembler *as)
{
	uint32_t is_other;

	put_operation(as, BITS_64, COMPARE_WITH, RDX, AT(RCX, offsetof(struct target_slot, pc)));
	is_other = put_short_jump(as, SHORT_JUMP_IF | IF_UNEQUAL);
	put_operation(as, BITS_64, MOVE_FROM, RCX, AT(RCX, offsetof(struct target_slot, code)));
	put_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(resume));
	put_unspill_frame(as, (struct mark){ .kind = MARK_RESUMING });
	put_lone_operation(as, BITS_32, JUMP_THROUGH, IN_THREAD(resume));
	return is_other;
}

void put_shared_search(struct assembler *as)
{
	uint32_t next_slot;

	put_mark(as, seeking(0));
	put_limit_comparison(as);
	put_jump(as, IF_NOT_BELOW, ENTRY_FRAME_EXIT);
	put_hash(as);
	next_slot = here(as);
	put_lone_operation(as, BITS_64, COMPARE_CONSTANT,
			   AT(RCX, offsetof(struct target_slot, pc)));
	put_32(as, 0);
	put_jump(as, IF_EQUAL, ENTRY_FRAME_EXIT);
	land_short_jump(as, put_slot_check(as));
	put_mark(as, seeking(0));
	put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RCX, sizeof(struct target_slot)));
	put_jump(as, ALWAYS, next_slot);
}

static void put_stack_pointer(struct assembler *as)
{
	put_operation(as, BITS_32, MOVE_TO, RSP, IN_TRAIL(detail));
}

static void begin_search(struct assembler *as, uint32_t exit)
{
	const struct mark mark = { .kind = MARK_SEEKING, .owner = exit, .spills = 1 << RDX };

	put_mark(as, mark);
	put_stack_pointer(as);
	put_spill_frame(as, mark);
}

void put_target_search(struct assembler *as, uint32_t exit)
{
	uint32_t is_full;

	begin_search(as, exit);
	put_limit_comparison(as);
	is_full = put_short_jump(as, SHORT_JUMP_IF | IF_NOT_BELOW);
	put_hash(as);
	land_short_jump(as, put_slot_check(as));
	land_short_jump(as, is_full);
	put_mark(as, seeking(exit));
	put_store(as, IN_THREAD(exit), exit);
	put_jump(as, ALWAYS, SHARED_SEARCH);
}

static void put_landing(struct assembler *as, uint64_t return_address)
{
	uint32_t exit =
		add_exit(as, ENTRY_EXIT,
			 (struct exit){ .kind = EXIT_DIRECT,
					.offset = UINT16_MAX, /* of whichever fragment returns */
					.target = return_address });
	struct mark mark = seeking(0);

	mark.has_spoilt_slot = true;
	put_mark(as, mark);
	put_operation(as, BITS_64, MOVE_TO, RDX, AT(RSP, -sizeof(uint64_t)));
	put_constant(as, RCX, return_address);
	put_operation(as, BITS_64, COMPARE_WITH, RCX, IN_REGISTER(RDX));
	put_jump(as, IF_UNEQUAL, SHARED_SEARCH);
	put_unspill_frame(as, (struct mark){ .kind = MARK_TAKEN, .owner = exit });
	put_link(as, ALWAYS, exit);
}

void put_call_and_landing(struct assembler *as, uint64_t return_address, struct mark before)
{
	struct mark called = before;
	uint32_t distance;

	PUT(as, CALL, 0, 0, 0, 0);
	distance = here(as) - 4;
	put_landing(as, return_address);
	land_distance(as, distance);
	called.has_pushed = true;
	put_mark(as, called);
	put_stack_pointer(as);
	put_lone_operation(
		as, BITS_32, POP_TO,
		IN_THREAD_AT(NO_BASE, offsetof(struct thread, landings) +
					      (return_address % LANDING_COUNT << WORD_SHIFT)));
	put_mark(as, before);
}

void put_return(struct assembler *as, uint32_t exit)
{
	struct mark pushed = seeking(exit);
	uint32_t is_full, has_none;

	begin_search(as, exit);
	put_store(as, IN_THREAD(exit), exit);
	put_limit_comparison(as);
	is_full = put_short_jump(as, SHORT_JUMP_IF | IF_NOT_BELOW);
	put_operation(as, BITS_32, MULTIPLY_BY_CONSTANT, RCX, IN_REGISTER(RDX));
	put_32(as, 1 << WORD_SHIFT);
	put_lone_operation(as, BITS_32, AND_CONSTANT, IN_REGISTER(RCX));
	put_32(as, (LANDING_COUNT - 1) << WORD_SHIFT);
	put_operation(as, BITS_64, MOVE_FROM, RCX,
		      IN_THREAD_AT(RCX, offsetof(struct thread, landings)));
	has_none = put_short_jump(as, JUMP_IF_RCX_ZERO);
	PUT(as, PUSH_REGISTER + RCX);
	pushed.has_pushed = pushed.has_spoilt_slot = true;
	put_mark(as, pushed);
	PUT(as, RETURN);
	put_mark(as, seeking(exit));
	land_short_jump(as, is_full);
	land_short_jump(as, has_none);
	put_jump(as, ALWAYS, SHARED_SEARCH);
}
