/* SPDX-License-Identifier: MIT */
/*
 * Intel's events for taken branches, calls and returns, on Sapphire Rapids, Alder Lake and later.
 * Their codes differ between core types, and many installed copies of libpfm4 lack these CPUs.
 */
#include "capture/request/model_events.h"

#include <ctype.h>

#include "base/compiler.h"

enum code_set {
	NO_CODES,
	GOLDEN_COVE,  /* P-cores up to Arrow Lake */
	GRACEMONT,    /* E-cores up to Arrow Lake */
	PANTHER_LAKE, /* both core types */
	CODE_SET_COUNT
};

/* From Intel's event lists, as Linux has them in tools/perf/pmu-events. */
static const struct {
	const char *name;
	uint16_t codes[CODE_SET_COUNT];
} events[] = {
	{ .name = "br_inst_retired.near_call",
	  .codes = { [GOLDEN_COVE] = 0x02c4, [GRACEMONT] = 0xf9c4, [PANTHER_LAKE] = 0x30c4 } },
	{ .name = "br_inst_retired.near_return",
	  .codes = { [GOLDEN_COVE] = 0x08c4, [GRACEMONT] = 0xf7c4, [PANTHER_LAKE] = 0x08c4 } },
	{ .name = "br_inst_retired.near_taken",
	  .codes = { [GOLDEN_COVE] = 0x20c4, [GRACEMONT] = 0xc0c4, [PANTHER_LAKE] = 0xfbc4 } },
};

static enum code_set code_set_of(const struct pmu *core)
{
	static const struct {
		const char *model;
		enum code_set first_core, other_cores;
	} models[] = {
		{ .model = "sapphire_rapids", .first_core = GOLDEN_COVE },
		{ .model = "granite_rapids", .first_core = GOLDEN_COVE },
		{ .model = "gracemont", .first_core = GRACEMONT },
		{ .model = "crestmont", .first_core = GRACEMONT },
		{ .model = "darkmont", .first_core = PANTHER_LAKE },
		{ .model = "alderlake_hybrid",
		  .first_core = GOLDEN_COVE,
		  .other_cores = GRACEMONT },
		{ .model = "meteorlake_hybrid",
		  .first_core = GOLDEN_COVE,
		  .other_cores = GRACEMONT },
		{ .model = "lunarlake_hybrid",
		  .first_core = GOLDEN_COVE,
		  .other_cores = GRACEMONT },
		{ .model = "arrowlake_hybrid",
		  .first_core = GOLDEN_COVE,
		  .other_cores = GRACEMONT },
		{ .model = "arrowlake_h_hybrid",
		  .first_core = GOLDEN_COVE,
		  .other_cores = GRACEMONT },
		{ .model = "pantherlake_hybrid",
		  .first_core = PANTHER_LAKE,
		  .other_cores = PANTHER_LAKE },
	};

	for (size_t i = 0; core && core->model && i < COUNT_OF(models); i++)
		if (strcmp(models[i].model, core->model) == 0)
			return strcmp(core->name, "cpu") == 0 || strcmp(core->name, "cpu_core") == 0
				       ? models[i].first_core
				       : models[i].other_cores;
	return NO_CODES;
}

static bool is_spelling_of(const char *given, const char *name)
{
	while (*name && (*given == ':' ? '.' : tolower((unsigned char)*given)) == *name)
		given++, name++;
	return !*given && !*name;
}

uint64_t branch_event_code(const struct pmu *core, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(events); i++)
		if (is_spelling_of(name, events[i].name))
			return events[i].codes[code_set_of(core)];
	return 0;
}

bool branch_events_list(const struct pmu *core, name_list *names)
{
	for (size_t i = 0; code_set_of(core) != NO_CODES && i < COUNT_OF(events); i++)
		if (!array_append(names, events[i].name))
			return false;
	return true;
}
