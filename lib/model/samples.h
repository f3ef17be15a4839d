/* SPDX-License-Identifier: MIT */
/* What a sample stands for, and where it fell. */
#ifndef MODEL_SAMPLES_H
#define MODEL_SAMPLES_H

#include <pebt/recording.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/events.h"
#include "model/location.h"
#include "model/mappings.h"

/* How much was recorded. True counts are stored as samples, but to a user they are instructions. */
struct amount {
	uint64_t samples, instructions;
};

static inline void amount_add(struct amount *sum, struct amount more)
{
	sum->samples += more.samples;
	sum->instructions = saturating_add(sum->instructions, more.instructions);
}

/* The true count of one instruction. */
struct counted_address {
	uint64_t address, count;
};

/* Such as "12 samples", "3,400 instructions", or both. */
void put_amount(struct buffer *out, struct amount amount);

/* The region of a number in a sample or in another region; NULL if it names none. */
static inline const struct pebt_region *region_numbered(const struct pebt_recording *recording,
							uint64_t number)
{
	return number - 1 < recording->region_count ? recording->regions[number - 1] : NULL;
}

/* The number of the region that one was entered in, or 0. */
static inline uint32_t region_parent(const struct pebt_recording *recording, uint32_t number)
{
	uint32_t parent = recording->regions[number - 1]->parent;

	return parent < number ? parent : 0;
}

static inline uint64_t sample_repeats(const struct pebt_sample *sample)
{
	return sample->has & PEBT_HAS_REPEAT ? sample->repeat : 1;
}

/* A sample with no period weighs 1. */
static inline uint64_t sample_weight(const struct pebt_sample *sample)
{
	return saturating_multiply(max_u64(sample->period, 1), sample_repeats(sample));
}

/* Whether it has a call chain, or a branch stack of open calls. */
static inline bool sample_has_callers(const struct pebt_recording *recording,
				      const struct pebt_sample *sample)
{
	return sample->frame_count ||
	       (sample->branch_count &&
		recording->events[sample->event]->branch_filter & BRANCH_FILTER_CALL_STACK);
}

/* Whether it is one of an exact trace's calling contexts; see PEBT_BY_CONTEXT. */
static inline bool sample_is_context(const struct pebt_sample *sample)
{
	return (sample->has & (PEBT_HAS_IP | PEBT_HAS_CALLS)) == PEBT_HAS_CALLS &&
	       sample->frame_count;
}

static inline bool sample_chain_is_cut(const struct pebt_sample *sample)
{
	return sample->frame_count &&
	       sample->frames[sample->frame_count - 1].address == PEBT_CHAIN_CUT;
}

/*
 * Early PEBS formats give the IP after the instruction that caused the event. Such a sample can be
 * rewound to that instruction if its newest branch shows how the program reached the IP.
 */
bool sample_can_be_rewound(const struct pebt_recording *recording,
			   const struct pebt_sample *sample);

/* Whether that may hold for some of an event's samples. */
bool event_can_be_rewound(const struct pebt_recording *recording, const struct pebt_event *event);

/*
 * The location of the sample's IP. If it can be rewound and the IP is the newest branch's target,
 * the result is that branch's source instead.
 */
struct location sample_location(const struct pebt_recording *recording,
				const struct pebt_sample *sample);

/* NULL if it is not known. */
static inline const char *privilege_name(uint64_t privilege)
{
	static const char *const names[] = { NULL,         "kernel",       "user",
					     "hypervisor", "guest_kernel", "guest_user" };

	return privilege < COUNT_OF(names) ? names[privilege] : NULL;
}

#endif
