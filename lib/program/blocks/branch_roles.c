/* SPDX-License-Identifier: MIT */
#include "program/blocks/branch_roles.h"

#include "symbols/names/function_names.h"

static bool find_run_ends(struct branch_roles *roles)
{
	const counted_blocks_list *blocks = &roles->blocks->blocks;

	if (!array_resize(&roles->run_ends, blocks->count))
		return false;
	for (size_t i = blocks->count; i-- > 0;)
		roles->run_ends.items[i] =
			block_counts_are_adjacent(roles->blocks, (uint32_t)i) &&
					block_of(&blocks->items[i])->may_fall_through
				? roles->run_ends.items[i + 1]
				: (uint32_t)i;
	return true;
}

static enum branch_role_kind kind_of_jump(const struct symbolized *from,
					  const struct symbolized *to, enum branch_type type)
{
	bool is_same = from->dso == to->dso &&
		       (from->symbol == to->symbol ||
			(from->symbol && to->symbol &&
			 symbols_are_one_function(from->symbol->name, to->symbol->name)));

	if (is_same)
		return ROLE_JUMP;
	if (to->symbol && to->address == to->symbol->span.address)
		return type == BRANCH_UNKNOWN ? ROLE_CALL : ROLE_TAIL_CALL;
	if (type == BRANCH_UNKNOWN)
		return ROLE_RETURN;
	/* Where symbols are stripped, a function's cold part seems to be another function. */
	return type != BRANCH_INDIRECT_JUMP && from->dso == to->dso ? ROLE_JUMP : ROLE_OTHER;
}

enum branch_role_kind branch_role_of(struct branch branch, const struct branch_tally *tally,
				     enum branch_type type, const struct symbolized *from,
				     const struct symbolized *to)
{
	if (tally->resumes || !(branch.from.object | branch.from.offset) ||
	    !(branch.to.object | branch.to.offset) || (!type && symbolized_code(from).size))
		return ROLE_OTHER;
	if (branch_type_is_call(type))
		return ROLE_CALL;
	if (type == BRANCH_RETURN || type == BRANCH_CONDITIONAL_RETURN)
		return ROLE_RETURN;
	return type <= BRANCH_INDIRECT_JUMP ? kind_of_jump(from, to, type) : ROLE_OTHER;
}

static void find_kind(const struct block_counts *blocks, size_t number, struct branch_role *role)
{
	const struct branch branch = branch_table_branch(&blocks->counts->branches, number);
	const struct branch_tally tally = branch_table_sums(&blocks->counts->branches, number);
	const struct block *block =
		role->from == KEY_NONE ? NULL : block_of(&blocks->blocks.items[role->from]);
	struct symbolized from, to = symbolize(blocks->symbolizer, branch.to);

	role->to =
		block_counts_find(blocks, branch.event_kind, location_space(branch.to), to.address);
	role->type = block ? block->type : BRANCH_UNKNOWN;
	role->kind = ROLE_JUMP;
	/* The commonest case needs no name for the source. */
	if (role->type == BRANCH_CONDITIONAL && to.symbol &&
	    span_holds(to.symbol->span, block->span.address) &&
	    location_space(branch.from) == location_space(branch.to))
		return;
	from = symbolize(blocks->symbolizer, branch.from);
	if (!role->type)
		role->type = (uint8_t)symbolized_branch_type(&from, &tally.tally);
	role->kind = (uint8_t)branch_role_of(branch, &tally, role->type, &from, &to);
}

bool branch_roles_make(struct branch_roles *roles, const struct block_counts *blocks)
{
	const struct branch_table *branches = &blocks->counts->branches;

	roles->blocks = blocks;
	if (!find_run_ends(roles) || !array_resize(&roles->of, branch_table_count(branches)))
		return false;
	array_each (role, &roles->of)
		role->from = KEY_NONE;
	for (uint32_t block = 0; block < blocks->blocks.count; block++) {
		const struct counted_blocks *counted = &blocks->blocks.items[block];

		for (uint32_t exit = 0; exit < counted->exit_count; exit++)
			roles->of.items[sound_range_of(blocks, counted->first_exit + exit).branch]
				.from = block;
	}
	for (size_t i = 0; i < roles->of.count; i++)
		find_kind(blocks, i, &roles->of.items[i]);
	return true;
}

bool block_is_in_function(const struct block_counts *blocks, uint32_t block, const char *function)
{
	struct symbolized start = counted_blocks_start(&blocks->blocks.items[block]);

	return counted_blocks_are_shown(blocks, &blocks->blocks.items[block]) &&
	       symbolized_is_in(blocks->symbolizer, &start, function);
}

void branch_roles_free(struct branch_roles *roles)
{
	array_free(&roles->of);
	array_free(&roles->run_ends);
}
