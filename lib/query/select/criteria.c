/* SPDX-License-Identifier: MIT */
#include "query/select/criteria.h"

#include <pebt/sample.h>

#include "base/error.h"
#include "base/words.h"
#include "symbols/names/function_names.h"

static bool parse_privilege(struct word text, uint64_t *privilege)
{
	static const char *const names[] = { [PEBT_PRIVILEGE_UNKNOWN] = "unknown",
					     "kernel",
					     "user",
					     "hypervisor",
					     "guest-kernel",
					     "guest-user" };

	for (*privilege = 0; *privilege < COUNT_OF(names); ++*privilege)
		if (word_is(text, names[*privilege]))
			return true;
	return false;
}

static bool parse_value(enum criterion_syntax syntax, struct word text, uint64_t *value)
{
	return (syntax == SYNTAX_TIMES       ? word_to_duration
		: syntax == SYNTAX_ADDRESSES ? word_to_hex
					     : word_to_number)(word_trim(text), value);
}

/* In "100-200ms" the unit applies to the start too. */
static bool parse_start_time(struct word start, struct word end, uint64_t *time)
{
	struct word unit = word_after(end, word_span(end, "0123456789. "));
	char text[64];

	if (word_span(start, "0123456789.") < start.size || start.size + unit.size >= sizeof(text))
		return word_to_duration(start, time);
	word_copy(start, text, sizeof(text));
	word_copy(unit, text + start.size, sizeof(text) - start.size);
	return word_to_duration(word_of(text), time);
}

static bool parse_range(enum criterion_syntax syntax, struct word text, struct criterion_item *item)
{
	struct word end = text, start = word_trim(word_split(&end, '-'));
	bool leaves_end_out = syntax == SYNTAX_TIMES || syntax == SYNTAX_ADDRESSES;

	item->last = UINT64_MAX;
	if (start.size && !(syntax == SYNTAX_TIMES ? parse_start_time(start, end, &item->first)
						   : parse_value(syntax, start, &item->first)))
		return false;
	if (!end.text && syntax != SYNTAX_MINIMUMS)
		item->last = item->first;
	if (!word_trim(end).size)
		return start.size && (end.text || syntax != SYNTAX_TIMES);
	if (!parse_value(syntax, end, &item->last) || (leaves_end_out && !item->last--))
		return false;
	return item->first <= item->last;
}

/* Splits at the next comma outside brackets, since the name of a C++ function has commas too. */
static struct word next_item(struct word *list)
{
	struct word item = { .text = list->text };

	for (int depth = 0; item.size < list->size && (depth > 0 || item.text[item.size] != ',');
	     item.size++) {
		struct word so_far = { .text = item.text, .size = item.size + 1 };

		if (word_take_suffix(&so_far, "operator"))
			item.size += word_span(word_after(*list, item.size + 1), "<>=-");
		else if (strchr("(<", item.text[item.size]))
			depth++;
		else if (depth && strchr(")>", item.text[item.size]))
			depth--;
	}
	*list = item.size < list->size ? word_after(*list, item.size + 1) : (struct word){ 0 };
	return word_trim(item);
}

int criterion_add(struct criterion *criterion, enum criterion_syntax syntax, const char *list,
		  struct arena *arena, struct pebt_error *err)
{
	static const char *const expected[] = {
		[SYNTAX_NUMBERS] = "a number, or a range such as 2-5",
		[SYNTAX_MINIMUMS] = "a least number, or a range such as 100-200",
		[SYNTAX_TIMES] = "a range of times, such as 1.5-2, 100ms- or -3",
		[SYNTAX_ADDRESSES] = "an address, or a range such as 0x1000-0x1200",
		[SYNTAX_PRIVILEGES] =
			"user, kernel, hypervisor, guest-user, guest-kernel or unknown",
		[SYNTAX_GLOBS] = "a name",
	};

	for (struct word rest = word_of(list); rest.text;) {
		struct word text = next_item(&rest);
		struct criterion_item item = { .is_negated = word_take_prefix(&text, "!") };
		bool ok = syntax == SYNTAX_GLOBS        ? text.size > 0
			  : syntax == SYNTAX_PRIVILEGES ? parse_privilege(text, &item.first)
							: parse_range(syntax, text, &item);

		if (!ok)
			return error_set(err, PEBT_EINVAL, "'%.*s' is not %s", WORD(text),
					 expected[syntax]);
		if (syntax == SYNTAX_PRIVILEGES)
			item.last = item.first;
		item.glob = arena_copy(arena, text.text, text.size);
		criterion->has_wanted |= !item.is_negated;
		if (!item.glob || !array_append(&criterion->items, item))
			return error_no_memory(err);
	}
	return 0;
}

static unsigned verdict_of(const struct criterion_item *item)
{
	return item->is_negated ? VERDICT_UNWANTED : VERDICT_WANTED;
}

unsigned criterion_on_range(const struct criterion *criterion, uint64_t first, uint64_t last)
{
	unsigned verdict = criterion_on_nothing(criterion);

	for (size_t i = 0; i < criterion->items.count; i++)
		if (first <= criterion->items.items[i].last &&
		    last >= criterion->items.items[i].first)
			verdict |= verdict_of(&criterion->items.items[i]);
	return verdict;
}

bool pattern_means(const char *pattern, const struct symbol *symbol, const char *name)
{
	uint64_t address;

	if (strncmp(pattern, "0x", 2) == 0 && word_to_hex(word_of(pattern), &address))
		return span_holds(symbol->span, address);
	return name && function_matches(pattern, symbol->name, name);
}

unsigned criterion_on_function(const struct criterion *criterion, const struct symbol *symbol,
			       const char *name)
{
	unsigned verdict = criterion_on_nothing(criterion);

	array_each (item, &criterion->items)
		if (symbol && pattern_means(item->glob, symbol, name))
			verdict |= verdict_of(item);
	return verdict;
}

unsigned criterion_on_names(const struct criterion *criterion, const char *const *names,
			    size_t count)
{
	unsigned verdict = criterion_on_nothing(criterion);

	for (size_t i = 0; i < criterion->items.count; i++) {
		const char *glob = criterion->items.items[i].glob;

		for (size_t name = 0; name < count; name++)
			if (names[name] && name_matches(glob, names[name]))
				verdict |= verdict_of(&criterion->items.items[i]);
	}
	return verdict;
}
