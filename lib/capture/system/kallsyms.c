/* SPDX-License-Identifier: MIT */
/* The text of /proc/kallsyms. */
#include "capture/system/kernel_maps.h"

#include "capture/system/system_files.h"

struct kernel_symbol {
	uint64_t address;
	char type;
	const char *name, *module;
};

/* Lines read like "ffffffff81000000 T _text", or "ffffffffc0401000 t helper\t[ext4]". */
static bool next_symbol(char **text, struct kernel_symbol *symbol)
{
	for (char *line; (line = next_line(text));) {
		symbol->address = strtoull(line, &line, 16);
		if (strnlen(line, sizeof(" T ")) < sizeof(" T "))
			continue;
		symbol->type = line[1];
		line += strlen(" T ");
		symbol->name = strsep(&line, "\t");
		strsep(&line, "[");
		symbol->module = strsep(&line, "]");
		return true;
	}
	return false;
}

struct span kallsyms_find_text(char *text, const char *first_symbol)
{
	struct kernel_symbol symbol;
	struct span span = { 0 };

	while (!span.size && next_symbol(&text, &symbol)) {
		if (strcmp(symbol.name, first_symbol) == 0)
			span.address = symbol.address;
		else if (strcmp(symbol.name, "_etext") == 0 && span.address)
			span.size = symbol.address - span.address;
	}
	return span;
}

static bool is_wanted(const struct kernel_symbol *symbol, const char *module, struct span span)
{
	return strchr("tTwW", symbol->type) && span_holds(span, symbol->address) &&
	       (module && symbol->module ? strcmp(module, symbol->module) == 0
					 : module == symbol->module);
}

bool kallsyms_read(char *text, const char *module, struct span span, struct contents *contents)
{
	struct kernel_symbol symbol;
	uint64_t end = span.size;

	/* Of several names for one address the largest is kept, so global ones get size 2. */
	while (next_symbol(&text, &symbol)) {
		struct symbol function = { .span = { .address = symbol.address - span.address,
						     .size = symbol.type == 'T' ? 2 : 1 } };

		if (is_wanted(&symbol, module, span) &&
		    (!(function.name = arena_string(&contents->arena, symbol.name)) ||
		     !array_append(&contents->symbols, function)))
			return false;
	}
	if (!contents_sort(contents))
		return false;
	/* The list has no sizes, so each function reaches to the next. */
	for (size_t i = contents->symbols.count; i-- > 0;) {
		struct span *function = &contents->symbols.items[i].span;

		function->size = end - function->address;
		if (!i || contents->symbols.items[i - 1].span.address != function->address)
			end = function->address;
	}
	return contents_sort(contents);
}
