/* SPDX-License-Identifier: MIT */
/* One run's counted code, visited function by function under the names that all runs share. */
#include "compare/steps.h"

struct run_code run_code_of(struct comparison *comparison, struct run *run)
{
	return (struct run_code){ .comparison = comparison,
				  .run = run,
				  .index = &comparison->index,
				  .counts = query_counts(run->query),
				  .symbolizer = query_symbolizer(run->query) };
}

static bool find_subject(struct run_code *code)
{
	struct known_function *function = code->function;
	uint32_t number =
		code_index_subject(code->index, code->event, function->object, function->name);

	if (number == KEY_NONE ||
	    !builds_add(&code->comparison->builds, code->index, number, function, code->run->side))
		return false;
	code->index->subjects.items[number].is_in_program = function->is_in_program;
	code->index->subjects.items[number].is_seen[code->run->side] = true;
	function->last_subject = number + 1;
	return true;
}

bool run_code_visit(struct run_code *code, uint32_t event_kind, struct symbolized where)
{
	const struct known_function *function;

	code->where = where;
	code->event = code->run->event_numbers.items[event_kind];
	if (code->failed || code->event == KEY_NONE ||
	    !symbolizer_shows(code->symbolizer, &where, 1))
		return false;
	function = code->function =
		locator_function(&code->comparison->locators[code->run->side], &where);
	if (!function || !function->last_subject ||
	    code->index->subjects.items[function->last_subject - 1].event != code->event)
		code->failed = !function || !find_subject(code);
	code->subject = function ? function->last_subject - 1 : KEY_NONE;
	return !code->failed;
}

uint32_t run_code_add_to_part(struct run_code *code, enum metric metric,
			      struct part_position position, double a, double b)
{
	/* After a failure, the index may have a key with no part. */
	uint32_t number = code->failed
				  ? KEY_NONE
				  : code_index_part(code->index, code->subject, metric, &position);

	if (number == KEY_NONE) {
		code->failed = true;
		return 0;
	}
	code->index->parts.items[number].a[code->run->side] += a;
	code->index->parts.items[number].b[code->run->side] += b;
	return number + 1;
}

/* The programs of all the runs would take much memory, and few comparisons need one twice. */
bool run_code_close(struct run_code *code)
{
	query_free_attachment(code->run->query);
	return !code->failed && !symbolizer_failed(code->symbolizer);
}
