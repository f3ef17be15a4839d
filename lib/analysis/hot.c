/* SPDX-License-Identifier: MIT */
#include "analysis/hot.h"

#include "base/error.h"

static void add(struct hot_tally *sum, struct hot_tally more)
{
	sum->samples = saturating_add(sum->samples, more.samples);
	sum->events = saturating_add(sum->events, more.events);
	sum->inexact = saturating_add(sum->inexact, more.inexact);
}

static bool count_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind)
{
	struct hot_report *report = context;
	uint32_t ip;

	if (!(sample->has & PEBT_HAS_IP)) {
		report->without_ip++;
		return true;
	}
	report->without_period += !sample->period;
	ip = sampled_ips_add(&report->ips, sample, event_kind);
	if (ip == KEY_NONE || !array_extend(&report->by_ip, ip + 1))
		return false;
	add(&report->by_ip.items[ip],
	    (struct hot_tally){ sample_repeats(sample), sample_weight(sample) });
	return true;
}

static void describe(const void *context, uint32_t row, struct contender *contender)
{
	const struct hot_report *report = context;
	const struct code_group *group = &report->ips.groups.items[row];
	const struct hot_tally *tally = &report->by_group.items[row];

	contender->event_kind = group->event_kind;
	contender->tally = (struct tally){ .count = tally->samples, .weight = tally->events };
	contender->score = report->by_samples ? tally->samples : tally->events;
	contender->places[0].path = symbolizer_path(report->ips.symbolizer, group->location);
	contender->places[0].number = group->location.offset;
}

int hot_report_make(struct hot_report *report, struct inputs *inputs, struct pebt_error *err)
{
	struct sampled_ips *ips = &report->ips;
	int ret = sampled_ips_read(ips, inputs, count_sample, report, err);

	if (ret < 0)
		return ret;
	if (!sampled_ips_group(ips, report->grouping) ||
	    !array_reset(&report->by_group, ips->groups.count))
		return error_no_memory(err);
	for (size_t i = 0; i < report->by_ip.count; i++) {
		struct grouped_ip ip = ips->ips.items[i];
		struct hot_tally tally = report->by_ip.items[i];

		tally.inexact = ip.is_exact ? 0 : tally.samples;
		report->rewound += ip.was_rewound ? tally.samples : 0;
		add(&report->by_group.items[ip.group], tally);
	}
	return rank(&(struct contest){ ips->groups.count, report->top, describe, report },
		    &ips->identities, &report->rankings)
		       ? 0
		       : error_no_memory(err);
}

void hot_report_free(struct hot_report *report)
{
	sampled_ips_free(&report->ips);
	array_free(&report->by_ip);
	array_free(&report->by_group);
	rankings_free(&report->rankings);
}
