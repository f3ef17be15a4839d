/* SPDX-License-Identifier: MIT */
#include "analysis/samples/hot.h"

#include "base/error.h"

static void add(struct hot_tally *sum, struct hot_tally more)
{
	sum->samples = saturating_add(sum->samples, more.samples);
	sum->events = saturating_add(sum->events, more.events);
	sum->inexact = saturating_add(sum->inexact, more.inexact);
}

static bool add_at_ip(struct hot_report *report, const struct pebt_sample *sample,
		      uint32_t event_kind, uint64_t events)
{
	uint32_t ip = event_kind == KEY_NONE ? KEY_NONE
					     : sampled_ips_add(&report->ips, sample, event_kind);
	const struct hot_tally tally = { .samples = sample_repeats(sample), .events = events };
	uint32_t stack;

	if (ip == KEY_NONE || !array_extend(&report->by_ip, ip + 1))
		return false;
	add(&report->by_ip.items[ip], tally);
	if (!report->calls)
		return true;
	stack = call_tree_add(report->calls, &report->ips, sample, event_kind, ip);
	if (stack == KEY_NONE || !array_extend(&report->by_stack, stack + 1))
		return false;
	add(&report->by_stack.items[stack], tally);
	return true;
}

/* Credits this sample's IP with what the group's other events counted since the previous sample. */
static bool count_readings(struct hot_report *report, const struct pebt_sample *sample)
{
	struct identities *identities = report->ips.identities;
	bool ok = readings_take(&report->readings,
				catalog_recording(identities->catalog, sample->recording), sample);

	for (uint32_t i = 0; ok && i < sample->counter_count; i++) {
		uint32_t event = (uint32_t)sample->counters[i].event;

		if (event != sample->event && report->readings.rises.items[i])
			ok = add_at_ip(report, sample,
				       identities_event_kind(identities, sample->recording, event),
				       report->readings.rises.items[i]);
	}
	return ok;
}

static bool count_sample(struct hot_report *report, const struct pebt_sample *sample,
			 uint32_t event_kind)
{

	if (!(sample->has & PEBT_HAS_IP)) {
		const struct pebt_event *event =
			identities_event(report->ips.identities, event_kind);

		report->without_ip += !event_is_counted(event);
		return true;
	}
	report->without_period += !sample->period;
	return add_at_ip(report, sample, event_kind, sample_weight(sample)) &&
	       (!sample->counter_count || count_readings(report, sample));
}

static void describe(const void *context, uint32_t row, struct rank_key *rank_key)
{
	const struct hot_report *report = context;
	const struct code_group *group = &report->ips.groups.items[row];
	const struct hot_tally *tally = &report->by_group.items[row];

	rank_key->event_kind = group->event_kind;
	rank_key->tally = (struct tally){ .count = tally->samples, .weight = tally->events };
	rank_key->score = report->order == HOT_ORDER_SAMPLES ? tally->samples : tally->events;
	rank_key->names[0].path = symbolizer_path(report->ips.symbolizer, group->location);
	rank_key->names[0].number = group->location.offset;
}

static int take_sample(void *report, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	return count_sample(report, sample, event_kind) ? 0 : error_no_memory(err);
}

int hot_report_join(struct hot_report *report, struct pebt_query *query, struct pebt_error *err)
{
	const struct pebt_analysis analysis = { .size = sizeof(analysis),
						.context = report,
						.take_sample = take_sample };

	report->ips.symbolizer = &query->symbolizer;
	report->ips.identities = &query->identities;
	return pebt_query_add(query, &analysis, err);
}

int hot_report_rank(struct hot_report *report, struct pebt_error *err)
{
	struct sampled_ips *ips = &report->ips;

	report->rewound = 0;
	rankings_free(&report->rankings);
	if (!sampled_ips_group(ips, report->grouping) ||
	    !array_reset(&report->by_group, ips->groups.count))
		return error_no_memory(err);
	for (size_t i = 0; i < report->by_ip.count; i++) {
		struct grouped_ip ip = ips->ips.items[i];
		struct hot_tally tally = report->by_ip.items[i];

		if (ip.is_hidden)
			continue;
		tally.inexact = ip.is_exact ? 0 : tally.samples;
		report->rewound += ip.was_rewound ? tally.samples : 0;
		add(&report->by_group.items[ip.group], tally);
	}
	return rank(&(struct ranking_request){ .rows = ips->groups.count,
					       .top = report->top,
					       .describe = describe,
					       .context = report },
		    ips->identities, &report->rankings)
		       ? 0
		       : error_no_memory(err);
}

void hot_report_free(struct hot_report *report)
{
	sampled_ips_free(&report->ips);
	readings_free(&report->readings);
	array_free(&report->by_ip);
	array_free(&report->by_group);
	array_free(&report->by_stack);
	rankings_free(&report->rankings);
}
