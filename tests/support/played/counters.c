/* SPDX-License-Identifier: MIT */
#include "counters.h"

/* The most constrained event chooses first, and takes a fixed counter if it can. */
bool played_events_fit(const struct played_event *const *events, size_t count)
{
	uint64_t used = 0;

	for (int weight = 0; weight <= 64; weight++) {
		for (size_t i = 0; i < count; i++) {
			uint64_t unused = events[i]->counters & ~used;

			if (__builtin_popcountll(events[i]->counters) != weight)
				continue;
			if (!unused)
				return false;
			if (unused >= FIXED_COUNTER(0))
				unused &= ~(FIXED_COUNTER(0) - 1);
			used |= unused & -unused;
		}
	}
	return true;
}

bool played_x86_group_fits(struct played_group *group, const struct played_event **collected,
			   size_t *count)
{
	const struct played_event *newest = played_newest(group);

	*count = 0;
	/* collect_events() takes the leader and the new event, but no sibling that is disabled. */
	for (const struct played_event *event = group->events; event <= newest; event++)
		if (event->pmu == newest->pmu &&
		    (event == group->events || event == newest || !event->attr.disabled))
			collected[(*count)++] = event;
	return played_events_fit(collected, *count);
}
