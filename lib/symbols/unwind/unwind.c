/* SPDX-License-Identifier: MIT */
#include "symbols/unwind/unwind.h"

#include <string.h>

#include "model/mappings.h"
#include "model/registers.h"

enum {
	WORD_SIZE = sizeof(uint64_t),
	ROOM_FOR_STEP = 4, /* two markers, an address and the mark of a cut */
};

struct unwinding {
	struct frame_rules *rules;
	const struct address_space *space;
	struct sample_draft *draft;
	struct frame_state state;
	bool is_return_address; /* of the state's IP */
	struct frame_rule rule; /* for the state's IP */
	bool failed;

	/* The user chain that the kernel found by frame pointers, which is not limited to the copy.
	 */
	uint64_t kernels_chain[USUAL_MAX_STACK];
	size_t kernels_count;
	uint64_t first_frame_pointer;
};

bool unwind_supports(const char *architecture)
{
	return cfi_is_available() && architecture && strcmp(architecture, "x86_64") == 0;
}

bool unwind_is_possible(const struct sample_draft *draft)
{
	const struct pebt_registers *registers = &draft->sample.user_registers;

	return draft->user_stack.data && registers->abi == REGISTER_ABI_64 &&
	       registers->mask >> REGISTER_SP & registers->mask >> REGISTER_IP & 1;
}

static struct frame_state first_state(const struct sample_draft *draft)
{
	static const uint8_t in_dwarfs_order[DWARF_REGISTER_COUNT] = {
		REGISTER_AX,     REGISTER_DX,     REGISTER_CX,     REGISTER_BX,     REGISTER_SI,
		REGISTER_DI,     REGISTER_BP,     REGISTER_SP,     REGISTER_R8,     REGISTER_R8 + 1,
		REGISTER_R8 + 2, REGISTER_R8 + 3, REGISTER_R8 + 4, REGISTER_R8 + 5, REGISTER_R8 + 6,
		REGISTER_R15,    REGISTER_IP
	};
	const struct pebt_registers *given = &draft->sample.user_registers;
	struct frame_state state = { .stack = draft->user_stack };

	for (unsigned number = 0; number < DWARF_REGISTER_COUNT; number++) {
		uint64_t bit = UINT64_C(1) << in_dwarfs_order[number];

		if (given->mask & bit)
			frame_state_set(&state, number,
					given->values[bit_count(given->mask & (bit - 1))]);
	}
	state.stack_start = state.registers[DWARF_SP];
	return state;
}

/* Leaves the draft with the kernel's own frames only. */
static void take_kernels_chain(struct unwinding *unwinding)
{
	struct pebt_sample *sample = &unwinding->draft->sample;
	uint32_t user = 0;

	while (user < sample->frame_count && sample->frames[user].address != CONTEXT_USER)
		user++;
	for (size_t i = user + 1;
	     i < sample->frame_count && unwinding->kernels_count < USUAL_MAX_STACK; i++)
		unwinding->kernels_chain[unwinding->kernels_count++] = sample->frames[i].address;
	sample->frame_count = (uint32_t)min_u64(user, PEBT_MAX_LIST - ROOM_FOR_STEP);
	unwinding->first_frame_pointer = unwinding->state.registers[DWARF_BP];
}

static void append(struct sample_draft *draft, uint64_t address)
{
	draft->frames[draft->sample.frame_count++].address = address;
}

/* Adds a frame, and finds its rule. False if the chain can go no further. */
static bool enter(struct unwinding *unwinding, uint64_t address)
{
	const struct pebt_sample *sample = &unwinding->draft->sample;
	uint64_t within = address - unwinding->is_return_address;
	const struct piece *piece =
		unwinding->space ? address_space_find(unwinding->space, within,
						      sample->has & PEBT_HAS_TIME ? sample->time
										  : UINT64_MAX)
				 : NULL;
	bool is_code = piece && piece->executable;

	if (sample->frame_count > PEBT_MAX_LIST - ROOM_FOR_STEP ||
	    (!is_code && unwinding->is_return_address))
		return false;
	unwinding->rule = (struct frame_rule){ .kind = RULE_UNKNOWN };
	unwinding->failed =
		is_code && !frame_rules_find(unwinding->rules, location_of(within, &piece->mapping),
					     &unwinding->rule);
	/* A handler returns to the start of its signal frame's code, where no call precedes it. */
	if (!unwinding->is_return_address || unwinding->rule.cfi.is_signal_frame)
		append(unwinding->draft, CONTEXT_USER);
	append(unwinding->draft, address);
	return !unwinding->failed && unwinding->rule.kind != RULE_UNKNOWN;
}

