/* SPDX-License-Identifier: MIT */
#include "export/dataset/named_ips.h"

#include "base/error.h"

/* A name does not depend on the event. */
static uint32_t add(struct sampled_ips *list, struct pebt_query *query,
		    const struct pebt_sample *sample)
{
	list->symbolizer = query_symbolizer(query);
	list->identities = query_identities(query);
	return sampled_ips_add(list, sample, 0);
}

/* Grouping undoes the skid of early PEBS. It takes a whole list, so it gets a list of one. */
static int add_name(struct named_ips *ips, const struct pebt_sample *sample, struct pebt_error *err)
{
	struct pebt_query *query = ips->source->query;
	const struct grouped_ip *ip;
	struct symbolized where;

	if (query_catalog(query)->objects.count >= ips->source->build_ids.count)
		return error_set(err, PEBT_EIO, "%s: it has changed while it was read",
				 query_name(query));
	key_table_clear(&ips->newest.keys);
	if (add(&ips->newest, query, sample) == KEY_NONE ||
	    !sampled_ips_group(&ips->newest, CODE_BY_OBJECT) ||
	    !array_reserve(&ips->names, ips->names.count + 1))
		return error_no_memory(err);
	ip = ips->newest.ips.items;
	where = symbolize(query_symbolizer(query), ip->location);
	ips->names.items[ips->names.count++] = (struct named_ip){
		.place = place_of(ips->source, ip->location.object, &where,
				  symbolize_origin(query_symbolizer(query), &where)),
		.is_exact = ip->is_exact,
		.is_hidden = ip->is_hidden
	};
	return 0;
}

const struct named_ip *named_ips_find(struct named_ips *ips, const struct pebt_sample *sample,
				      struct pebt_error *err)
{
	uint32_t number = add(&ips->all, ips->source->query, sample);
	int ret = number == KEY_NONE           ? error_no_memory(err)
		  : number == ips->names.count ? add_name(ips, sample, err)
					       : 0;

	return ret < 0 ? NULL : &ips->names.items[number];
}

void named_ips_free(struct named_ips *ips)
{
	array_free(&ips->names);
	sampled_ips_free(&ips->all);
	sampled_ips_free(&ips->newest);
}
