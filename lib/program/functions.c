/* SPDX-License-Identifier: MIT */
#include "program/functions.h"

#include "base/words.h"
#include "symbols/names/function_names.h"

bool symbol_is_plt_entry(const struct symbol *symbol)
{
	struct word name = word_of(symbol ? symbol->name : "");

	return word_take_suffix(&name, "@plt");
}

struct symbolized outside_target(const struct symbolized *from, const struct instruction *branch)
{
	if (!branch->is_direct || dso_is_patched(from->dso) ||
	    (from->symbol && span_holds(from->symbol->span, branch->target)))
		return (struct symbolized){ 0 };
	return symbolize_in(from->dso, branch->target);
}

uint32_t functions_add(struct functions *functions, const struct symbolized *where,
		       const char *inlined)
{
	uint64_t start = symbolized_function_start(functions->symbolizer, where);
	uint32_t name = inlined ? string_table_add(&functions->inlined, inlined) : 0;
	const uint64_t key[] = { (uintptr_t)where->object, inlined ? name : start,
				 inlined != NULL };
	uint32_t number = name == KEY_NONE ? KEY_NONE : key_table_add(&functions->keys, &key);
	struct function function = { .start = *where, .inlined = inlined };

	if (number != functions->all.count)
		return number < functions->all.count ? number : KEY_NONE;
	if (!where->symbol)
		function.start =
			(struct symbolized){ .object = where->object, .kind = where->kind };
	else if (where->dso)
		function.start = symbolize_in(where->dso, start);
	function.is_plt_entry = symbol_is_plt_entry(where->symbol);
	return array_append(&functions->all, function) ? number : KEY_NONE;
}

bool function_is_named(const struct functions *functions, uint32_t number, const char *wanted)
{
	const struct function *function = &functions->all.items[number];

	if (!wanted)
		return true;
	if (function->inlined)
		return *function->inlined &&
		       function_matches(
			       wanted, function->inlined,
			       symbolizer_demangle(functions->symbolizer, function->inlined));
	return function->start.symbol &&
	       symbolized_is_in(functions->symbolizer, &function->start, wanted);
}

void functions_free(struct functions *functions)
{
	array_free(&functions->all);
	key_table_free(&functions->keys);
	string_table_free(&functions->inlined);
}
