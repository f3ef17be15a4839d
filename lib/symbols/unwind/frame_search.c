/* SPDX-License-Identifier: MIT */
#include "symbols/unwind/frame_search.h"

/* Dead frames leave return addresses behind, so one that is found needs more to speak for it. */
enum evidence_of_call {
	CALLED_NOTHING,
	CALLED_ANOTHER, /* which may have jumped to the function */
	CALLED_UNKNOWN, /* through a pointer or a stub, or from code that cannot be read */
	CALLED_IT,
	EVIDENCE_COUNT
};

const struct pebt_mapping *code_at(const struct process_code *code, uint64_t address)
{
	const struct piece *piece =
		code->space ? address_space_find(code->space, address, code->time) : NULL;

	return piece && piece->executable ? &piece->mapping : NULL;
}

/* `entry` is where the function starts, as a link address in `object`. */
static enum evidence_of_call judge_call(const struct process_code *code, uint64_t return_address,
					uint32_t object, uint64_t entry)
{
	const struct pebt_mapping *mapping = code_at(code, return_address - 1);
	struct location location = location_of(return_address, mapping);
	uint64_t target;

	if (!mapping || !frame_rules_call_before(code->rules, location))
		return CALLED_NOTHING;
	target = frame_rules_callee_before(code->rules, location);
	if (!target)
		return CALLED_UNKNOWN;
	return location.object == object && target == entry ? CALLED_IT : CALLED_ANOTHER;
}

/* Whether the word below a slot could be the frame pointer of a caller. */
static bool links_to_frame(const struct process_code *code, struct frame_state *state,
			   uint64_t slot)
{
	uint64_t saved, address;

	return frame_state_load(state, slot - state->word_size, &saved) && saved > slot &&
	       saved % state->word_size == 0 &&
	       frame_state_load(state, saved + state->word_size, &address) &&
	       judge_call(code, address, 0, 0) != CALLED_NOTHING;
}

struct return_slot find_return_slot(const struct process_code *code, struct frame_state state,
				    struct location function, struct frame_extent extent)
{
	uint64_t slot = state.registers[DWARF_SP] + extent.least_size + state.word_size, word;
	uint64_t first[EVIDENCE_COUNT] = { 0 }, direct_calls = 0;

	if (extent.is_exact)
		return (struct return_slot){ .address = slot };
	for (; frame_state_load(&state, slot, &word); slot += state.word_size) {
		enum evidence_of_call call = judge_call(code, word, function.object, extent.entry);

		if (call && !extent.entry && links_to_frame(code, &state, slot))
			return (struct return_slot){ .address = slot, .is_guess = true };
		if (!extent.entry ||
		    (call == CALLED_ANOTHER && !links_to_frame(code, &state, slot)))
			continue;
		direct_calls += call == CALLED_IT;
		if (!first[call])
			first[call] = slot;
	}
	if (!direct_calls)
		return (struct return_slot){ .address = first[CALLED_UNKNOWN]
								? first[CALLED_UNKNOWN]
								: first[CALLED_ANOTHER],
					     .is_guess = true };
	return (struct return_slot){ .address = first[CALLED_IT],
				     .is_guess = direct_calls > 1 ||
						 (first[CALLED_UNKNOWN] &&
						  first[CALLED_UNKNOWN] < first[CALLED_IT]) };
}
