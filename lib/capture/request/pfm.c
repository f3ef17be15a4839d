/* SPDX-License-Identifier: MIT */
/* Event names through libpfm4. A build without it knows none. */
#include "capture/request/model_events.h"

#ifdef HAVE_LIBPFM

#include <ctype.h>
#include <pebt/recording.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>

#include "capture/request/event_spec.h"

bool pfm_is_available(void)
{
	return true;
}

static bool get_core_pmu(pfm_pmu_t number, pfm_pmu_info_t *pmu)
{
	*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
	return pfm_get_pmu_info(number, pmu) == PFM_SUCCESS && pmu->is_present &&
	       pmu->type == PFM_PMU_TYPE_CORE;
}

static bool encode(const char *name, struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t request = { .attr = attr, .size = sizeof(request) };

	*attr = (struct perf_event_attr){ .size = sizeof(*attr) };
	return pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request) ==
	       PFM_SUCCESS;
}

/*
 * libpfm4 has a table for each core type, and stops at the first match unless a prefix names one.
 */
static bool encode_on_core_type(const char *name, const struct pmu *core,
				struct perf_event_attr *attr)
{
	for (pfm_pmu_t number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
		char prefixed[2 * EVENT_TEXT_SIZE];
		pfm_pmu_info_t table;

		if (!get_core_pmu(number, &table))
			continue;
		snprintf(prefixed, sizeof(prefixed), "%s::%s", table.name, name);
		if (encode(prefixed, attr) && attr->type == core->type)
			return true;
	}
	return false;
}

bool pfm_encode(const char *name, const struct pmu *core, struct event_encoding *encoding,
		uint32_t *privilege)
{
	struct perf_event_attr attr;

	if (pfm_initialize() != PFM_SUCCESS ||
	    !((core && core->cpus && encode_on_core_type(name, core, &attr)) ||
	      encode(name, &attr)))
		return false;
	*encoding =
		(struct event_encoding){ .type = attr.type,
					 .config = { attr.config, attr.config1, attr.config2 } };
	*privilege = attr.exclude_kernel ? PEBT_COUNTS_USER
		     : attr.exclude_user ? PEBT_COUNTS_KERNEL
					 : 0;
	return true;
}

static bool add_name(const char *event, const char *mask, name_list *names, struct arena *arena)
{
	char *name = arena_printf(arena, "%s%s%s", event, *mask ? "." : "", mask);

	for (char *letter = name; letter && *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return name && array_append(names, name);
}

static bool add_event(int number, name_list *names, struct arena *arena)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	size_t count = names->count;

	if (pfm_get_event_info(number, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return true;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (pfm_get_event_attr_info(number, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
		    mask.type == PFM_ATTR_UMASK && !add_name(event.name, mask.name, names, arena))
			return false;
	}
	return names->count > count || add_name(event.name, "", names, arena);
}

bool pfm_list_events(name_list *names, struct arena *arena)
{
	if (pfm_initialize() != PFM_SUCCESS)
		return true;
	for (pfm_pmu_t number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
		pfm_pmu_info_t pmu;

		if (!get_core_pmu(number, &pmu))
			continue;
		for (int event = pmu.first_event; event >= 0; event = pfm_get_event_next(event))
			if (!add_event(event, names, arena))
				return false;
	}
	return true;
}

#else

bool pfm_is_available(void)
{
	return false;
}

bool pfm_encode(const char *name, const struct pmu *core, struct event_encoding *encoding,
		uint32_t *privilege)
{
	(void)name, (void)core, (void)encoding, (void)privilege;
	return false;
}

bool pfm_list_events(name_list *names, struct arena *arena)
{
	(void)names, (void)arena;
	return true;
}

#endif
