/* SPDX-License-Identifier: MIT */
#include "symbols/unwind/unwind.h"

#include <string.h>

#include "decode/registers.h"
#include "model/mappings.h"
#include "symbols/unwind/frame_search.h"

enum {
	ROOM_FOR_STEP = 5, /* three markers, an address and the mark of a cut */
	LARGEST_COPY = 64000,
	USUAL_STACK_LIMIT = 8 << 20,
	PYTHON_ARENA_SIZE = 1 << 16,
};

struct unwinding {
	struct process_code code;
	struct sample_draft *draft;
	struct frame_state state;
	bool lacks_registers; /* as the stack of a sleeping thread does */

	/* Of the newest frame in the chain. */
	bool is_return_address;
	struct location location, callee;
	enum rule_kind kind;
	const struct frame_rule *rule;

	bool is_guess;           /* the step that was just taken */
	uint32_t guessed_object; /* where the chain first guessed, or 0 */

	/* The user chain that the kernel found by frame pointers. It is not limited to the copy. */
	uint64_t kernels_chain[USUAL_MAX_STACK];
	size_t kernels_count;
	bool is_kernels_chain_cut;
	uint64_t first_frame_pointer;
};

bool unwind_supports(const char *architecture)
{
	return cfi_is_available() && architecture && strcmp(architecture, "x86_64") == 0;
}

bool unwind_is_possible(const struct sample_draft *draft)
{
	const uint64_t needed = 1 << REGISTER_SP | 1 << REGISTER_IP;

	return draft->user_stack.data && (draft->sample.user_registers.mask & needed) == needed;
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
	bool is_32_bit = given->abi == REGISTER_ABI_32;
	struct frame_state state = { .stack = draft->user_stack,
				     .word_size = is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t) };

	for (unsigned number = 0; number < DWARF_REGISTER_COUNT; number++) {
		uint64_t bit = UINT64_C(1) << in_dwarfs_order[number];

		if (given->mask & bit)
			frame_state_set(&state, number,
					given->values[bit_count(given->mask & (bit - 1))] &
						(is_32_bit ? UINT32_MAX : UINT64_MAX));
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
	unwinding->is_kernels_chain_cut = sample->frame_count >= USUAL_MAX_STACK;
	sample->frame_count = (uint32_t)min_u64(user, PEBT_MAX_LIST - ROOM_FOR_STEP);
	unwinding->first_frame_pointer = unwinding->state.registers[DWARF_BP];
}

static void append(struct sample_draft *draft, uint64_t address)
{
	draft->frames[draft->sample.frame_count++].address = address;
}

static enum gap_cause lack_of_caller(const struct unwinding *unwinding)
{
	return unwinding->kind == RULE_GENERATED_CODE ? GAP_GENERATED_CODE
	       : rule_is_from_table(unwinding->kind)  ? GAP_WRONG_TABLE
						      : GAP_NO_TABLE;
}

/* Adds a frame, and finds its rule. Gives why the chain can go no further, if that is so. */
static enum gap_cause enter(struct unwinding *unwinding, uint64_t address)
{
	uint64_t within = address - unwinding->is_return_address;
	const struct pebt_mapping *mapping = code_at(&unwinding->code, within);
	struct sample_draft *draft = unwinding->draft;

	if (draft->sample.frame_count > PEBT_MAX_LIST - ROOM_FOR_STEP)
		return GAP_TOO_DEEP;
	if (!mapping && unwinding->is_return_address)
		return lack_of_caller(unwinding);
	if (unwinding->is_guess) {
		append(draft, PEBT_CHAIN_GUESS);
		if (!unwinding->guessed_object)
			unwinding->guessed_object = unwinding->location.object;
		unwinding->is_guess = false;
	}
	if (mapping) {
		unwinding->callee = unwinding->location;
		unwinding->location = location_of(within, mapping);
		unwinding->rule = frame_rules_find(unwinding->code.rules, unwinding->location,
						   unwinding->is_return_address);
		unwinding->kind = unwinding->rule->kind;
	}
	/* A handler returns to the start of its signal frame's code, where no call precedes it. */
	if (!unwinding->is_return_address || unwinding->rule->cfi.is_signal_frame)
		append(draft, CONTEXT_USER);
	append(draft, address);
	return !mapping ? GAP_UNMAPPED : unwinding->kind == RULE_NO_FILE ? GAP_NO_FILE : GAP_NONE;
}

