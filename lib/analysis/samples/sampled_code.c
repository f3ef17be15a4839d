/* SPDX-License-Identifier: MIT */
#include "analysis/samples/sampled_code.h"

static bool add_ip(sampled_functions *functions, struct key_table *keys,
		   const struct symbolized *where, uint32_t event_kind, size_t ip)
{
	const uint64_t key[] = { (uintptr_t)where->symbol, event_kind };
	uint32_t number = key_table_add(keys, &key);

	if (number == KEY_NONE ||
	    (number == functions->count &&
	     !array_append(functions, ((struct sampled_function){
					      .event_kind = event_kind,
					      .start = symbolize_in(
						      where->dso, where->symbol->span.address) }))))
		return false;
	return array_append(&functions->items[number].ips,
			    ((struct sort_item){ .key = where->address, .value = ip }));
}

bool sampled_functions_find(struct pebt_query *query, const char *name,
			    sampled_functions *functions)
{
	const struct branch_table *ips = &query_counts(query)->ips;
	struct key_table keys = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < branch_table_count(ips); i++) {
		struct branch ip = branch_table_branch(ips, i);
		struct symbolized where = symbolize(query_symbolizer(query), ip.from);

		if (where.dso && where.symbol &&
		    symbolizer_is_named(query_symbolizer(query), where.symbol, where.symbol->span,
					name))
			ok = add_ip(functions, &keys, &where, ip.event_kind, i);
	}
	array_each (function, functions) {
		ok = ok && sort_items(function->ips.items, function->ips.count);
		array_each (ip, &function->ips) {
			const struct tally tally = branch_table_tally(ips, ip->value);

			tally_add(&function->total, &tally);
			function->heaviest = max_u64(function->heaviest, tally.weight);
		}
	}
	key_table_free(&keys);
	return ok;
}

void sampled_functions_free(sampled_functions *functions)
{
	array_each (function, functions)
		array_free(&function->ips);
	array_free(functions);
}

bool sampled_walk_next(struct sampled_walk *walk)
{
	const struct sampled_function *function = walk->function;
	struct dso *dso = function->start.dso;
	uint64_t sampled = walk->next_ip < function->ips.count
				   ? function->ips.items[walk->next_ip].key
				   : UINT64_MAX;
	uint64_t address = min_u64(max_u64(walk->next_address, function->start.address), sampled);
	struct instruction instruction = dso_instruction(dso, address);

	if (!instruction.length) {
		address = sampled;
		instruction = dso_instruction(dso, address);
	}
	if (!span_holds(function->start.symbol->span, address))
		return false;
	walk->where = symbolize_in(dso, address);
	walk->text = instruction_format(&instruction);
	walk->tally = address == sampled
			      ? branch_table_tally(&query_counts(walk->query)->ips,
						   function->ips.items[walk->next_ip++].value)
			      : (struct tally){ 0 };
	walk->next_address = instruction.length ? instruction_end(&instruction) : UINT64_MAX;
	return true;
}
