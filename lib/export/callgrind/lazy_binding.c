/* SPDX-License-Identifier: MIT */
#include "export/callgrind/lazy_binding.h"

#include "base/buffer.h"
#include "base/words.h"
#include "model/mappings.h"

/* Numbers of calls are plus 1, so that 0 is none. */
struct binding {
	bool is_resolver;
	bool enters_resolver;   /* as the head of a PLT does */
	uint32_t resolver_call; /* the resolver's jump to this function */
	uint32_t bound_call;    /* for a stub: its jump to the function, once that was bound */
	uint64_t unbound;       /* for a stub: how often it went to the head of its PLT */
};

struct binder {
	struct callgrind_profile *profile;
	ARRAY(struct binding) functions;
	struct string_table names; /* of the functions that a resolver jumped to */
	u32_array named_calls;     /* parallel to those */
	struct buffer name;
};

static const char *symbol_of(const struct binder *binder, uint32_t function)
{
	const struct symbol *symbol = symbolize_group(query_symbolizer(binder->profile->query),
						      binder->profile->functions.items[function])
					      .symbol;

	return symbol ? symbol->name : "";
}

static bool is_stub(const struct binder *binder, uint32_t function)
{
	struct word name = word_of(symbol_of(binder, function));

	return word_take_suffix(&name, "@plt");
}

static bool is_in_loader(const struct binder *binder, uint32_t function)
{
	const char *file =
		path_file_name(symbolizer_path(query_symbolizer(binder->profile->query),
					       binder->profile->functions.items[function]));

	return strncmp(file, "ld-", 3) == 0 || strncmp(file, "ld.so", 5) == 0;
}

/* Numbers a function's name, without its version or "@plt". KEY_NONE when memory runs out. */
static uint32_t name_of(struct binder *binder, uint32_t function)
{
	const char *symbol = symbol_of(binder, function);
	uint32_t number;

	buffer_clear(&binder->name);
	buffer_put(&binder->name, symbol, strcspn(symbol, "@"));
	buffer_put_string(&binder->name, "");
	number = binder->name.failed
			 ? KEY_NONE
			 : string_table_add(&binder->names, (const char *)binder->name.data);
	return number != KEY_NONE && array_extend(&binder->named_calls, number + 1) ? number
										    : KEY_NONE;
}

static bool find_resolver_calls(struct binder *binder)
{
	const struct callgrind_profile *profile = binder->profile;

	for (uint32_t i = 0; i < profile->calls.count; i++) {
		const struct cost_call *call = &profile->calls.items[i];
		uint32_t caller = caller_of(profile, call), name;

		if (!call->is_indirect_jump || !is_in_loader(binder, caller) ||
		    is_stub(binder, caller))
			continue;
		name = name_of(binder, call->callee);
		if (name == KEY_NONE)
			return false;
		binder->functions.items[caller].is_resolver = true;
		binder->functions.items[call->callee].resolver_call = i + 1;
		binder->named_calls.items[name] = i + 1;
	}
	return true;
}

static void follow_stubs(struct binder *binder)
{
	const struct callgrind_profile *profile = binder->profile;
	struct binding *functions = binder->functions.items;

	array_each (call, &profile->calls)
		functions[caller_of(profile, call)].enters_resolver |=
			call->is_indirect_jump && functions[call->callee].is_resolver;
	for (uint32_t i = 0; i < profile->calls.count; i++) {
		const struct cost_call *call = &profile->calls.items[i];
		struct binding *caller = &functions[caller_of(profile, call)];

		if (functions[call->callee].enters_resolver)
			cost_add(&caller->unbound, call->entries);
		else
			caller->bound_call = i + 1;
	}
	/* A stub in .plt.sec jumps to the middle of .plt. */
	array_each (jump, &profile->jumps)
		if (functions[profile->sites.items[jump->target].function].enters_resolver)
			cost_add(&functions[profile->sites.items[jump->site].function].unbound,
				 jump->taken);
}

/* Later calls show a stub's function best, since an IFUNC or an alias has another name. */
static bool credit_stub(struct binder *binder, uint32_t stub)
{
	struct callgrind_profile *profile = binder->profile;
	const struct binding *binding = &binder->functions.items[stub];
	uint32_t name = name_of(binder, stub), lazy, direct;
	uint64_t moved;

	if (name == KEY_NONE)
		return false;
	lazy = binding->bound_call
		       ? binder->functions
				 .items[profile->calls.items[binding->bound_call - 1].callee]
				 .resolver_call
		       : binder->named_calls.items[name];
	moved = lazy ? min_u64(binding->unbound, profile->calls.items[lazy - 1].entries) : 0;
	if (!moved)
		return true;
	direct = binding->bound_call
			 ? binding->bound_call - 1
			 : callgrind_call(profile,
					  callgrind_site(profile, profile->functions.items[stub]),
					  profile->calls.items[lazy - 1].callee);
	if (direct == KEY_NONE)
		return false;
	profile->calls.items[lazy - 1].entries -= moved;
	cost_add(&profile->calls.items[direct].entries, moved);
	return true;
}

bool credit_lazy_calls_to_stubs(struct callgrind_profile *profile)
{
	struct binder binder = { .profile = profile };
	bool ok = array_reset(&binder.functions, profile->functions.count) &&
		  find_resolver_calls(&binder);

	if (ok)
		follow_stubs(&binder);
	for (uint32_t i = 0; ok && i < binder.functions.count; i++)
		ok = !binder.functions.items[i].unbound || !is_stub(&binder, i) ||
		     credit_stub(&binder, i);
	array_free(&binder.functions);
	string_table_free(&binder.names);
	array_free(&binder.named_calls);
	buffer_free(&binder.name);
	return ok;
}
