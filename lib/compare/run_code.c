/* SPDX-License-Identifier: MIT */
#include "compare/run_code.h"

#include "base/error.h"
#include "query/counts/branch_counting.h"

int run_code_read(struct run_code *code, struct inputs *inputs, struct identities *identities,
		  const renaming_list *renamings, struct pebt_error *err)
{
	int ret;

	identities->catalog = &inputs->catalog;
	code->counts = (struct branch_counts){ .options = { .with_ranges = true, .with_ips = true },
					       .identities = identities };
	code->symbolizer = (struct symbolizer){ .catalog = &inputs->catalog,
						.search = code->run->search,
						.notes = inputs->notes,
						.selection = code->run->shown };
	code->blocks =
		(struct block_counts){ .counts = &code->counts, .symbolizer = &code->symbolizer };
	code->locator = (struct locator){ .symbolizer = &code->symbolizer, .renamings = renamings };
	ret = branch_counting_run(&code->counts, inputs, err);
	return ret < 0 || block_counts_make(&code->blocks) ? ret : error_no_memory(err);
}

static bool find_subject(struct run_code *code)
{
	struct known_function *function = code->function;
	uint32_t number =
		code_index_subject(code->index, code->event, function->object, function->name);

	if (number == KEY_NONE || (code->builds && !builds_add(code->builds, code->index, number,
							       function, code->run->side)))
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
	if (code->failed || !symbolizer_shows(&code->symbolizer, &where, 1))
		return false;
	function = code->function = locator_function(&code->locator, &where);
	if (!function || !function->last_subject ||
	    code->index->subjects.items[function->last_subject - 1].event != code->event)
		code->failed = !function || !find_subject(code);
	code->subject = function ? function->last_subject - 1 : KEY_NONE;
	return !code->failed;
}

uint32_t run_code_add_to_part(struct run_code *code, enum metric metric,
			      struct part_position position, double a, double b)
{
	uint32_t number = code_index_part(code->index, code->subject, metric, &position);

	if (number == KEY_NONE) {
		code->failed = true;
		return 0;
	}
	code->index->parts.items[number].a[code->run->side] += a;
	code->index->parts.items[number].b[code->run->side] += b;
	return number + 1;
}

void run_code_free(struct run_code *code)
{
	locator_free(&code->locator);
	block_counts_free(&code->blocks);
	symbolizer_free(&code->symbolizer);
	branch_counts_free(&code->counts);
}