static enum step_result step_by_frame_pointer(struct frame_state *state)
{
	uint64_t pointer, saved, address;

	if (!frame_state_register(state, DWARF_BP, &pointer))
		return STEP_FAILED;
	if (!pointer)
		return STEP_OUTERMOST;
	if (!frame_state_load(state, pointer, &saved) ||
	    !frame_state_load(state, pointer + WORD_SIZE, &address))
		return STEP_FAILED;
	frame_state_set(state, DWARF_BP, saved);
	frame_state_set(state, DWARF_SP, pointer + WORD_SIZE + WORD_SIZE);
	frame_state_set(state, DWARF_IP, address);
	return STEP_TAKEN;
}

static enum step_result step_by_size(struct frame_state *state, uint64_t size)
{
	uint64_t slot = state->registers[DWARF_SP] + size, address;

	if (size && state->registers[DWARF_BP] == slot - WORD_SIZE)
		return step_by_frame_pointer(state);
	if (!frame_state_load(state, slot, &address))
		return STEP_FAILED;
	frame_state_set(state, DWARF_SP, slot + WORD_SIZE);
	frame_state_set(state, DWARF_IP, address);
	return STEP_TAKEN;
}

/* Go keeps frame pointers in all but leaves, and they stay right where it changes stacks. */
static bool has_frame_pointer(const struct unwinding *unwinding)
{
	return unwinding->rule.kind == RULE_FRAME_POINTER ||
	       unwinding->rule.cfi.uses_frame_pointer ||
	       (unwinding->rule.kind == RULE_FRAME_SIZE && unwinding->is_return_address);
}

static enum step_result step(struct unwinding *unwinding)
{
	if (unwinding->rule.kind == RULE_CFI)
		return cfi_step(&unwinding->rule.cfi, &unwinding->state);
	return has_frame_pointer(unwinding)
		       ? step_by_frame_pointer(&unwinding->state)
		       : step_by_size(&unwinding->state, unwinding->rule.frame_size);
}

/* Where the kernel's chain has the return address of the current frame, or 0 if it missed that. */
static size_t place_in_kernels_chain(const struct unwinding *unwinding)
{
	uint64_t link = unwinding->first_frame_pointer, pointer;

	if (!frame_state_register(&unwinding->state, DWARF_BP, &pointer))
		return 0;
	for (size_t place = 1; place < unwinding->kernels_count; place++) {
		if (link == pointer)
			return place;
		if (!frame_state_load(&unwinding->state, link, &link))
			break;
	}
	return 0;
}

/* Goes on past the end of the copy, as far as the frames are known to have frame pointers. */
static bool follow_kernels_chain(struct unwinding *unwinding)
{
	size_t place = place_in_kernels_chain(unwinding);

	if (!place)
		return false;
	for (; place < unwinding->kernels_count && has_frame_pointer(unwinding); place++) {
		unwinding->is_return_address = true;
		if (!enter(unwinding, unwinding->kernels_chain[place]))
			return false;
	}
	return unwinding->rule.cfi.is_outermost ||
	       (unwinding->rule.kind == RULE_FRAME_SIZE &&
		unwinding->draft->sample.frame_count < USUAL_MAX_STACK);
}

/* Gives whether the chain is whole. */
static bool follow_frames(struct unwinding *unwinding)
{
	struct frame_state *state = &unwinding->state;

	while (enter(unwinding, state->registers[DWARF_IP])) {
		uint64_t stack_pointer = state->registers[DWARF_SP];
		bool is_signal_frame = unwinding->rule.cfi.is_signal_frame;
		enum step_result result = step(unwinding);

		if (result == STEP_FAILED)
			return follow_kernels_chain(unwinding);
		if (result == STEP_OUTERMOST)
			return true;
		/* Only vfork's child returns with its stack pointer unmoved. */
		if (!is_signal_frame &&
		    state->registers[DWARF_SP] < stack_pointer + unwinding->is_return_address)
			return false;
		unwinding->is_return_address = !is_signal_frame;
	}
	return false;
}

bool unwind(struct frame_rules *rules, const struct address_space *space,
	    struct sample_draft *draft)
{
	struct unwinding unwinding = {
		.rules = rules, .space = space, .draft = draft, .state = first_state(draft)
	};

	take_kernels_chain(&unwinding);
	if (!follow_frames(&unwinding))
		append(draft, PEBT_CHAIN_CUT);
	draft->sample.user_registers.abi = draft->sample.user_registers.mask = 0;
	return !unwinding.failed;
}
