/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/linking.h"

enum {
	FRAME_SPILLS = 1 << RAX | 1 << RCX | 1 << RDX,
	SEARCH_ROUTINE = CODE_PLACE,
	RETURN_ROUTINE = CODE_PLACE + 3 * CACHE_LINE,
	CALL_SIZE = 5,
};

/* Only the routines have a known place. */
#define IN_PROCESS(member) AT(RIP, PROCESS_PLACE + offsetof(struct process, member) - CODE_PLACE)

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
	put_jump_to_exit(as, IF_NOT_BELOW, exit);
	if (needs_flags) {
		put_flags_from_ax(as, mark);
		put_unspill(as, RAX);
	}
	as->exits[exit].back = here(as);
}

static const struct mark seeking = { .kind = MARK_SEEKING, .spills = 1 << RDX },
			 seeking_in_frame = { .kind = MARK_SEEKING,
					      .spills = FRAME_SPILLS,
					      .has_flags_in_ax = true };

void put_stack_pointer(struct assembler *as)
{
	put_operation(as, BITS_32, MOVE_TO, RSP, IN_TRAIL(detail));
}

static void begin_routine(struct assembler *as)
{
	put_mark(as, seeking);
	put_stack_pointer(as);
	put_spill_frame(as, seeking);
	put_limit_comparison(as);
	put_jump_to_place(as, IF_NOT_BELOW, ENTRY_FRAME_EXIT);
}

static void put_free_slot_check(struct assembler *as)
{
	put_lone_operation(as, BITS_64, COMPARE_CONSTANT,
			   AT(RCX, offsetof(struct target_slot, pc)));
	put_32(as, 0);
	put_jump_to_place(as, IF_EQUAL, ENTRY_FRAME_EXIT);
}

/* See the runtime's targets.c. The frame is spilled. */
static void put_search(struct assembler *as)
{
	uint32_t next_slot, is_other;

	put_operation(as, BITS_32, MULTIPLY_BY_CONSTANT, RCX, IN_REGISTER(RDX));
	put_32(as, TARGET_MULTIPLIER);
	put_lone_operation(as, BITS_32, SHIFT_RIGHT, IN_REGISTER(RCX));
	PUT(as, TARGET_SHIFT);
	put_operation(as, BITS_32, AND_FROM, RCX, IN_PROCESS(target_mask));
	put_operation(as, BITS_64, ADD_FROM, RCX, IN_PROCESS(targets));
	next_slot = here(as);
	put_operation(as, BITS_64, COMPARE_WITH, RDX, AT(RCX, offsetof(struct target_slot, pc)));
	is_other = put_short_jump(as, SHORT_JUMP_IF | IF_UNEQUAL);
	put_operation(as, BITS_64, MOVE_FROM, RCX, AT(RCX, offsetof(struct target_slot, code)));
	put_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(resume));
	put_unspill_frame(as, (struct mark){ .kind = MARK_RESUMING });
	put_lone_operation(as, BITS_32, JUMP_THROUGH, IN_THREAD(resume));

	land_short_jump(as, is_other);
	put_mark(as, seeking_in_frame);
	put_free_slot_check(as);
	put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RCX, sizeof(struct target_slot)));
	put_free_slot_check(as);
	put_jump(as, ALWAYS, next_slot);
}

/* It returns all the same, or the CPU would predict each later return from the wrong call. */
static void put_return_to_search(struct assembler *as, uint32_t search)
{
	struct mark mark = { .kind = MARK_RETURNING,
			     .spills = FRAME_SPILLS,
			     .has_flags_in_ax = true };
	uint32_t distance;

	put_mark(as, mark);
	put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RIP, 0));
	distance = here(as) - 4;
	PUT(as, PUSH_REGISTER + RCX);
	mark.has_pushed = mark.has_spoilt_slot = true;
	put_mark(as, mark);
	PUT(as, RETURN);
	land_distance(as, distance);
	mark.has_pushed = false;
	put_mark(as, mark);
	put_operation(as, BITS_64, MOVE_FROM, RDX, IN_THREAD(target));
	put_operation(as, BITS_64, MOVE_TO, RDX, AT(RSP, -sizeof(uint64_t)));
	put_jump(as, ALWAYS, search);
}

/*
 * The landing of the latest call with these low bits is the right one if it has the same address.
 */
