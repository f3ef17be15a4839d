/* SPDX-License-Identifier: MIT */
#include "planning.h"

#include <stdio.h>

#include "../tap.h"
#include "capture/request/event_names.h"
#include "capture/system/system_files.h"
#include "counters.h"
#include "kernel.h"

enum {
	LOAD_LATENCY = 50
};

struct play played;

static void keep_note(void *context, const char *text)
{
	size_t used = strlen(played.notes);

	(void)context;
	snprintf(played.notes + used, sizeof(played.notes) - used, "%s\n", text);
}

const struct notes played_notes = { .show = keep_note };

static bool fit_on_their_pmu(const struct played_event *events, size_t count,
			     const struct played_pmu *pmu)
{
	const struct played_event *own[MAX_PLAYED_GROUP];
	size_t own_count = 0;

	for (size_t i = 0; i < count; i++)
		if (events[i].pmu == pmu && events[i].counters)
			own[own_count++] = &events[i];
	return played_events_fit(own, own_count);
}

static void play_on_cpu(const struct played_machine *machine, uint32_t cpu)
{
	struct played_event opened[MAX_PLAYED_GROUP];
	struct played_group group = { .cpu = cpu };
	bool is_sampled = false;
	size_t count = 0;

	for (size_t i = 0; i < played.plan.events.count; i++) {
		const struct planned_event *planned = &played.plan.events.items[i];
		const struct played_event *result;

		if (!cpu_list_holds(&planned->cpus, cpu))
			continue;
		if (planned->leader == i)
			group.count = 0;
		CHECK_EQUAL(played_open(machine, &group, &planned->attr), 0);
		result = played_newest(&group);
		opened[count++] = *result;
		if (!planned->attr.sample_period || strncmp(planned->name, "dummy", 5) == 0)
			continue;
		is_sampled = true;
		played.all_give_samples &= result->gives_samples;
		played.all_stacks_are_filled &=
			result->gives_branches || !planned->attr.branch_sample_type;
		played.all_precision_is_real &= result->is_precise || !planned->attr.precise_ip;
	}
	for (size_t i = 0; i < MAX_PLAYED_PMUS && machine->pmus[i]; i++)
		played.takes_turns |= !fit_on_their_pmu(opened, count, machine->pmus[i]);
	played.sampled_cpus += is_sampled;
}

int play(struct played_machine machine, const char *events, struct sampling sampling)
{
	struct pebt_error *err = &played.err;
	event_specs specs = { 0 };
	struct pmus pmus = { 0 };
	int ret;

	perf_plan_free(&played.plan);
	played = (struct play){
		.plan = { .sampling = &sampling,
			  .cpu.is_intel = machine.is_intel,
			  .try_group = played_try_group,
			  .context = &machine,
			  .notes = &played_notes },
		.all_give_samples = true,
		.all_stacks_are_filled = true,
		.all_precision_is_real = true,
	};
	played_sysfs_create(&machine);
	CHECK(pmus_load(&pmus));
	ret = events ? event_specs_parse(&specs, events, err)
		     : sampling_add_implied_events(sampling.mode, LOAD_LATENCY, &specs, err);
	sampling.pmus = &pmus;
	sampling.events = specs.items;
	sampling.event_count = specs.count;
	if (ret == 0)
		ret = events_check(specs.items, specs.count, &pmus, err);
	if (ret == 0)
		ret = perf_plan_events(&played.plan, err);
	if (ret == 0)
		ret = perf_plan_sideband(&played.plan, err);
	played_sysfs_remove();
	for (uint32_t cpu = 0; ret == 0 && cpu < machine.cpu_count; cpu++)
		play_on_cpu(&machine, cpu);
	played.plan.sampling = played.plan.context = NULL;
	pmus_free(&pmus);
	array_free(&specs);
	return ret;
}

bool records(struct played_machine machine, const char *events, struct sampling sampling)
{
	const char *fault = play(machine, events, sampling) < 0 ? played.err.text
			    : !played.all_give_samples          ? "an event gives no samples"
			    : !played.all_stacks_are_filled     ? "its stacks are empty"
			    : !played.all_precision_is_real ? "it claims a precision that it lacks"
			    : played.takes_turns            ? "its events take turns"
							    : NULL;

	if (!fault && sampling.mode != MODE_COUNT && played.sampled_cpus != machine.cpu_count)
		fault = "some CPUs are not sampled";
	if (fault)
		printf("# %s, %s: %s\n", machine.name, events ? events : "implied events", fault);
	return !fault;
}

bool refuses(struct played_machine machine, const char *events, struct sampling sampling,
	     const char *why)
{
	bool is_as_expected = play(machine, events, sampling) < 0 && strstr(played.err.text, why);

	if (!is_as_expected)
		printf("# %s: %s\n", machine.name,
		       played.err.code ? played.err.text : "it is taken");
	return is_as_expected;
}

struct planned_event event(size_t number)
{
	return number < played.plan.events.count ? played.plan.events.items[number]
						 : (struct planned_event){ .name = "" };
}

struct perf_event_attr attr(size_t number)
{
	return event(number).attr;
}
