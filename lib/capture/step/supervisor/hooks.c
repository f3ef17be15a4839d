/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/hooks.h"

#include "base/compiler.h"

struct known_function {
	const char *symbol; /* a prefix, if it ends with a star */
	enum hook hook;
	bool is_optional;
};

enum {
	MOST_FUNCTIONS = 8
};

#define STATE "_ZN9benchmark5State"

static const struct known_function families[][MOST_FUNCTIONS] = {
	{
		{ .symbol = STATE "16StartKeepRunningEv", .hook = HOOK_GOOGLE_START },
		{ .symbol = STATE "17FinishKeepRunningEv", .hook = HOOK_GOOGLE_FINISH },
		{ .symbol = STATE "11PauseTimingEv",
		  .hook = HOOK_GOOGLE_PAUSE,
		  .is_optional = true },
		{ .symbol = STATE "12ResumeTimingEv",
		  .hook = HOOK_GOOGLE_RESUME,
		  .is_optional = true },
		{ .symbol = STATE "13SkipWithErrorE*",
		  .hook = HOOK_GOOGLE_SKIP,
		  .is_optional = true },
		{ .symbol = STATE "15SkipWithMessageE*",
		  .hook = HOOK_GOOGLE_SKIP,
		  .is_optional = true },
		{ .symbol = "_ZN9benchmark8internal17ParseBenchMinTimeE*",
		  .hook = HOOK_GOOGLE_MIN_TIME,
		  .is_optional = true },
		/* Its tag shows that strings are laid out as in libstdc++. */
		{ .symbol = "_ZNK9benchmark17BenchmarkReporter3Run14benchmark_nameB5cxx11Ev",
		  .hook = HOOK_GOOGLE_REPORT },
	},
	{
		{ .symbol = "testing.(*B).Run", .hook = HOOK_GO_RUN },
		{ .symbol = "testing.(*B).runN", .hook = HOOK_GO_ITERATE, .is_optional = true },
		{ .symbol = "testing.(*B).ResetTimer", .hook = HOOK_GO_RESET },
		{ .symbol = "testing.(*B).StartTimer", .hook = HOOK_GO_START },
		{ .symbol = "testing.(*B).StopTimer", .hook = HOOK_GO_STOP },
		{ .symbol = "testing.BenchmarkResult.String", .hook = HOOK_GO_REPORT },
		/* It came with Go 1.17, which was the first to pass arguments in registers. */
		{ .symbol = "runtime.spillArgs*" },
	},
	/* Go's monitor and its scavenger run as often as the clock says. */
	{
		{ .symbol = "runtime.sysmon", .hook = HOOK_GO_MONITOR },
		{ .symbol = "runtime.usleep.abi0", .hook = HOOK_GO_SLEEP },
		{ .symbol = "runtime.retake", .hook = HOOK_GO_RETAKE },
		{ .symbol = "runtime.gcPaceScavenger",
		  .hook = HOOK_GO_PACE_SCAVENGER,
		  .is_optional = true },
	},
};

static bool is_named(const struct symbol *symbol, const char *name)
{
	size_t length = strlen(name) - 1;

	return name[length] == '*'
		       ? strncmp(symbol->name, name, length) == 0 && !strstr(symbol->name, ".cold")
		       : strcmp(symbol->name, name) == 0;
}

static const struct symbol *find_symbol(const struct contents *contents, const char *name)
{
	array_each (symbol, &contents->symbols)
		if (*symbol->name == *name && is_named(symbol, name))
			return symbol;
	return NULL;
}

void hooks_find(const struct contents *contents,
		void (*take)(void *context, uint64_t address, enum hook hook), void *context)
{
	for (size_t family = 0; family < COUNT_OF(families); family++) {
		const struct known_function *known = families[family];
		const struct symbol *found[MOST_FUNCTIONS] = { 0 };
		bool is_whole = true;

		for (size_t i = 0; is_whole && i < MOST_FUNCTIONS && known[i].symbol; i++) {
			found[i] = find_symbol(contents, known[i].symbol);
			is_whole = found[i] || known[i].is_optional;
		}
		for (size_t i = 0; is_whole && i < MOST_FUNCTIONS; i++)
			if (found[i])
				take(context, found[i]->span.address, known[i].hook);
	}
}