static enum step_result step_by_frame_pointer(struct frame_state *state)
{
	uint64_t pointer, saved, address;

	if (!frame_state_register(state, DWARF_BP, &pointer) ||
	    !frame_state_load(state, pointer, &saved) ||
	    !frame_state_load(state, pointer + state->word_size, &address))
		return STEP_FAILED;
	frame_state_set(state, DWARF_BP, saved);
	frame_state_set(state, DWARF_SP, pointer + state->word_size + state->word_size);
	frame_state_set(state, DWARF_IP, address);
	return STEP_TAKEN;
}

static bool evaluate(struct frame_state *state, struct term term, uint64_t *value)
{
	if (term.kind == TERM_UNKNOWN || !frame_state_register(state, term.base, value))
		return false;
	*value += (uint64_t)term.offset;
	return term.kind == TERM_SUM || frame_state_load(state, *value, value);
}

static enum step_result step_by_recipe(struct frame_state *state, const struct frame_recipe *recipe)
{
	struct frame_state caller = *state;
	uint64_t value;

	for (unsigned number = 0; number < DWARF_REGISTER_COUNT; number++) {
		if (evaluate(state, recipe->registers[number], &value))
			frame_state_set(&caller, number, value);
		else if (number == DWARF_SP || number == DWARF_IP)
			return STEP_FAILED;
		/* As in CFI, a rule may stay in force after an epilogue has popped its register. */
		else if (recipe->registers[number].kind != TERM_LOAD ||
			 state->missed >= state->stack_start)
			frame_state_forget(&caller, number);
	}
	*state = caller;
	return STEP_TAKEN;
}

/* On x86-64, Go keeps frame pointers in all but leaves. They stay right where it changes stacks. */
static bool is_go_with_frame_pointer(const struct unwinding *unwinding)
{
	return unwinding->kind == RULE_GO && unwinding->is_return_address &&
	       unwinding->state.word_size == sizeof(uint64_t);
}

static enum step_result step_in_go(struct unwinding *unwinding)
{
	struct frame_state *state = &unwinding->state;
	uint64_t size = unwinding->rule->frame_size, slot = state->registers[DWARF_SP] + size;
	uint64_t address;

	/* The caller's frame pointer is saved right below the return address. */
	if (unwinding->lacks_registers && size && state->word_size == sizeof(uint64_t) &&
	    !frame_state_register(state, DWARF_BP, &address))
		frame_state_set(state, DWARF_BP, slot - state->word_size);
	if (is_go_with_frame_pointer(unwinding) &&
	    (!unwinding->lacks_registers || frame_state_register(state, DWARF_BP, &address)))
		return state->registers[DWARF_BP] ? step_by_frame_pointer(state) : STEP_OUTERMOST;
	if (size && state->word_size == sizeof(uint64_t) &&
	    state->registers[DWARF_BP] == slot - state->word_size)
		return step_by_frame_pointer(state);
	if (!frame_state_load(state, slot, &address))
		return STEP_FAILED;
	frame_state_set(state, DWARF_SP, slot + state->word_size);
	frame_state_set(state, DWARF_IP, address);
	return address ? STEP_TAKEN : STEP_OUTERMOST;
}

static enum branch_type call_before(const struct unwinding *unwinding, uint64_t address,
				    const struct pebt_mapping *mapping)
{
	return mapping ? frame_rules_call_before(unwinding->code.rules,
						 location_of(address, mapping))
		       : BRANCH_UNKNOWN;
}

/* It replaces the rule, which is in the same cache. */
static bool could_be_returned_to(struct unwinding *unwinding, uint64_t address)
{
	const struct pebt_mapping *mapping = code_at(&unwinding->code, address - 1);

	if (!mapping || call_before(unwinding, address, mapping))
		return mapping;
	unwinding->rule =
		frame_rules_find(unwinding->code.rules, location_of(address - 1, mapping), true);
	return unwinding->rule->cfi.is_signal_frame;
}

