/* SPDX-License-Identifier: MIT */
#include "model/samples.h"

#include "model/events.h"

enum {
	LAST_FORMAT_WITHOUT_EVENTING_IP = 1,
	MAX_REWIND = 4096,
};

bool event_can_be_rewound(const struct pebt_recording *recording, const struct pebt_event *event)
{
	const struct pebt_cpu *cpu = recording->cpu;
	/* Where the machine did not say, only format 1 is known to be trap-like. */
	bool is_trap_like =
		cpu->pebs_trap.origin ? cpu->pebs_trap.value : cpu->pebs_format.value == 1;

	return event->precision && cpu->pebs_format.origin &&
	       cpu->pebs_format.value <= LAST_FORMAT_WITHOUT_EVENTING_IP && is_trap_like &&
	       event_has_unfiltered_hardware_stacks(event);
}

bool sample_can_be_rewound(const struct pebt_recording *recording, const struct pebt_sample *sample)
{
	return !sample->exact &&
	       event_can_be_rewound(recording, recording->events[sample->event]) &&
	       sample->branch_count && sample->branches->from && sample->branches->to &&
	       sample->ip - sample->branches->to <= MAX_REWIND;
}

struct location sample_location(const struct pebt_recording *recording,
				const struct pebt_sample *sample)
{
	return sample_can_be_rewound(recording, sample) && sample->ip == sample->branches->to
		       ? location_of(sample->branches->from, sample->branches->from_mapping)
		       : location_of(sample->ip, sample->ip_mapping);
}

void put_amount(struct buffer *out, struct amount amount)
{
	if (amount.samples || !amount.instructions)
		put_count(out, amount.samples, "sample", "samples");
	if (amount.samples && amount.instructions)
		put_plain(out, " and ");
	if (amount.instructions)
		put_count(out, amount.instructions, "instruction", "instructions");
}
