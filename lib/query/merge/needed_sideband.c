/* SPDX-License-Identifier: MIT */
/* Which side-band goes with the samples that a selection keeps. */
#include "query/merge/merger.h"

bool sideband_is_needed(const struct pebt_sideband *record, const struct selection *selection,
			const struct merge_plan *plan, const struct catalog *catalog)
{
	const struct pebt_recording *recording = catalog_recording(catalog, record->recording);
	uint64_t key = pack_pair(record->recording, (uint32_t)record->pid);
	bool has_process = key_table_find_words(&plan->pids, &key, 1) != KEY_NONE ||
			   (plan->has_samples.items[record->recording] &&
			    !plan->has_pids.items[record->recording]);
	bool has_event = !(record->has & PEBT_HAS_EVENT) ||
			 selection_passes_event(selection, recording->events[record->event]);
	bool is_in_time = selection->is_inverted || !(record->has & PEBT_HAS_TIME) ||
			  selection_passes_time(selection, recording, true, record->time);

	switch (record->type) {
	case PEBT_MAP:
		return plan->is_object_used.items[record->object] &&
		       (record->flags & PEBT_SIDEBAND_KERNEL
				? plan->has_kernel.items[record->recording]
				: has_process);
	case PEBT_LOST:
	case PEBT_LOST_SAMPLES:
	case PEBT_THROTTLE:
	case PEBT_UNTHROTTLE:
		return plan->has_samples.items[record->recording] && is_in_time;
	case PEBT_TOTAL:
		/* A total covers all of its event's samples, so it is true only if all are kept. */
		return has_event && selection_keeps_whole_events(selection);
	case PEBT_SWITCH_IN:
	case PEBT_SWITCH_OUT:
		return has_process && is_in_time;
	case PEBT_KERNEL_SYMBOL:
		return plan->has_kernel.items[record->recording];
	default:
		return has_process;
	}
}
