/* SPDX-License-Identifier: MIT */
#include "compare/attributions.h"

bool attributions_add(struct attributions *attributions, struct attribution_key key,
		      struct attribution attribution)
{
	return array_append(&attributions->listed, key) &&
	       array_append(&attributions->all, attribution);
}

bool attributions_index(struct attributions *attributions)
{
	struct attribution *all = attributions->all.items;
	size_t kept = 0;

	for (size_t first = 0; first < attributions->listed.count; first += KEY_GROUP_SIZE) {
		size_t count = min_u64(attributions->listed.count - first, KEY_GROUP_SIZE);
		uint32_t numbers[KEY_GROUP_SIZE];

		if (!key_table_add_group(&attributions->keys, &attributions->listed.items[first],
					 count, numbers))
			return false;
		for (size_t i = 0; i < count; i++) {
			if (numbers[i] == kept)
				all[kept++] = all[first + i];
			else if (all[first + i].part)
				all[numbers[i]].part = all[first + i].part;
		}
	}
	attributions->all.count = kept;
	array_free(&attributions->listed);
	return true;
}

void attributions_free(struct attributions *attributions)
{
	array_free(&attributions->all);
	array_free(&attributions->listed);
	key_table_free(&attributions->keys);
}
