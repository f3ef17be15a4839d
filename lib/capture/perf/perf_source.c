/* SPDX-License-Identifier: MIT */
/* Samples through perf_event_open: one counter for each event and CPU, inherited by children. */
#include <elf.h>

#include "base/error.h"
#include "capture/perf/perf_feed.h"
#include "model/cpu_models.h"
#include "symbols/isa/isa.h"

int perf_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		     struct source **source, struct pebt_error *err)
{
	struct perf_feed *feed = malloc(sizeof(*feed));
	int ret;

	if (!feed)
		return error_no_memory(err);
	ingest->description.recording.source = "perf";
	ingest->depth = sampling->depth;
	ret = perf_feed_init(feed, sampling, child, ingest, err);
	if (ret == 0)
		ret = sampling_fill_defaults(&feed->sampling, err);
	if (ret == 0)
		ret = perf_plan_events(&feed->plan, err);
	if (ret == 0)
		ret = perf_feed_open(feed, err);
	if (ret < 0) {
		perf_feed_close(&feed->source);
		return ret;
	}
	/*
	 * A hypervisor may hide PEBS and LBR, so facts are inferred only if a precise event opened.
	 */
	for (size_t i = 0; i < feed->plan.events.count; i++)
		if (feed->plan.events.items[i].attr.precise_ip)
			cpu_infer_facts(&ingest->description.cpu);
	if (feed->sampling.stack_size && !isa_decodes(EM_X86_64))
		note(ingest->notes, "this build has no Zydis, so it cannot unwind code that has no "
				    "unwind table; such chains are marked");
	*source = &feed->source;
	return 0;
}
