/* SPDX-License-Identifier: MIT */
/*
 * The calls among counted branches. A PLT entry jumps to its function, except the first time: then
 * it goes through the head of the PLT to the dynamic loader's resolver, which makes that jump.
 */
#include "model/mappings.h"
#include "program/blocks/branch_roles.h"
#include "program/calls/call_graph.h"

struct branch_call {
	uint32_t branch, site, callee;
	bool is_jump;
	bool leaves_plt; /* from an entry to its function */
};

struct binding {
	uint32_t target;          /* of a PLT entry: the function that it leads to, plus 1 */
	bool has_several_targets; /* as in different processes, so that it cannot be looked through
				   */
	bool is_resolver;
	bool is_bound; /* some PLT entry leads to it */
};

struct branch_reading {
	struct call_graph *graph;
	ARRAY(struct branch_call) calls;
	ARRAY(struct binding) bindings; /* by function */
	struct string_table names;
	u32_array named; /* by name: the function that it was bound to, plus 1 */
	struct buffer name;
};

static bool is_in_loader(const struct symbolized *where)
{
	const char *file = path_file_name(where->object ? where->object : "");

	return strncmp(file, "ld-", 3) == 0 || strncmp(file, "ld.so", 5) == 0;
}

/* The head of a PLT has no name. Only a direct jump leads to its start. */
static bool leaves_plt(const struct symbolized *from, const struct symbolized *to,
		       enum branch_type type)
{
	return from->dso != to->dso || (to->symbol && to->address == to->symbol->span.address &&
					(*to->symbol->name || type == BRANCH_INDIRECT_JUMP));
}

static bool take_branch(struct branch_reading *reading, const struct branch_table *branches,
			uint32_t number)
{
	struct functions *functions = reading->graph->functions;
	const struct branch branch = branch_table_branch(branches, number);
	const struct branch_tally tally = branch_table_sums(branches, number);
	const struct symbolized from = symbolize(functions->symbolizer, branch.from),
				to = symbolize(functions->symbolizer, branch.to);
	bool is_plt_entry = symbol_is_plt_entry(from.symbol);
	struct branch_call call = { .branch = number };
	enum branch_role_kind role;
	enum branch_type type;
	struct binding *caller;

	/* Most branches stay within their function, and so need no decoding. */
	if (from.symbol && from.symbol == to.symbol && to.address != to.symbol->span.address &&
	    !branch_type_is_call(tally_type(&tally.tally)))
		return true;
	type = symbolized_branch_type(&from, &tally.tally);
	role = branch_role_of(branch, &tally, type, &from, &to);
	if (is_plt_entry ? type > BRANCH_INDIRECT_JUMP || from.symbol == to.symbol
			 : !role_is_call(role))
		return true;
	call.site = call_graph_site(reading->graph, &from, NULL);
	call.callee = functions_add(functions, &to, NULL);
	call.is_jump = !branch_type_is_call(type);
	call.leaves_plt = is_plt_entry && leaves_plt(&from, &to, type);
	if (call.site == KEY_NONE || call.callee == KEY_NONE ||
	    !array_extend(&reading->bindings, functions->all.count))
		return false;
	caller = &reading->bindings.items[reading->graph->sites.items[call.site].function];
	if (call.leaves_plt) {
		caller->has_several_targets |= caller->target && caller->target != call.callee + 1;
		caller->target = call.callee + 1;
	} else if (call.is_jump && !(from.symbol && *from.symbol->name) && is_in_loader(&to)) {
		reading->bindings.items[call.callee].is_resolver = true;
	}
	return array_append(&reading->calls, call);
}

/* By a function's name without its version or "@plt". NULL when memory runs out. */
static uint32_t *target_named_as(struct branch_reading *reading, uint32_t function)
{
	const struct symbol *symbol = reading->graph->functions->all.items[function].start.symbol;
	const char *name = symbol ? symbol->name : "";
	uint32_t number;

	buffer_clear(&reading->name);
	buffer_put(&reading->name, name, strcspn(name, "@"));
	buffer_put_string(&reading->name, "");
	number = reading->name.failed
			 ? KEY_NONE
			 : string_table_add(&reading->names, (const char *)reading->name.data);
	return number != KEY_NONE && array_extend(&reading->named, number + 1)
		       ? &reading->named.items[number]
		       : NULL;
}

static uint32_t caller_of(const struct branch_reading *reading, const struct branch_call *call)
{
	return reading->graph->sites.items[call->site].function;
}

static bool is_resolvers_jump(const struct branch_reading *reading, const struct branch_call *call)
{
	return call->is_jump && reading->bindings.items[caller_of(reading, call)].is_resolver;
}

/*
 * An entry that was called only once never jumped to its function. That is then the one of its name
 * that the resolver jumped to. An alias or an IFUNC has another name, which only an entry of the
 * same name in another object can show.
 */
static bool bind_by_names(struct branch_reading *reading)
{
	const struct function *functions = reading->graph->functions->all.items;

	array_each (call, &reading->calls) {
		uint32_t caller = caller_of(reading, call), *target;

		if (!is_resolvers_jump(reading, call) && !call->leaves_plt)
			continue;
		target = target_named_as(reading, call->leaves_plt ? caller : call->callee);
		if (!target)
			return false;
		*target = call->callee + 1;
	}
	for (uint32_t function = 0; function < reading->bindings.count; function++) {
		struct binding *binding = &reading->bindings.items[function];

		if (functions[function].is_plt_entry && !binding->target) {
			const uint32_t *target = target_named_as(reading, function);

			if (!target)
				return false;
			binding->target = *target;
		}
		if (binding->has_several_targets)
			binding->target = 0;
		if (binding->target)
			reading->bindings.items[binding->target - 1].is_bound = true;
	}
	return true;
}

static bool count_call(struct call_graph *graph, const struct branch_table *branches,
		       const struct branch_call *seen, uint32_t callee)
{
	const struct tally tally = branch_table_tally(branches, seen->branch);
	struct call *call = call_graph_call(
		graph, branch_table_branch(branches, seen->branch).event_kind, seen->site, callee);

	if (call) {
		tally_add(&call->tally, &tally);
		tally_add(&graph->totals.items[call->event_kind], &tally);
	}
	return call;
}

static bool add_call(const struct branch_reading *reading, const struct branch_table *branches,
		     const struct branch_call *seen)
{
	const struct binding *caller = &reading->bindings.items[caller_of(reading, seen)],
			     *callee = &reading->bindings.items[seen->callee];
	struct call_graph *graph = reading->graph;
	bool only_binds =
		callee->target || caller->target || (seen->is_jump && callee->is_resolver);

	if (seen->leaves_plt ? caller->target
			     : is_resolvers_jump(reading, seen) && callee->is_bound)
		return true;
	return (!callee->target || count_call(graph, branches, seen, callee->target - 1)) &&
	       ((only_binds && !graph->by_instruction) ||
		count_call(graph, branches, seen, seen->callee));
}

bool call_graph_add_branches(struct call_graph *graph, const struct branch_table *branches)
{
	struct branch_reading reading = { .graph = graph };
	bool ok = true;

	for (uint32_t i = 0; ok && i < branch_table_count(branches); i++)
		ok = take_branch(&reading, branches, i);
	ok = ok && bind_by_names(&reading);
	array_each (call, &reading.calls)
		ok = ok && add_call(&reading, branches, call);
	array_free(&reading.calls);
	array_free(&reading.bindings);
	string_table_free(&reading.names);
	array_free(&reading.named);
	buffer_free(&reading.name);
	return ok;
}
