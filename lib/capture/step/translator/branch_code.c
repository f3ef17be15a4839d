/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/branch_code.h"

#include "capture/step/translator/linking.h"

/* Whether the route goes on by this branch. */
static bool is_joint(const struct emitter *at)
{
	const struct stretch *stretch = at->stretch;

	return stretch->is_joined && !stretch_goes_on(stretch) &&
	       at->instruction == &stretch->source->instructions[stretch->end - 1];
}

static uint32_t add_direct_exit(const struct emitter *at, uint64_t target)
{
	return add_exit(at->as, ENTRY_EXIT,
			(struct exit){ .kind = EXIT_DIRECT,
				       .offset = end_of_instruction(at),
				       .target = target });
}

static void put_taken_link(struct assembler *as, uint32_t exit)
{
	put_mark(as, (struct mark){ .kind = MARK_TAKEN, .owner = (uint8_t)exit });
	put_link(as, ALWAYS, exit);
}

static void put_jump_to_detour(struct emitter *at, unsigned condition)
{
	at->detours[at->stretch->detour] =
		(struct pending_detour){ .distance_at = put_jump(at->as, condition, 0),
					 .has_checked_limit = at->has_checked_limit };
}

/* With no landing noted, a return that leaves the route is sought as any indirect jump is. */
static void put_inlined_call(struct emitter *at)
{
	struct assembler *as = at->as;
	struct mark pushed = at->before;
	uint32_t literal;

	put_lone_operation(as, BITS_64, MOVE_CONSTANT, landing_slot(at->next));
	put_32(as, 0);
	literal = put_return_address(as, at->next);
	if (literal)
		at->calls[at->call_count++] =
			(struct pending_call){ .return_address = at->next, .literal_at = literal };
	if (at->stretch[1].is_silent)
		return;
	pushed.has_pushed = true;
	put_mark(as, pushed);
	put_stack_pointer(as);
}

/* Unless it is direct, its target is in RDX. */
static void put_call(struct emitter *at, bool is_direct, uint64_t target, struct mark before)
{
	if (at->stretch->enters_callee) {
		put_inlined_call(at);
		return;
	}
	at->calls[at->call_count++] =
		(struct pending_call){ .return_address = at->next,
				       .distance_at = put_call_and_landing(at->as, at->next),
				       .is_direct = is_direct,
				       .exit = is_direct ? add_direct_exit(at, target) : 0,
				       .before = before };
	at->has_checked_limit = true;
	if (!is_joint(at))
		put_link(at->as, ALWAYS,
			 add_exit(at->as, ENTRY_EXIT,
				  (struct exit){ .kind = EXIT_DIRECT,
						 .offset = WHOLE_LEG,
						 .target = at->next }));
}

static uint32_t put_stub(struct assembler *as, const struct pending_call *call)
{
	uint32_t literal;

	land_distance(as, call->distance_at);
	literal = put_call_stub(as, call->return_address, call->before);
	if (call->is_direct)
		put_taken_link(as, call->exit);
	else
		put_target_search(as);
	return literal;
}

void put_call_stubs(struct emitter *at)
{
	struct assembler *as = at->as;

	for (const struct pending_call *call = at->calls; call < at->calls + at->call_count;
	     call++) {
		uint32_t literal = call->literal_at ? call->literal_at : put_stub(as, call);

		if (!literal)
			continue;
		put_alignment(as, sizeof(uint64_t), 0);
		land_distance(as, literal);
		put_literal_address(as, call->return_address);
	}
	at->call_count = 0;
}

/* LOOP and JRCXZ have only a short form, and LOOP changes RCX whether it is taken or not. */
static void put_loop(struct emitter *at)
{
	uint32_t not_taken;

	if (at->instruction->has_address_size)
		PUT(at->as, ADDRESS_SIZE_PREFIX);
	PUT(at->as, at->bytes[at->instruction->opcode_at], 2);
	put_mark(at->as, mark_before(at->as, end_of_instruction(at)));
	not_taken = put_short_jump(at->as, SHORT_JUMP);
	put_taken_link(at->as, add_direct_exit(at, at->instruction->target));
	land_short_jump(at->as, not_taken);
}

static void put_conditional(struct emitter *at)
{
	const uint8_t *opcode = at->bytes + at->instruction->opcode_at;
	unsigned condition = opcode[*opcode == 0x0f] & 0xfU;

	put_way(at, at->instruction->way);
	if (!has_opposite(at->stretch->source, at->instruction))
		put_loop(at);
	else if (is_joint(at))
		put_jump_to_detour(at, condition ^ 1);
	else
		put_link(at->as, condition, add_direct_exit(at, at->instruction->target));
}

/* mov reg, the branch's own operand */
static void put_operand_load(struct emitter *at, unsigned reg)
{
	const struct source_instruction *instruction = at->instruction;
	const uint8_t *modrm = at->bytes + instruction->modrm_at;

	if (instruction->is_relative)
		put_address(at->as, reg, instruction->target);
	if (instruction->has_fs)
		PUT(at->as, FS_PREFIX);
	if (instruction->is_relative) {
		put_operation(at->as, BITS_64, MOVE_FROM, reg, AT((uint8_t)reg, 0));
		return;
	}
	if (instruction->has_address_size)
		PUT(at->as, ADDRESS_SIZE_PREFIX);
	PUT(at->as, (uint8_t)(0x48 | (instruction->rex & 3)), MOVE_FROM,
	    (uint8_t)((*modrm & ~(unsigned)MODRM_REGISTER_BITS) | reg << 3));
	put_bytes(at->as, modrm + 1, (size_t)(instruction->length - instruction->modrm_at - 1));
}