/*
 * A caller that a frame pointer skips has left its return address on the stack, below that pointer.
 * Dead frames leave such words too, so in generated code, which mostly keeps its frame pointers,
 * only two kinds count: the top word of a leaf, and those that could have entered the code.
 */
static bool may_have_caller_below(struct unwinding *unwinding, struct frame_state state,
				  uint64_t end)
{
	bool is_generated = unwinding->kind == RULE_GENERATED_CODE;
	uint64_t word;

	for (uint64_t at = state.registers[DWARF_SP];
	     at < end && frame_state_load(&state, at, &word); at += state.word_size) {
		const struct pebt_mapping *mapping = code_at(&unwinding->code, word - 1);
		bool is_top = at == state.stack_start;
		enum branch_type call =
			mapping && (is_top || !(mapping->flags & PEBT_MAPPING_ANONYMOUS))
				? call_before(unwinding, word, mapping)
				: BRANCH_UNKNOWN;

		if (call == BRANCH_INDIRECT_CALL || (call && (is_top || !is_generated)))
			return true;
	}
	return false;
}

/*
 * With -X perf, CPython calls its interpreter through a copy of a trampoline for each function.
 * That takes one word of the stack, which aligns it. Only some versions keep a frame pointer in the
 * word.
 */
static bool step_out_of_python_trampoline(struct unwinding *unwinding)
{
	struct frame_state *state = &unwinding->state, caller = *state;
	struct frame_rules *rules = unwinding->code.rules;
	uint64_t top = state->registers[DWARF_SP], slot = top | sizeof(uint64_t), address, pointer;
	const struct pebt_mapping *mapping;

	if (state->word_size != sizeof(uint64_t) ||
	    code_at(&unwinding->code, unwinding->location.offset)->length % PYTHON_ARENA_SIZE ||
	    (unwinding->is_return_address && !frame_rules_is_python(rules, unwinding->callee)) ||
	    !frame_state_load(&caller, slot, &address))
		return false;
	mapping = code_at(&unwinding->code, address - 1);
	if (!mapping || !frame_rules_is_python(rules, location_of(address, mapping)) ||
	    !call_before(unwinding, address, mapping))
		return false;
	if (slot != top && frame_state_register(state, DWARF_BP, &pointer) && pointer == top &&
	    frame_state_load(state, top, &pointer))
		frame_state_set(state, DWARF_BP, pointer);
	frame_state_set(state, DWARF_SP, slot + sizeof(uint64_t));
	frame_state_set(state, DWARF_IP, address);
	return true;
}

static enum step_result step_without_table(struct unwinding *unwinding)
{
	struct frame_state *state = &unwinding->state, caller = *state;
	uint64_t pointer;

	if (unwinding->kind == RULE_GENERATED_CODE && step_out_of_python_trampoline(unwinding))
		return STEP_TAKEN;
	if (unwinding->kind == RULE_FROM_CODE) {
		if (step_by_recipe(&caller, &unwinding->rule->recipe) == STEP_FAILED) {
			state->missed = caller.missed;
		} else if (could_be_returned_to(unwinding, caller.registers[DWARF_IP])) {
			*state = caller;
			return STEP_TAKEN;
		}
		caller = *state;
	}
	if (!frame_state_register(state, DWARF_BP, &pointer))
		return STEP_FAILED;
	/* The ABI has the outermost frame clear it, but any code may. */
	if (!pointer)
		return unwinding->is_return_address &&
				       !may_have_caller_below(unwinding, caller, UINT64_MAX)
			       ? STEP_OUTERMOST
			       : STEP_FAILED;
	if (pointer < state->registers[DWARF_SP] || step_by_frame_pointer(&caller) == STEP_FAILED ||
	    !could_be_returned_to(unwinding, caller.registers[DWARF_IP]))
		return STEP_FAILED;
	/* Between two frames of generated code, nothing entered it. */
	if (unwinding->kind == RULE_GENERATED_CODE &&
	    code_at(&unwinding->code, caller.registers[DWARF_IP] - 1)->flags &
		    PEBT_MAPPING_ANONYMOUS)
		pointer = min_u64(pointer, state->stack_start + state->word_size);
	unwinding->is_guess = may_have_caller_below(unwinding, *state, pointer);
	*state = caller;
	return STEP_TAKEN;
}

