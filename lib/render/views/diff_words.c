/* SPDX-License-Identifier: MIT */
#include "render/views/diff_words.h"

#include <math.h>

const char *code_change_name(enum code_change change)
{
	static const char *const names[] = {
		[CODE_SAME] = "same", [CODE_MOVED] = "moved", [CODE_CHANGED] = "changed"
	};

	return names[change];
}

const char *part_kind_name(enum metric metric)
{
	return metric == METRIC_CYCLES                                               ? "range"
	       : metric == METRIC_TAKEN_BRANCHES || metric == METRIC_MISPREDICT_RATE ? "branch"
										     : "block";
}

const char *metric_words(enum metric metric)
{
	static const char *const words[METRIC_COUNT] = {
		[METRIC_EVENTS] = "events",
		[METRIC_SHARE] = "share",
		[METRIC_INSTRUCTIONS] = "instructions",
		[METRIC_TAKEN_BRANCHES] = "taken branches",
		[METRIC_MODELLED_CYCLES] = "modelled cycles",
		[METRIC_MODELLED_L1_MISSES] = "modelled L1 misses",
		[METRIC_MODELLED_LLC_MISSES] = "modelled last-level misses",
		[METRIC_MODELLED_MISPREDICTS] = "modelled mispredicts",
		[METRIC_SYSTEM_CALLS] = "system calls",
		[METRIC_SYSTEM_CALL_BYTES] = "bytes in system calls",
		[METRIC_MISPREDICT_RATE] = "mispredict rate",
		[METRIC_CYCLES] = "cycles for a range",
		[METRIC_LATENCY] = "memory latency",
	};

	return words[metric];
}

const char *benchmark_verdict_name(const struct benchmark *benchmark)
{
	static const char *const names[] = { [VERDICT_UNCLEAR] = "passed",
					     [VERDICT_REGRESSED] = "regressed",
					     [VERDICT_IMPROVED] = "improved" };

	return !benchmark->is_in[NEW]    ? "vanished"
	       : !benchmark->is_in[BASE] ? "new"
					 : names[benchmark->verdict];
}

void put_whole(struct buffer *out, double value)
{
	put_grouped(out, value < (double)INT64_MAX ? (uint64_t)(value + 0.5) : INT64_MAX);
}

void put_change(struct buffer *out, double change)
{
	put_format(out, isfinite(change) ? "%+.1f%%" : "from 0", 100 * fmax(change, -1));
}
