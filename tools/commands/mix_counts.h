/* SPDX-License-Identifier: MIT */
/* Counts the instruction mix. It needs only libpebt's installed headers and the C library. */
#ifndef COMMANDS_MIX_COUNTS_H
#define COMMANDS_MIX_COUNTS_H

#include <pebt/program.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum trait {
	MNEMONIC,
	CATEGORY,
	EXTENSION,
	TRAIT_COUNT
};

struct mix_row {
	uint32_t event;
	bool is_software;
	char name[32];
	const char *traits[TRAIT_COUNT]; /* those after the name's, where its instructions agree */
	uint64_t count, weight, executions;
};

struct mix {
	struct pebt_query *query;
	enum trait by;
	struct mix_row *rows; /* by event and name, until they are ranked */
	size_t row_count;
	const struct pebt_block *block;
	uint64_t runs, runs_without_code;
};

static uint64_t capped_sum(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static int compare_names(const void *first, const void *second)
{
	const struct mix_row *a = first, *b = second;

	return a->event != b->event ? (a->event < b->event ? -1 : 1) : strcmp(a->name, b->name);
}

static int compare_weights(const void *first, const void *second)
{
	const struct mix_row *a = first, *b = second;

	return a->event == b->event && a->weight != b->weight ? (a->weight > b->weight ? -1 : 1)
							      : compare_names(a, b);
}

/* Adds the row if it is new. NULL when memory runs out. */
static struct mix_row *find_row(struct mix *mix, const struct mix_row *key)
{
	struct mix_row *row = mix->rows ? bsearch(key, mix->rows, mix->row_count, sizeof(*key),
						  compare_names)
					: NULL,
		       *rows;

	if (row)
		return row;
	rows = realloc(mix->rows, (mix->row_count + 1) * sizeof(*key));
	if (!rows)
		return NULL;
	mix->rows = rows;
	for (row = &rows[mix->row_count++]; row > rows && compare_names(row - 1, key) > 0; row--)
		*row = row[-1];
	*row = *key;
	return row;
}

static int take_instruction(void *context, const struct pebt_instruction *instruction,
			    struct pebt_error *err)
{
	const char *traits[] = { instruction->mnemonic, instruction->category,
				 instruction->extension };
	struct mix *mix = context;
	struct mix_row key = { .event = mix->block->event,
			       .is_software = mix->block->flags & PEBT_BLOCK_SOFTWARE },
		       *row;

	snprintf(key.name, sizeof(key.name), "%s", traits[mix->by]);
	row = find_row(mix, &key);
	if (!row) {
		*err = (struct pebt_error){ .code = PEBT_ENOMEM, .text = "out of memory" };
		return -PEBT_ENOMEM;
	}
	for (enum trait trait = mix->by + 1; trait < TRAIT_COUNT; trait++)
		row->traits[trait] = !row->count || (row->traits[trait] &&
						     strcmp(row->traits[trait], traits[trait]) == 0)
					     ? traits[trait]
					     : NULL;
	row->count = capped_sum(row->count, mix->block->count);
	row->weight = capped_sum(row->weight, mix->block->weight);
	row->executions = capped_sum(row->executions, mix->block->executions);
	return 0;
}

static int take_block(void *context, const struct pebt_block *block, struct pebt_error *err)
{
	struct mix *mix = context;

	mix->block = block;
	mix->runs = capped_sum(mix->runs, block->count);
	if (block->instructions)
		return pebt_program_code(mix->query, block->start, block->bytes, 0,
					 take_instruction, mix, err);
	mix->runs_without_code = capped_sum(mix->runs_without_code, block->count);
	return 0;
}

/* Runs the query, and ranks the rows. Set `query` and `by`, zero the rest, and free `rows`. */
static inline int mix_count(struct mix *mix, struct pebt_error *err)
{
	int ret = pebt_program_request(mix->query, err);

	if (ret == 0 && (ret = pebt_query_run(mix->query, err)) >= 0)
		ret = pebt_program_blocks(mix->query, take_block, mix, err);
	if (mix->rows)
		qsort(mix->rows, mix->row_count, sizeof(*mix->rows), compare_weights);
	return ret;
}

#endif
