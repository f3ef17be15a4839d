/* SPDX-License-Identifier: MIT */
#include "compare/comparison.h"

#include <stdarg.h>
#include <stdio.h>

static __attribute__((format(printf, 2, 0))) const char *
keep_caveat(struct comparison *comparison, const char *format, va_list arguments)
{
	char text[sizeof(struct pebt_error)];
	const char *copy;

	vsnprintf(text, sizeof(text), format, arguments);
	copy = arena_string(&comparison->arena, text);
	comparison->arena.failed |= !array_append(&comparison->caveats, copy);
	return copy;
}

void add_caveat(struct comparison *comparison, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	keep_caveat(comparison, format, arguments);
	va_end(arguments);
}

void add_doubt(struct comparison *comparison, const char *format, ...)
{
	const char *text;
	va_list arguments;

	va_start(arguments, format);
	text = keep_caveat(comparison, format, arguments);
	va_end(arguments);
	comparison->doubt = comparison->doubt ? comparison->doubt : text;
}

void comparison_free(struct comparison *comparison)
{
	array_each (run, &comparison->runs)
		run_free(run);
	array_free(&comparison->runs);
	builds_free(&comparison->builds);
	array_free(&comparison->renamings);
	array_free(&comparison->threshold_rules);
	array_free(&comparison->events);
	code_index_free(&comparison->index);
	array_free(&comparison->benchmarks);
	array_free(&comparison->region_benchmarks);
	array_each (blame, &comparison->blames) {
		array_free(&blame->benchmarks);
		array_free(&blame->chain);
	}
	array_free(&comparison->blames);
	array_free(&comparison->findings);
	array_free(&comparison->regressions);
	array_free(&comparison->improvements);
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		array_free(&comparison->only_in[side]);
		work_free(&comparison->work[side]);
		locator_free(&comparison->locators[side]);
	}
	array_free(&comparison->caveats);
	arena_free(&comparison->arena);
}
