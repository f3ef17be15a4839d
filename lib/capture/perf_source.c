/* SPDX-License-Identifier: MIT */
/* Samples through perf_event_open: one counter for each event and CPU, inherited by children. */
#include "base/error.h"
#include "capture/machine.h"
#include "capture/perf_attr.h"
#include "capture/perf_counters.h"
#include "capture/system_files.h"
#include "model/cpu_models.h"

struct perf_source {
	struct source source;
	struct sampling sampling;
	struct perf_counters set;
};

/* The CPUs of one core type, or all of them. */
struct cpu_group {
	const struct perf_counters *set;
	const char *core_type;
	uint32_t pmu;
	u32_array cpus;
};

static int try_attr(const struct perf_event_attr *attr, void *context)
{
	const struct cpu_group *group = context;

	return perf_counters_try(group->set, attr, group->cpus.items[0]);
}

static int add_event(struct perf_source *perf, const struct event_spec *spec,
		     struct cpu_group *group, struct pebt_error *err)
{
	struct description *description = &perf->set.ingest->description;
	struct perf_event_attr attr;
	int ret = perf_attr_negotiate(spec, &perf->sampling, group->pmu,
				      (struct attr_trial){ try_attr, group }, &attr, err);

	if (ret < 0)
		return ret;
	if (spec == perf->sampling.events)
		perf_attr_add_sideband(&attr);
	ret = perf_counters_add(&perf->set, &attr, &group->cpus, err);
	if (ret < 0)
		return ret;
	description->events.items[ret]->name =
		perf_attr_name(spec, &attr, group->core_type, &description->arena);
	description->events.items[ret]->core_type = group->core_type;
	/*
	 * A hypervisor may hide what the model has, so only a working precise event vouches for it.
	 */
	if (attr.precise_ip)
		cpu_infer_facts(&description->cpu);
	return 0;
}

/* `type` is NULL for all the CPUs. */
static int add_event_on(struct perf_source *perf, const struct event_spec *spec,
			const struct pebt_core_type *type, struct pebt_error *err)
{
	struct cpu_group group = { &perf->set, type ? type->name : NULL };
	int ret = list_cpus(type ? type->cpus : NULL, &group.cpus, err);
	int64_t pmu = 0;

	if (type)
		read_system_number(&pmu, PMU_DIRECTORY "/%s/type", type->name);
	group.pmu = (uint32_t)pmu;
	if (ret == 0)
		ret = add_event(perf, spec, &group, err);
	array_free(&group.cpus);
	return ret;
}

static int add_events(struct perf_source *perf, struct pebt_error *err)
{
	const struct description *description = &perf->set.ingest->description;
	int ret = 0;

	for (size_t i = 0; i < perf->sampling.event_count && ret == 0; i++) {
		const struct event_spec *spec = &perf->sampling.events[i];
		size_t types = spec->type == PERF_TYPE_SOFTWARE ? 0 : description->core_types.count;

		if (!types)
			ret = add_event_on(perf, spec, NULL, err);
		for (size_t type = 0; type < types && ret == 0; type++)
			ret = add_event_on(perf, spec, description->core_types.items[type], err);
	}
	return ret;
}

static int run(struct source *source, uint64_t duration_ns, struct pebt_error *err)
{
	struct perf_counters *set = &((struct perf_source *)source)->set;

	return set->has_started
		       ? perf_counters_run(set, (struct other_buffers){ 0 }, duration_ns, err)
		       : perf_counters_start(set, err);
}

static int finish(struct source *source, struct pebt_error *err)
{
	return perf_counters_finish(&((struct perf_source *)source)->set,
				    (struct other_buffers){ 0 }, err);
}

static void close_source(struct source *source)
{
	perf_counters_free(&((struct perf_source *)source)->set);
	free(source);
}

int perf_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		     struct source **source, struct pebt_error *err)
{
	struct perf_source *perf = calloc(1, sizeof(*perf));
	int ret;

	if (!perf)
		return error_no_memory(err);
	*perf = (struct perf_source){ { run, finish, close_source }, *sampling };
	ingest->description.recording.source = "perf";
	ret = perf_counters_init(&perf->set, sampling->target, child, ingest, err);
	if (ret == 0)
		ret = perf_attr_fill_defaults(&perf->sampling, err);
	if (ret == 0)
		ret = add_events(perf, err);
	if (ret < 0)
		close_source(&perf->source);
	else
		*source = &perf->source;
	return ret;
}