static enum step_result step(struct unwinding *unwinding)
{
	unwinding->state.missed = 0;
	if (rule_is_outermost(unwinding->rule))
		return STEP_OUTERMOST;
	switch (unwinding->kind) {
	case RULE_CFI:
		return cfi_step(&unwinding->rule->cfi, &unwinding->state);
	case RULE_GO:
		return step_in_go(unwinding);
	case RULE_RECIPE:
		return step_by_recipe(&unwinding->state, &unwinding->rule->recipe);
	default:
		return step_without_table(unwinding);
	}
}

/* The caller's stack pointer, as the rule has it. With no plainer word, a frame pointer gives it.
 */
static struct term frame_address(const struct unwinding *unwinding)
{
	if (unwinding->kind == RULE_RECIPE || unwinding->kind == RULE_FROM_CODE)
		return unwinding->rule->recipe.registers[DWARF_SP];
	if (unwinding->kind == RULE_CFI && unwinding->rule->cfi.cfa.kind == TERM_SUM)
		return unwinding->rule->cfi.cfa;
	return (struct term){ .kind = TERM_SUM,
			      .base = DWARF_BP,
			      .offset = 2 * (int32_t)unwinding->state.word_size };
}

static void find_rule_again(struct unwinding *unwinding)
{
	unwinding->rule = frame_rules_find(unwinding->code.rules, unwinding->location,
					   unwinding->is_return_address);
}

/* Tries a failed step again, if it lacked a register that no inner frame has saved. */
static enum step_result step_by_search(struct unwinding *unwinding)
{
	struct frame_state *state = &unwinding->state;
	struct frame_extent extent = { 0 };
	struct return_slot slot;
	enum step_result result;
	struct term frame;
	uint64_t value;

	find_rule_again(unwinding);
	frame = frame_address(unwinding);
	if (unwinding->kind == RULE_GO || frame_state_register(state, frame.base, &value))
		return STEP_FAILED;
	if (frame.base == DWARF_BP)
		extent = frame_rules_extent(unwinding->code.rules, unwinding->location,
					    unwinding->is_return_address);
	slot = find_return_slot(&unwinding->code, *state, unwinding->location, extent);
	if (extent.is_exact && frame_state_load(state, slot.address, &value) &&
	    !could_be_returned_to(unwinding, value)) {
		extent.is_exact = false;
		slot = find_return_slot(&unwinding->code, *state, unwinding->location, extent);
	}
	if (!slot.address)
		return STEP_FAILED;
	frame_state_set(state, frame.base,
			slot.address + state->word_size - (uint64_t)frame.offset);
	find_rule_again(unwinding);
	result = step(unwinding);
	unwinding->is_guess |= slot.is_guess;
	return result;
}

/*
 * Whether the frame is known to have a frame pointer, or else has no table to say that it has none.
 */
static bool may_have_frame_pointer(const struct unwinding *unwinding)
{
	if (unwinding->kind == RULE_RECIPE)
		return unwinding->rule->recipe.registers[DWARF_IP].base == DWARF_BP;
	return !rule_is_from_table(unwinding->kind) || unwinding->rule->cfi.uses_frame_pointer ||
	       is_go_with_frame_pointer(unwinding);
}

/* Where the kernel's chain has the return address of the current frame, or 0 if it missed that. */
static size_t place_in_kernels_chain(const struct unwinding *unwinding)
{
	uint64_t link = unwinding->first_frame_pointer, pointer;
	struct frame_state state = unwinding->state;

	if (!frame_state_register(&state, DWARF_BP, &pointer))
		return 0;
	for (size_t place = 1; place < unwinding->kernels_count; place++) {
		if (link == pointer)
			return place;
		if (!frame_state_load(&state, link, &link))
			break;
	}
	return 0;
}

