/* SPDX-License-Identifier: MIT */
/* Makes samples of PEBS records. Each counter is an event of its own. */
#include "base/error.h"
#include "decode/branch_records.h"
#include "import/importers.h"
#include "model/events.h"

/* The bits of a status register that stand for counters. */
#define COUNTER_BITS UINT64_C(0x0000ffffffffffff)
#define GENERAL_COUNTER_BITS UINT64_C(0x00000000ffffffff)

const char *pebs_format_name(unsigned format)
{
	static const char *const names[] = { "0", "1", "2",     "3",     "4",
					     "5", "6", "p4-32", "p4-64", "4, 5 or 6" };

	return names[format];
}

static bool is_unused(struct cursor bytes)
{
	while (cursor_left(&bytes))
		if (cursor_u8(&bytes, "byte"))
			return false;
	return true;
}

/* How much of the start of a buffer makes sense in a format. */
static size_t bytes_explained(struct cursor bytes, unsigned format, struct sample_draft *scratch)
{
	struct pebs_details details;

	for (;;) {
		size_t start = bytes.position;

		if (start && is_unused(bytes))
			return bytes.size;
		sample_draft_start(scratch);
		pebs_decode(&bytes, format, LBR_UNKNOWN, scratch, &details);
		if (!cursor_ok(&bytes))
			return start;
	}
}

unsigned pebs_better_format(struct cursor start, unsigned format, struct sample_draft *scratch)
{
	static const unsigned candidates[] = { PEBS_ADAPTIVE, 3, 2, 1, 0, PEBS_PENTIUM4_32 };
	size_t most = bytes_explained(start, format, scratch);

	for (size_t i = 0; i < COUNT_OF(candidates); i++) {
		size_t explained = bytes_explained(start, candidates[i], scratch);

		if (explained > most) {
			most = explained;
			format = candidates[i];
		}
	}
	return format;
}

static void name_event(struct pebt_event *event, unsigned counter, struct arena *arena)
{
	/* The fixed counters count instructions, cycles and reference cycles. */
	static const uint32_t generic[] = { EVENT_INSTRUCTIONS, EVENT_CYCLES,
					    EVENT_REFERENCE_CYCLES };
	unsigned fixed = counter - PEBS_FIRST_FIXED_COUNTER;

	event->type = fixed < COUNT_OF(generic) ? EVENT_TYPE_HARDWARE : PEBT_EVENT_TYPE_UNKNOWN;
	event->config = fixed < COUNT_OF(generic) ? generic[fixed] : counter + 1;
	if (fixed < COUNT_OF(generic))
		event->name = generic_event_name(event->type, event->config);
	else if (counter >= NO_COUNTER)
		event->name = counter == NO_COUNTER ? "unknown-counter" : "several-counters";
	else
		event->name = arena_printf(
			arena, counter < PEBS_FIRST_FIXED_COUNTER ? "counter%u" : "fixed%u",
			counter % PEBS_FIRST_FIXED_COUNTER);
}

/* Gives NULL when memory runs out. */
static struct pebt_event *event_of(struct pebs_importer *importer, unsigned counter,
				   uint32_t *number)
{
	struct description *description = &importer->ingest->description;

	if (!importer->events[counter]) {
		struct pebt_event *event = description_add_event(description);

		if (!event)
			return NULL;
		name_event(event, counter, &description->arena);
		event->period = importer->options->period;
		event->precision = 1;
		event->privilege = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL;
		importer->events[counter] = (uint32_t)description->events.count;
	}
	*number = importer->events[counter] - 1;
	return description->events.items[*number];
}

static void set_memory(struct pebs_importer *importer, struct pebt_sample *sample, unsigned counter,
		       const struct pebs_details *details)
{
	const struct raw_options *options = importer->options;
	uint64_t bit = counter < NO_COUNTER ? UINT64_C(1) << counter : 0;

	sample->has &=
		~(uint32_t)(PEBT_HAS_DATA_SOURCE | PEBT_HAS_LATENCY | PEBT_HAS_INSTRUCTION_LATENCY);
	pebs_set_latency(sample, options->core, details->latency_word);
	if (!sample->latency && details->transaction_cycles) {
		sample->latency = details->transaction_cycles;
		sample->has |= PEBT_HAS_LATENCY;
	}
	if (sample->has & PEBT_HAS_RAW_DATA_SOURCE && (options->loads | options->stores) & bit) {
		sample->data_source = pebs_data_source(options->core, options->stores & bit,
						       sample->raw_data_source);
		sample->has |= PEBT_HAS_DATA_SOURCE;
	}
	importer->has_undecoded_memory |=
		sample->raw_data_source && !(options->loads | options->stores);
}

static int add_sample(struct pebs_importer *importer, struct sample_draft *draft, unsigned counter,
		      const struct pebs_details *details, struct pebt_error *err)
{
	struct pebt_event *event = event_of(importer, counter, &draft->sample.event);
	int ret = 0;

	if (!event)
		return error_no_memory(err);
	if (details->has_branches && !event->branch_source) {
		event->branch_source = PEBT_BRANCHES_STACK;
		event->branch_filter = BRANCH_FILTER_ANY;
		ret = ingest_publish(importer->ingest, err);
	}
	set_memory(importer, &draft->sample, counter, details);
	return ret < 0 ? ret : ingest_sample(importer->ingest, draft, err);
}

int pebs_importer_add(struct pebs_importer *importer, struct sample_draft *draft,
		      const struct pebs_details *details, struct pebt_error *err)
{
	struct description *description = &importer->ingest->description;
	uint64_t enabled = importer->options->counters;
	/* Fixed counters had no PEBS before format 3. */
	uint64_t possible = importer->format < 3 ? GENERAL_COUNTER_BITS : COUNTER_BITS;
	uint64_t counters = draft->sample.counter_mask & (enabled ? enabled : possible);
	int ret = 0;

	for (size_t i = 0; i < draft->sample.counter_count; i++) {
		uint32_t number;

		if (!event_of(importer, (unsigned)draft->counters[i].id, &number))
			return error_no_memory(err);
		draft->counters[i].event = number;
	}
	if (details->has_metrics)
		description_omit(description, "top-down metrics", 1);
	if (pebs_is_adaptive(importer->format))
		description->cpu.pebs_groups =
			fact_read(description->cpu.pebs_groups.value | details->groups);
	if (!counters && bit_count(enabled) == 1)
		counters = enabled;
	/* Before format 3 the mask also has counters that merely overflowed at the same time. */
	if (!counters || (bit_count(counters) > 1 && importer->format < 3))
		return add_sample(importer, draft, counters ? SEVERAL_COUNTERS : NO_COUNTER,
				  details, err);
	for (unsigned counter = 0; counter < NO_COUNTER && ret == 0; counter++)
		if (counters >> counter & 1)
			ret = add_sample(importer, draft, counter, details, err);
	return ret;
}