static int32_t rsp_change_of(const struct source_instruction *branch)
{
	const int32_t word = sizeof(uint64_t);

	return branch->type == BRANCH_RETURN          ? word + (int32_t)branch->target
	       : branch->type == BRANCH_INDIRECT_CALL ? -word
						      : 0;
}

/* Spills the register, and loads the target into it. Gives the mark that holds until then. */
static struct mark put_target(struct emitter *at, unsigned reg)
{
	struct assembler *as = at->as;
	const struct source_instruction *branch = at->instruction;
	struct mark spilled;

	put_spill(as, reg);
	spilled = mark_spill(at, reg);
	if (branch->type == BRANCH_RETURN && at->stretch->guess) {
		put_operation(as, BITS_64, MOVE_FROM, reg, AT(RSP, 0));
	} else if (branch->type == BRANCH_RETURN && !branch->target) {
		PUT(as, (uint8_t)(POP_REGISTER + reg));
	} else if (branch->type == BRANCH_RETURN) {
		put_operation(as, BITS_64, MOVE_FROM, reg, AT(RSP, 0));
		put_operation(as, BITS_64, LOAD_ADDRESS, RSP, AT(RSP, rsp_change_of(branch)));
	} else if (branch->uses_r11) {
		/* The branch does not change R11, so its spill stays good. */
		put_operation(as, BITS_64, MOVE_TO, R11, IN_THREAD(trail));
		put_unspill(as, R11);
		put_operand_load(at, reg);
		put_operation(as, BITS_64, MOVE_FROM, R11, IN_THREAD(trail));
	} else {
		put_operand_load(at, reg);
	}
	return spilled;
}

static void put_indirect(struct emitter *at)
{
	const struct source_instruction *branch = at->instruction;
	struct mark spilled;

	put_exit_number(at->as, add_exit(at->as, ENTRY_FRAME_EXIT,
					 (struct exit){ .kind = EXIT_INDIRECT,
							.offset = end_of_instruction(at),
							.rsp_change = rsp_change_of(branch),
							.target = at->next - branch->length }));
	spilled = put_target(at, RDX);
	if (branch->type == BRANCH_INDIRECT_CALL)
		put_call(at, false, 0, spilled);
	else if (branch->type == BRANCH_RETURN && !branch->target)
		put_return(at->as);
	else
		put_target_search(at->as);
}

static void put_subtraction(struct assembler *as, uint64_t amount)
{
	for (uint64_t part; amount; amount -= part) {
		part = min_u64(amount, INT32_MAX);
		put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RCX, -part));
	}
}

/*
 * Takes the detour unless the target is the usual one. LEA, BSWAP and JRCXZ leave the flags alone.
 */
static void put_guess(struct emitter *at)
{
	static const uint8_t bswap_rcx[] = { 0x48, 0x0f, 0xc9 };
	struct assembler *as = at->as;
	uint64_t guess = at->stretch->guess;
	int32_t rsp_change = rsp_change_of(at->instruction);
	uint32_t is_right;

	put_target(at, RCX);
	put_subtraction(as, (uint32_t)guess);
	if (guess >> 32) {
		put_bytes(as, bswap_rcx, sizeof(bswap_rcx));
		put_subtraction(as, __builtin_bswap32((uint32_t)(guess >> 32)));
	}
	is_right = put_short_jump(as, JUMP_IF_RCX_ZERO);
	put_unspill(as, RCX);
	put_jump_to_detour(at, ALWAYS);
	land_short_jump(as, is_right);
	if (at->instruction->type == BRANCH_INDIRECT_CALL) {
		put_unspill(as, RCX);
		put_mark(as, at->before);
		put_call(at, true, guess, at->before);
		return;
	}
	if (!at->stretch->is_joined || !at->stretch[1].is_silent) {
		put_operation(as, BITS_32, LOAD_ADDRESS, RCX, AT(RSP, rsp_change));
		put_operation(as, BITS_32, MOVE_TO, RCX, IN_TRAIL(detail));
	}
	put_unspill(as, RCX);
	if (rsp_change)
		put_operation(as, BITS_64, LOAD_ADDRESS, RSP, AT(RSP, rsp_change));
	if (!at->stretch->is_joined)
		put_taken_link(as, add_direct_exit(at, guess));
}

void put_branch(struct emitter *at)
{
	const struct source_instruction *branch = at->instruction;

	if (branch->type == BRANCH_CONDITIONAL) {
		put_conditional(at);
	} else if (branch->type == BRANCH_CALL) {
		put_call(at, true, branch->target, at->before);
	} else if (branch->type == BRANCH_JUMP) {
		put_way(at, branch->way);
		if (!is_joint(at))
			put_taken_link(at->as, add_direct_exit(at, branch->target));
	} else if (at->stretch->guess) {
		put_guess(at);
	} else {
		put_indirect(at);
	}
}
