/* SPDX-License-Identifier: MIT */
#include "format/read/artefacts.h"

#include "model/events.h"

struct artefact_rules artefact_rules_of(const struct pebt_event *event)
{
	return (struct artefact_rules){ .kernel_sources = event_has_user_branches_only(event),
					.repeats = event_has_unfiltered_hardware_stacks(event) };
}

const char *artefact_name(enum artefact artefact)
{
	static const char *const names[ARTEFACT_COUNT] = {
		[ARTEFACT_PADDING] = "all-zero entries",
		[ARTEFACT_KERNEL_SOURCE] = "returns from the kernel in user-only stacks",
		[ARTEFACT_REPEAT] = "repeated newest entries",
	};

	return names[artefact];
}
