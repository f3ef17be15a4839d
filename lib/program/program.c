/* SPDX-License-Identifier: MIT */
#include "program/program.h"

enum part_state {
	PART_UNBUILT,
	PART_BUILT,
	PART_FAILED
};

struct program {
	struct functions functions;
	struct block_counts blocks;
	struct branch_roles roles;
	struct loops loops;
	enum part_state blocks_state, roles_state, loops_state;
};

static void free_program(void *data)
{
	struct program *program = data;

	loops_free(&program->loops);
	branch_roles_free(&program->roles);
	block_counts_free(&program->blocks);
	functions_free(&program->functions);
	free(program);
}

static struct program *program_of(struct pebt_query *query)
{
	struct query_attachment *attachment = query_attachment(query);

	/* A failure lasts, so that no part succeeds after another has failed for this reason. */
	if (!attachment->free)
		*attachment = (struct query_attachment){ .data = calloc(1, sizeof(struct program)),
							 .free = free_program };
	return attachment->data;
}

struct functions *program_functions(struct pebt_query *query)
{
	struct program *program = program_of(query);

	if (!program)
		return NULL;
	program->functions.symbolizer = query_symbolizer(query);
	return &program->functions;
}

static enum part_state state_after(bool is_built)
{
	return is_built ? PART_BUILT : PART_FAILED;
}

const struct block_counts *program_blocks(struct pebt_query *query)
{
	struct program *program = program_of(query);

	if (program && !program->blocks_state) {
		program->blocks.counts = query_counts(query);
		program->blocks.symbolizer = query_symbolizer(query);
		program->blocks_state = state_after(block_counts_make(&program->blocks));
	}
	return program && program->blocks_state == PART_BUILT ? &program->blocks : NULL;
}

const struct branch_roles *program_roles(struct pebt_query *query)
{
	const struct block_counts *blocks = program_blocks(query);
	struct program *program = program_of(query);

	if (blocks && !program->roles_state)
		program->roles_state = state_after(branch_roles_make(&program->roles, blocks));
	return blocks && program->roles_state == PART_BUILT ? &program->roles : NULL;
}

const struct loops *program_loops(struct pebt_query *query)
{
	const struct branch_roles *roles = program_roles(query);
	struct program *program = program_of(query);

	if (roles && !program->loops_state)
		program->loops_state = state_after(loops_find(&program->loops, roles));
	return roles && program->loops_state == PART_BUILT ? &program->loops : NULL;
}
