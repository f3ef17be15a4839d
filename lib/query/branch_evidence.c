/* SPDX-License-Identifier: MIT */
#include "query/branch_evidence.h"

#include "base/error.h"
#include "model/mappings.h"
#include "query/pass/pass.h"

struct branch_evidence {
	struct symbolizer *symbolizer;
	const u32_array *objects; /* the merger's number for each */
	struct key_table offered;
};

static bool lacks_build_id(const struct catalog *catalog, uint32_t number)
{
	const struct pebt_object *object = catalog_object(catalog, number);

	return !object->build_id.size && !object_is_anonymous(object);
}

static struct location merged_location(const struct branch_evidence *evidence, uint64_t address,
				       const struct pebt_mapping *mapping)
{
	struct location location = location_of(address, mapping);

	location.object = evidence->objects->items[location.object];
	return location;
}

/* Only so many are kept, so a hot loop must not take all the places. */
static bool offer_once(struct branch_evidence *evidence, const struct pebt_branch *branch)
{
	const struct location from = merged_location(evidence, branch->from, branch->from_mapping),
			      to = merged_location(evidence, branch->to, branch->to_mapping);
	const uint64_t key[] = { from.offset, to.offset,
				 pack_pair(location_space(from), location_space(to)) };

	if (!from.object || !lacks_build_id(evidence->symbolizer->catalog, from.object) ||
	    key_table_find(&evidence->offered, &key) != KEY_NONE)
		return true;
	symbolizer_offer_branch(evidence->symbolizer, from, to);
	return key_table_add(&evidence->offered, &key) != KEY_NONE;
}

static int take_chunk(void *evidence, const struct scan_item *item, struct pebt_error *err)
{
	struct pebt_record record;

	while (item->batch && records_next(item->records, &record))
		for (size_t i = 0; record.sample && i < record.sample->branch_count; i++)
			if (!offer_once(evidence, &record.sample->branches[i]))
				return error_no_memory(err);
	return 0;
}

int query_offer_branches(struct pebt_query *query, const struct merger *merger,
			 struct pebt_error *err)
{
	const struct catalog *catalog = &query->inputs.catalog;
	struct branch_evidence evidence = { .symbolizer = &query->symbolizer,
					    .objects = &merger->objects };
	const struct pass pass = { .decoding.records = RECORDS_WHOLE,
				   .take = take_chunk,
				   .context = &evidence };
	struct inputs again;
	bool is_needed = false;
	int ret;

	for (uint32_t object = 1; object <= catalog->objects.count; object++)
		is_needed |= lacks_build_id(catalog, object);
	ret = is_needed ? query_pass_again(query, &pass, &again, err) : 0;
	key_table_free(&evidence.offered);
	return ret;
}
