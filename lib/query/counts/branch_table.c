/* SPDX-License-Identifier: MIT */
#include "query/counts/branch_table.h"

struct branch_key {
	uint64_t from, to, spaces, event_kind;
};

static struct branch_key key_of(struct branch branch)
{
	return (struct branch_key){ .from = branch.from.offset,
				    .to = branch.to.offset,
				    .spaces = pack_pair(location_space(branch.from),
							location_space(branch.to)),
				    .event_kind = branch.event_kind };
}

uint32_t branch_table_find(const struct branch_table *table, struct branch branch)
{
	const struct branch_key key = key_of(branch);

	return key_table_find(&table->keys, &key);
}

void branch_table_find_group(const struct branch_table *table, const struct branch *branches,
			     size_t count, uint32_t *numbers)
{
	struct branch_key keys[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++)
		keys[i] = key_of(branches[i]);
	key_table_find_group(&table->keys, keys, count, numbers);
}

bool branch_table_number(struct branch_table *table, const struct branch *branches, size_t count,
			 uint32_t *numbers)
{
	struct branch_key keys[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++)
		keys[i] = key_of(branches[i]);
	return key_table_add_group(&table->keys, keys, count, numbers) &&
	       array_extend(&table->packed, table->keys.count);
}

uint32_t branch_table_add(struct branch_table *table, struct branch branch,
			  const struct branch_tally *more)
{
	uint32_t number;

	return branch_table_number(table, &branch, 1, &number) &&
			       branch_table_add_to(table, number, more)
		       ? number
		       : KEY_NONE;
}

struct branch branch_table_branch(const struct branch_table *table, size_t number)
{
	const struct branch_key *key =
		(const struct branch_key *)key_table_keys(&table->keys) + number;

	return (struct branch){ .event_kind = (uint32_t)key->event_kind,
				.from = location_in((uint32_t)(key->spaces >> 32), key->from),
				.to = location_in((uint32_t)key->spaces, key->to) };
}

bool branch_table_regroup(const struct branch_table *from, struct branch_table *to,
			  struct location (*move)(void *context, struct location location),
			  void *context, u32_array *numbers)
{
	for (size_t i = 0; i < branch_table_count(from); i++) {
		const struct branch_tally tally = branch_table_sums(from, i);
		struct branch branch = branch_table_branch(from, i);
		uint32_t number;

		branch.from = move(context, branch.from);
		branch.to = move(context, branch.to);
		number = branch_table_add(to, branch, &tally);
		if (number == KEY_NONE || (numbers && !array_append(numbers, number)))
			return false;
	}
	return true;
}

uint64_t branch_table_total(const struct branch_table *table)
{
	uint64_t total = 0;

	for (size_t i = 0; i < branch_table_count(table); i++)
		total = saturating_add(total, branch_table_tally(table, i).count);
	return total;
}

void branch_table_free(struct branch_table *table)
{
	key_table_free(&table->keys);
	array_free(&table->packed);
	array_free(&table->wide);
}
