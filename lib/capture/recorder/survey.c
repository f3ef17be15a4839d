/* SPDX-License-Identifier: MIT */
#include "capture/recorder/survey.h"

#include "base/error.h"
#include "capture/perf/perf_counters.h"
#include "capture/request/event_names.h"
#include "capture/system/machine.h"
#include "model/cpu_models.h"
#include "model/events.h"

#define PMU_CURE                                                                                   \
	"; a hypervisor must pass the PMU through, as QEMU does with -cpu host,pmu=on, and few "   \
	"give PEBS or LBR"

/* Adds what the event's counters on this process would be like. False if it does not open. */
static bool try_event(const struct survey *survey, struct sampling sampling,
		      struct surveyed_event *event)
{
	struct perf_counters self = { 0 };
	struct perf_plan plan = { .sampling = &sampling,
				  .cpu = cpuid_read(NULL),
				  .try_group = perf_counters_try,
				  .context = &self };
	event_specs specs = { 0 };
	bool opens = event_specs_parse(&specs, event->name, NULL) == 0;

	sampling.pmus = &survey->pmus;
	sampling.events = specs.items;
	sampling.event_count = specs.count;
	opens = opens && sampling_fill_defaults(&sampling, NULL) == 0 &&
		perf_plan_events(&plan, NULL) == 0;
	for (size_t i = 0; opens && i < plan.events.count; i++) {
		const struct perf_event_attr *attr = &plan.events.items[i].attr;

		event->can_be_sampled |= attr->sample_period != 0;
		event->has_branches |= attr->branch_sample_type != 0;
		event->precision = (unsigned)max_u64(event->precision, attr->precise_ip);
	}
	perf_plan_free(&plan);
	array_free(&specs);
	return opens;
}

static bool event_opens(const struct survey *survey, struct surveyed_event *event)
{
	return try_event(survey, (struct sampling){ .branch_filter = BRANCH_FILTER_ANY }, event) ||
	       try_event(survey, (struct sampling){ 0 }, event) ||
	       try_event(survey, (struct sampling){ .mode = MODE_COUNT }, event);
}

static bool survey_events(struct survey *survey, const char *part)
{
	name_list names = { 0 };
	bool ok = events_list_names(&survey->pmus, &names, &survey->arena);

	for (size_t i = 0; ok && i < names.count; i++) {
		struct surveyed_event event = { .name = names.items[i] };

		if (strcasestr(event.name, part) && strcmp(event.name, "dummy") != 0 &&
		    event_opens(survey, &event))
			ok = array_append(&survey->events, event);
	}
	array_free(&names);
	return ok;
}

static bool survey_cores(struct survey *survey)
{
	for (size_t i = 0; !i || i < survey->pmus.core_count; i++) {
		const struct pmu *pmu = pmus_core(&survey->pmus, i);
		struct surveyed_event cycles = {
			.name = pmu ? arena_printf(&survey->arena, "%s/cycles/", pmu->name) : NULL
		};

		if (cycles.name && event_opens(survey, &cycles) && cycles.precision)
			cpu_infer_facts(&survey->machine.cpu);
		if (!array_append(
			    &survey->cores,
			    ((struct surveyed_core){ .pmu = pmu,
						     .facts = cpuid_read(pmu ? pmu->cpus : NULL),
						     .precision = cycles.precision })))
			return false;
	}
	return true;
}

/* The command is never released, so it never runs. */
static bool try_source(struct survey *survey, source_opener *open, struct sampling sampling,
		       struct pebt_error *why_not)
{
	static char self[] = "/proc/self/exe";
	char *const argv[] = { self, NULL };
	struct source *source;
	struct ingest ingest;
	struct child child;
	bool opened;

	if (child_fork(&child, argv, (struct child_options){ 0 }, why_not) < 0)
		return false;
	sampling.pmus = &survey->pmus;
	ingest_init(&ingest, NULL, NULL);
	opened = open(&sampling, &child, &ingest, &source, why_not) == 0;
	if (opened)
		source->close(source);
	if (ingest.description.cpu.perf_capabilities.origin) {
		struct pebt_cpu *cpu = &survey->machine.cpu;

		cpu->pebs_format = ingest.description.cpu.pebs_format;
		cpu->lbr_format = ingest.description.cpu.lbr_format;
	}
	child_close(&child, NULL);
	ingest_free(&ingest);
	return opened;
}

static struct surveyed_source survey_source(struct survey *survey, const char *name,
					    source_opener *open)
{
	static const struct event_spec clock = { .name = "cpu-clock" };
	struct surveyed_source source = { .name = name };
	struct pebt_error first, last;

	source.is_usable = source.has_branches = try_source(
		survey, open, (struct sampling){ .branch_filter = BRANCH_FILTER_ANY }, &first);
	if (source.is_usable)
		return source;
	source.is_usable = try_source(
		survey, open, (struct sampling){ .events = &clock, .event_count = 1 }, &last);
	source.why_not = arena_printf(
		&survey->arena, "%s%s", source.is_usable ? first.text : last.text,
		source.is_usable && survey->cores.items->facts.is_virtual ? PMU_CURE : "");
	return source;
}

int survey_make(struct survey *survey, const char *part, struct pebt_error *err)
{
	description_init(&survey->machine);
	if (!pmus_load(&survey->pmus))
		return error_no_memory(err);
	machine_describe(&survey->pmus, &survey->machine);
	if (!survey_cores(survey) || !survey_events(survey, part))
		return error_no_memory(err);
	survey->sources[0] = survey_source(survey, "perf", perf_source_open);
	survey->sources[1] = survey_source(survey, "device", device_source_open);
	survey->sources[2] = survey_source(survey, "step", step_source_open);
	return survey->arena.failed ? error_no_memory(err) : 0;
}

void survey_free(struct survey *survey)
{
	pmus_free(&survey->pmus);
	description_free(&survey->machine);
	array_free(&survey->cores);
	array_free(&survey->events);
	arena_free(&survey->arena);
}