static void put_return_routine(struct assembler *as, uint32_t search)
{
	struct operand slot = IN_THREAD_AT(NO_BASE, offsetof(struct thread, landings));
	struct mark returning = seeking_in_frame;
	uint32_t has_none, low_differs, high_differs;

	begin_routine(as);
	put_operation(as, BITS_64, MOVE_TO, RDX, IN_THREAD(target));
	put_operation(as, BITS_32, MOVE_FROM, RCX, IN_REGISTER(RDX));
	put_lone_operation(as, BITS_32, AND_CONSTANT, IN_REGISTER(RCX));
	put_32(as, LANDING_COUNT - 1);
	slot.index = RCX;
	slot.scale = sizeof(uint64_t);
	put_operation(as, BITS_64, MOVE_FROM, RCX, slot);
	has_none = put_short_jump(as, JUMP_IF_RCX_ZERO);
	put_operation(as, BITS_32, COMPARE_WITH, RDX, AT(RCX, LANDING_LOW_HALF));
	low_differs = put_short_jump(as, SHORT_JUMP_IF | IF_UNEQUAL);
	returning.kind = MARK_RETURNING;
	put_mark(as, returning);
	put_lone_operation(as, BITS_64, SHIFT_RIGHT, IN_REGISTER(RDX));
	PUT(as, 32);
	put_operation(as, BITS_32, COMPARE_WITH, RDX, AT(RCX, LANDING_HIGH_HALF));
	high_differs = put_short_jump(as, SHORT_JUMP_IF | IF_UNEQUAL);
	PUT(as, PUSH_REGISTER + RCX);
	put_unspill_frame(as, (struct mark){ .kind = MARK_RETURNING,
					     .has_pushed = true,
					     .has_spoilt_slot = true });
	PUT(as, RETURN);

	land_short_jump(as, has_none);
	put_mark(as, seeking_in_frame);
	put_jump(as, ALWAYS, search);
	land_short_jump(as, low_differs);
	land_short_jump(as, high_differs);
	put_return_to_search(as, search);
}

void put_routines(struct assembler *as)
{
	uint32_t search;

	as->fragments[as->parcel.fragment_count++] = (struct parcel_fragment){ 0 };
	begin_routine(as);
	search = here(as);
	put_search(as);
	put_alignment(as, CACHE_LINE, 0);
	as->has_overflowed |= here(as) != RETURN_ROUTINE - CODE_PLACE;
	put_return_routine(as, search);
}

void put_target_search(struct assembler *as)
{
	put_mark(as, seeking);
	put_jump_to_place(as, ALWAYS, SEARCH_ROUTINE);
}

void put_return(struct assembler *as)
{
	put_mark(as, seeking);
	put_jump_to_place(as, ALWAYS, RETURN_ROUTINE);
}

/* The landing puts back what the program would have below its stack. */
uint32_t put_call_and_landing(struct assembler *as, uint64_t return_address)
{
	uint32_t distance;

	/* The routine reads the halves, perhaps while the CPU checks alignment. */
	put_alignment(as, sizeof(uint32_t), CALL_SIZE);
	PUT(as, CALL, 0, 0, 0, 0);
	distance = here(as) - 4;
	put_mark(as, (struct mark){ .kind = MARK_RETURNING, .has_spoilt_slot = true });
	put_address_store(as, AT(RSP, -sizeof(uint64_t)), return_address);
	return distance;
}

struct operand landing_slot(uint64_t return_address)
{
	return IN_THREAD_AT(NO_BASE, offsetof(struct thread, landings) +
					     return_address % LANDING_COUNT * sizeof(uint64_t));
}

uint32_t put_return_address(struct assembler *as, uint64_t return_address)
{
	if (as->is_movable || return_address > INT32_MAX) {
		put_lone_operation(as, BITS_32, PUSH_FROM, AT(RIP, 0));
		return here(as) - 4;
	}
	PUT(as, PUSH_CONSTANT);
	put_32(as, (uint32_t)return_address);
	return 0;
}

uint32_t put_call_stub(struct assembler *as, uint64_t return_address, struct mark before)
{
	struct mark called = before;

	called.has_pushed = true;
	put_mark(as, called);
	put_stack_pointer(as);
	put_lone_operation(as, BITS_32, POP_TO, landing_slot(return_address));
	put_mark(as, before);
	return put_return_address(as, return_address);
}
