/* SPDX-License-Identifier: MIT */
#include "query/select/selection.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/words.h"
#include "model/mappings.h"
#include "symbols/names/function_names.h"

enum {
	MAX_SHORT_NAME = 512
};

static const struct {
	const char *name;
	enum criterion_syntax syntax;
} keys[SELECT_KEY_COUNT] = {
	[SELECT_PID] = { .name = "pid", .syntax = SYNTAX_NUMBERS },
	[SELECT_TID] = { .name = "tid", .syntax = SYNTAX_NUMBERS },
	[SELECT_CPU] = { .name = "cpu", .syntax = SYNTAX_NUMBERS },
	[SELECT_TIME] = { .name = "time", .syntax = SYNTAX_TIMES },
	[SELECT_LATENCY] = { .name = "latency", .syntax = SYNTAX_MINIMUMS },
	[SELECT_PRIVILEGE] = { .name = "privilege", .syntax = SYNTAX_PRIVILEGES },
	[SELECT_COMM] = { .name = "comm", .syntax = SYNTAX_GLOBS },
	[SELECT_EVENT] = { .name = "event", .syntax = SYNTAX_GLOBS },
	[SELECT_RECORDING] = { .name = "recording", .syntax = SYNTAX_GLOBS },
	[SELECT_OBJECT] = { .name = "object", .syntax = SYNTAX_GLOBS },
	[SELECT_SYMBOL] = { .name = "symbol", .syntax = SYNTAX_GLOBS },
	[SELECT_ADDRESS] = { .name = "addr", .syntax = SYNTAX_ADDRESSES },
	[SELECT_REGION] = { .name = "region", .syntax = SYNTAX_GLOBS },
	[SELECT_UNDER] = { .name = "under", .syntax = SYNTAX_GLOBS },
};

int selection_add_named(struct selection *selection, const char *name, const char *value,
			struct pebt_error *err)
{
	uint64_t number;

	for (enum selection_key key = 0; value && key < SELECT_KEY_COUNT; key++)
		if (strcmp(name, keys[key].name) == 0)
			return criterion_add(&selection->criteria[key], keys[key].syntax, value,
					     &selection->arena, err);
	if (!value && strcmp(name, "mispredicted") == 0)
		selection->needs_mispredict = true;
	else if (!value && strcmp(name, "invert") == 0 && !selection->one_in)
		selection->is_inverted = true;
	else if (value && strcmp(name, "one-in") == 0 && !selection->is_inverted &&
		 word_to_number(word_of(value), &number) && number - 1 < UINT32_MAX)
		selection->one_in = number;
	else
		return error_set(err, PEBT_EINVAL, "the selection cannot take '%s' with %s", name,
				 value ? value : "no value");
	return 0;
}

static bool has_any(const struct selection *selection, enum selection_key first,
		    enum selection_key last)
{
	for (enum selection_key key = first; key <= last; key++)
		if (selection->criteria[key].items.count)
			return true;
	return false;
}

bool selection_is_empty(const struct selection *selection)
{
	return !has_any(selection, 0, SELECT_KEY_COUNT - 1) && !selection->needs_mispredict &&
	       selection->one_in <= 1 && !selection->is_inverted;
}

bool selection_keeps_whole_events(const struct selection *selection)
{
	for (enum selection_key key = 0; key < SELECT_KEY_COUNT; key++)
		if (selection->criteria[key].items.count && key != SELECT_EVENT &&
		    key != SELECT_RECORDING)
			return false;
	return !selection->needs_mispredict && !selection->is_inverted;
}

bool selection_names_code(const struct selection *selection)
{
	return has_any(selection, SELECT_OBJECT, SELECT_ADDRESS);
}

bool selection_looks_at_stacks(const struct selection *selection)
{
	return selection_names_code(selection) || selection->needs_mispredict;
}

bool selection_names_addresses(const struct selection *selection)
{
	return has_any(selection, SELECT_SYMBOL, SELECT_ADDRESS);
}

bool selection_names_callers(const struct selection *selection)
{
	return selection->criteria[SELECT_UNDER].items.count;
}

bool selection_needs_objects(const struct selection *selection)
{
	return selection_names_addresses(selection) || selection_names_callers(selection);
}

bool selection_needs_survey(const struct selection *selection)
{
	return selection_needs_objects(selection) ||
	       selection->criteria[SELECT_RECORDING].items.count;
}

unsigned selection_on_object(const struct selection *selection, const char *path)
{
	const char *const names[] = { path, path ? path_file_name(path) : NULL };

	return criterion_on_names(&selection->criteria[SELECT_OBJECT], names, COUNT_OF(names));
}

unsigned selection_on_symbol(const struct selection *selection, const struct symbol *symbol,
			     const char *plain)
{
	return criterion_on_function(&selection->criteria[SELECT_SYMBOL], symbol, plain);
}

unsigned selection_on_region(const struct selection *selection, const struct pebt_region *region)
{
	return criterion_on_function(&selection->criteria[SELECT_REGION],
				     &(struct symbol){ .name = region->name }, region->name);
}

/* "cycles" also stands for "cycles:upp" and "cpu_core/cycles/". */
bool selection_passes_event(const struct selection *selection, const struct pebt_event *event)
{
	struct word inner = word_of(event->name), outer = word_split(&inner, '/');
	char bare[MAX_SHORT_NAME];
	const char *const names[] = { event->name, event->name ? bare : NULL };

	if (inner.text &&
	    (event->core_type || word_is(outer, "cpu") || word_take_prefix(&outer, "cpu_")))
		outer = word_split(&inner, '/');
	outer = word_split(&outer, ',');
	word_copy(word_split(&outer, ':'), bare, sizeof(bare));
	return criterion_on_names(&selection->criteria[SELECT_EVENT], names, COUNT_OF(names)) ==
	       VERDICT_WANTED;
}

bool selection_passes_time(const struct selection *selection,
			   const struct pebt_recording *recording, bool is_known, uint64_t time)
{
	return criterion_passes(&selection->criteria[SELECT_TIME], is_known,
				time - min_u64(time, recording->time_origin));
}

void selection_free(struct selection *selection)
{
	for (enum selection_key key = 0; key < SELECT_KEY_COUNT; key++)
		array_free(&selection->criteria[key].items);
	key_table_free(&selection->recordings);
	arena_free(&selection->arena);
}