/* Why a step failed. With no table, a frame pointer that leads nowhere may be none at all. */
static enum gap_cause cause_of_failure(const struct unwinding *unwinding, bool has_frame_pointer)
{
	const struct frame_state *state = &unwinding->state;
	uint64_t missed = has_frame_pointer ? state->registers[DWARF_BP] : state->missed;

	if (!missed)
		return lack_of_caller(unwinding);
	if (!unwinding->draft->fills_user_stack || missed - state->stack_start >= USUAL_STACK_LIMIT)
		return rule_is_from_table(unwinding->kind) || has_frame_pointer
			       ? GAP_NOT_COPIED
			       : lack_of_caller(unwinding);
	return state->stack.size < LARGEST_COPY ? GAP_COPY_ENDS : GAP_LARGEST_COPY_ENDS;
}

/* Goes on past the end of the copy, as far as the frames have frame pointers. */
static enum gap_cause follow_kernels_chain(struct unwinding *unwinding)
{
	const struct frame_state *state = &unwinding->state;
	size_t place = place_in_kernels_chain(unwinding);
	bool leads_on = place && may_have_frame_pointer(unwinding) &&
			state->registers[DWARF_BP] - state->stack_start + 2 * state->word_size >
				state->stack.size &&
			code_at(&unwinding->code, unwinding->kernels_chain[place] - 1);
	enum gap_cause cause = cause_of_failure(unwinding, leads_on);

	if (!leads_on)
		return cause;
	for (bool has_guessed = false;
	     place < unwinding->kernels_count && may_have_frame_pointer(unwinding); place++) {
		enum gap_cause other;

		/* Nothing can be checked out here. One mark stands for all the guesses. */
		unwinding->is_guess = !has_guessed && !rule_is_from_table(unwinding->kind);
		has_guessed |= unwinding->is_guess;
		unwinding->is_return_address = true;
		other = enter(unwinding, unwinding->kernels_chain[place]);
		if (other)
			return other == GAP_NO_FILE ? other : cause;
	}
	return rule_is_outermost(unwinding->rule) ||
			       (unwinding->kind == RULE_GO && !unwinding->is_kernels_chain_cut)
		       ? GAP_NONE
		       : cause;
}

static enum gap_cause follow_frames(struct unwinding *unwinding)
{
	struct frame_state *state = &unwinding->state;
	enum gap_cause cause;

	while (!(cause = enter(unwinding, state->registers[DWARF_IP]))) {
		uint64_t stack_pointer = state->registers[DWARF_SP];
		bool is_signal_frame = unwinding->rule->cfi.is_signal_frame;
		enum step_result result = step(unwinding);

		if (result == STEP_FAILED && unwinding->lacks_registers)
			result = step_by_search(unwinding);
		if (result == STEP_FAILED)
			return follow_kernels_chain(unwinding);
		if (result == STEP_OUTERMOST)
			return GAP_NONE;
		/* Only vfork's child returns with its stack pointer unmoved. */
		if (!is_signal_frame &&
		    state->registers[DWARF_SP] < stack_pointer + unwinding->is_return_address)
			return lack_of_caller(unwinding);
		unwinding->is_return_address = !is_signal_frame;
	}
	return cause;
}

bool unwind(struct frame_rules *rules, const struct address_space *space,
	    struct sample_draft *draft, struct chain_gaps *gaps)
{
	struct unwinding unwinding = {
		.code = { .rules = rules,
			  .space = space,
			  .time = draft->sample.has & PEBT_HAS_TIME ? draft->sample.time
								    : UINT64_MAX },
		.lacks_registers = !(draft->sample.user_registers.mask & 1 << REGISTER_BP),
		.draft = draft,
		.state = first_state(draft)
	};
	enum gap_cause cause;

	take_kernels_chain(&unwinding);
	cause = follow_frames(&unwinding);
	if (cause)
		append(draft, PEBT_CHAIN_CUT);
	draft->sample.user_registers.abi = draft->sample.user_registers.mask = 0;
	gaps->chains++;
	return !rules->failed &&
	       (!cause || chain_gaps_add(gaps, cause, unwinding.location.object)) &&
	       (!unwinding.guessed_object ||
		chain_gaps_add(gaps, GAP_GUESSED, unwinding.guessed_object));
}
