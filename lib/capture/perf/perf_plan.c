/* SPDX-License-Identifier: MIT */
#include "capture/perf/perf_plan.h"

#include <errno.h>
#include <inttypes.h>

#include "base/error.h"
#include "capture/request/event_names.h"
#include "capture/system/system_files.h"
#include "model/events.h"

#define AUXILIARY_EVENT "mem-loads-aux"

enum {
	USUAL_COUNTER_WIDTH = 48,
	MAX_GROUP_SIZE = 64,
	SHORTEST_CLOCK_PERIOD_NS = 10000, /* the kernel lengthens a shorter one, and does not say */
};

/* A group that is being put together, on one core type. */
struct group {
	struct perf_plan *plan;
	const struct pmu *core;
	const char *core_type;
	u32_array cpus;
	bool is_on_all_cpus, is_led_by_ibs;
	uint32_t origin; /* of the event that joins next */
	struct perf_event_attr attrs[MAX_GROUP_SIZE];
	size_t count;
};

/* The events of a group are inherited all together, or not at all. */
static bool inherits_with(const struct group *group, const struct perf_event_attr *attr)
{
	return attr->inherit && (!group->count || group->attrs->inherit);
}

static int try_joining(const struct perf_event_attr *attr, void *context)
{
	struct group *group = context;
	struct perf_event_attr attrs[MAX_GROUP_SIZE + 1];
	bool inherits = inherits_with(group, attr);

	memcpy(attrs, group->attrs, group->count * sizeof(*attrs));
	attrs[group->count] = *attr;
	for (size_t i = 0; i <= group->count; i++)
		attrs[i].inherit = inherits;
	return group->plan->try_group(attrs, group->count + 1, group->cpus.items[0],
				      group->plan->context);
}

static int keep(struct group *group, const struct attr_request *request,
		const struct perf_event_attr *attr, struct pebt_error *err)
{
	struct perf_plan *plan = group->plan;
	struct planned_event event = {
		.attr = *attr,
		.name = perf_attr_name(request, attr, group->core_type, &plan->names),
		.core_type = group->core_type,
		.config = request->encoding.config[0],
		.origin = group->origin,
		.leader = (uint32_t)(plan->events.count - group->count),
		.is_core = request->encoding.is_core && !perf_attr_uses_ibs(request),
		.is_on_all_cpus = group->is_on_all_cpus,
	};
	bool inherits = inherits_with(group, attr);

	if (!event.name || !array_append_all(&event.cpus, &group->cpus) ||
	    !array_append(&plan->events, event)) {
		array_free(&event.cpus);
		return error_no_memory(err);
	}
	group->attrs[group->count++] = *attr;
	for (size_t i = 0; i < group->count; i++)
		group->attrs[i].inherit = plan->events.items[event.leader + i].attr.inherit =
			inherits;
	return 0;
}

static size_t count_core_events(const struct sampling *sampling, const struct pmu *core)
{
	size_t count = 0;

	for (size_t i = 0; i < sampling->event_count; i++) {
		struct event_spec spec = sampling->events[i];
		struct event_encoding encoding;

		count += event_resolve(&spec, sampling->pmus, core, &encoding, NULL) > 0 &&
			 encoding.is_core;
	}
	return count;
}

static bool is_level_3_taken(const struct perf_plan *plan, const char *core_type)
{
	for (size_t i = 0; i < plan->events.count; i++)
		if (plan->events.items[i].core_type == core_type &&
		    plan->events.items[i].attr.precise_ip == MAX_PRECISION)
			return true;
	return false;
}

/* Gives 1, or 0 if the event is not one of this core type's. */
static int make_request(const struct group *group, const struct event_spec *spec,
			struct attr_request *request, struct pebt_error *err)
{
	const struct sampling *sampling = group->plan->sampling;

	*request = (struct attr_request){
		.sampling = sampling,
		.spec = *spec,
		.is_sampled = sampling->mode != MODE_COUNT && !spec->is_member,
		.is_follower = group->count,
		.has_counters_to_itself =
			sampling->event_count == 1 || count_core_events(sampling, group->core) == 1,
		.is_level_3_taken = is_level_3_taken(group->plan, group->core_type),
	};
	return event_resolve(&request->spec, sampling->pmus, group->core, &request->encoding, err);
}

static int join(struct group *group, const struct attr_request *request, int *refusal,
		struct pebt_error *err)
{
	struct perf_event_attr attr;
	int ret = perf_attr_negotiate(request,
				      (struct attr_trial){ .run = try_joining, .context = group },
				      &attr, refusal, err);

	if (ret == 0 && request->is_sampled && attr.precise_ip < request->spec.precision)
		note(group->plan->notes, "this machine gives %s a precision of only %u",
		     event_spec_title(&request->spec).text, (unsigned)attr.precise_ip);
	return ret < 0 ? ret : keep(group, request, &attr, err);
}

static int check_limits(const struct group *group, const struct attr_request *request,
			struct pebt_error *err)
{
	const struct perf_plan *plan = group->plan;
	unsigned width = plan->cpu.counter_width ? plan->cpu.counter_width : USUAL_COUNTER_WIDTH;
	uint64_t period = request->spec.period ? request->spec.period : plan->sampling->period;

	if (request->is_sampled && event_spec_is_clock(&request->spec) &&
	    !request->spec.frequency && period && period < SHORTEST_CLOCK_PERIOD_NS)
		return error_set(err, PEBT_EINVAL, "%s: the kernel's shortest period is %d ns",
				 event_spec_title(&request->spec).text, SHORTEST_CLOCK_PERIOD_NS);
	if (!request->is_sampled || !request->encoding.is_core)
		return 0;
	if (width < 64 && period >> width)
		return error_set(err, PEBT_EINVAL,
				 "%s: a period of %" PRIu64 " does not fit in a counter of %u bits",
				 event_spec_title(&request->spec).text, period, width);
	if (group->core && group->core->lbr_depth && plan->sampling->depth > group->core->lbr_depth)
		return error_set(err, PEBT_EINVAL, "this CPU's LBR has only %u entries",
				 group->core->lbr_depth);
	/* BTS is Intel's. Other CPUs would accept its event, and give samples with no branch. */
	if (plan->sampling->mode == MODE_BTS && !plan->cpu.is_intel)
		return error_set(err, PEBT_EUNSUPPORTED, "this machine has no BTS");
	return 0;
}

/* Some cores give the source of a load only if mem-loads-aux comes before it in its group. */
static int join_behind_auxiliary(struct group *group, struct attr_request *request,
				 struct pebt_error *err)
{
	const struct event_spec spec = { .name = AUXILIARY_EVENT,
					 .privilege = request->spec.privilege,
					 .is_member = true };
	uint32_t origin = group->origin;
	struct attr_request auxiliary;
	int refusal, ret = make_request(group, &spec, &auxiliary, err);

	if (ret == 0)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "this CPU needs the event " AUXILIARY_EVENT
				 ", which the kernel lacks");
	group->origin = NOT_REQUESTED;
	if (ret > 0)
		ret = join(group, &auxiliary, &refusal, err);
	group->origin = origin;
	request->is_follower = true;
	return ret < 0 ? ret : join(group, request, &refusal, err);
}

static int too_many_counters(const struct perf_plan *plan, const char *name, struct pebt_error *err)
{
	if (!plan->cpu.counters)
		return error_set(err, PEBT_EINVAL, "too many counters: none is left for %s", name);
	return error_set(err, PEBT_EINVAL,
			 "too many counters: none is left for %s (this CPU has %u general and %u "
			 "fixed ones, and some events can use only a few)",
			 name, plan->cpu.counters, plan->cpu.fixed_counters);
}

static int join_as_member(struct group *group, struct attr_request *request, uint32_t privilege,
			  struct pebt_error *err)
{
	struct group alone = { .plan = group->plan, .cpus = group->cpus };
	struct perf_event_attr attr;
	int refusal, ret;

	if (group->count == MAX_GROUP_SIZE)
		return error_set(err, PEBT_EINVAL, "a group has at most %d events", MAX_GROUP_SIZE);
	if (!request->spec.privilege && (request->encoding.is_core || !request->encoding.pmu))
		request->spec.privilege = privilege;
	ret = join(group, request, &refusal, err);
	if (ret == 0 || (refusal != EINVAL && refusal != ENOSPC) ||
	    perf_attr_negotiate(request,
				(struct attr_trial){ .run = try_joining, .context = &alone }, &attr,
				&refusal, err) < 0)
		return ret;
	if (request->encoding.is_core && !group->is_led_by_ibs)
		return too_many_counters(group->plan, event_spec_title(&request->spec).text, err);
	return error_set(err, PEBT_EINVAL, "the kernel does not let %s be in that group",
			 event_spec_title(&request->spec).text);
}

/* Gives 1, or 0 if the group has no place on this core type. */
static int fill_group(struct group *group, const struct event_spec *specs, size_t count,
		      struct pebt_error *err)
{
	struct attr_request first, member;
	int refusal = 0, ret = make_request(group, specs, &first, err);
	const char *cpus;

	if (ret <= 0)
		return ret;
	first.reads_group = count > 1;
	group->is_led_by_ibs = perf_attr_uses_ibs(&first);
	cpus = group->core_type ? group->core->cpus : NULL;
	if (first.encoding.pmu && !first.encoding.is_core)
		cpus = first.encoding.pmu->cpus;
	group->is_on_all_cpus = !cpus && !group->plan->sampling->target.cpus;
	ret = target_list_cpus(group->plan->sampling->target, cpus, &group->cpus, err);
	if (ret < 0 || !group->cpus.count)
		return ret;
	ret = check_limits(group, &first, err);
	if (ret == 0)
		ret = join(group, &first, &refusal, err);
	if (refusal == ENODATA)
		ret = join_behind_auxiliary(group, &first, err);
	for (size_t i = 1; i < count && ret >= 0; i++) {
		group->origin++;
		ret = make_request(group, &specs[i], &member, err);
		if (ret > 0)
			ret = join_as_member(group, &member, first.spec.privilege, err);
	}
	return ret < 0 ? ret : 1;
}

static bool depends_on_core_type(const struct pmus *pmus, const struct event_spec *specs,
				 size_t count)
{
	for (size_t i = 0; pmus->core_count > 1 && i < count; i++) {
		struct event_spec spec = specs[i];
		struct event_encoding encoding;

		if (event_resolve(&spec, pmus, pmus->all.items, &encoding, NULL) <= 0 ||
		    encoding.is_core)
			return true;
	}
	return false;
}

static void drop_from(struct perf_plan *plan, size_t count)
{
	while (plan->events.count > count) {
		u32_array *cpus = &plan->events.items[--plan->events.count].cpus;

		array_free(cpus);
	}
}

/* An event that is written with one PMU's name, as in cpu_atom/cycles/, is meant for that one. */
static void note_missing_core_types(const struct perf_plan *plan, const struct event_spec *specs,
				    size_t count)
{
	const struct pmus *pmus = plan->sampling->pmus;

	for (size_t i = 0; i < count; i++) {
		for (size_t type = 0; type < pmus->core_count && !pmus_find(pmus, specs[i].name);
		     type++) {
			const struct pmu *core = pmus_core(pmus, type);
			struct event_spec spec = specs[i];
			struct event_encoding encoding;

			if (event_resolve(&spec, pmus, core, &encoding, NULL) == 0)
				note(plan->notes, "%s has no event %s, so CPUs %s go without it",
				     core->name, event_spec_title(&spec).text, core->cpus);
		}
	}
}

static int plan_group(struct perf_plan *plan, const struct event_spec *specs, size_t count,
		      struct pebt_error *err)
{
	const struct pmus *pmus = plan->sampling->pmus;
	bool by_type = depends_on_core_type(pmus, specs, count);
	size_t before = plan->events.count;
	int ret = 0;

	for (size_t i = 0; ret >= 0 && i < (by_type ? pmus->core_count : 1); i++) {
		struct group group = {
			.plan = plan,
			.core = pmus_core(pmus, i),
			.core_type = by_type ? pmus->all.items[i].name : NULL,
			.origin = (uint32_t)(specs - plan->sampling->events),
		};

		ret = fill_group(&group, specs, count, err);
		array_free(&group.cpus);
	}
	if (ret >= 0 && plan->events.count == before)
		ret = error_set(err, PEBT_EUNSUPPORTED, "%s no PMU that counts %s",
				plan->sampling->target.cpus ? "those CPUs have"
							    : "this machine has",
				event_spec_title(specs).text);
	if (ret < 0)
		drop_from(plan, before);
	else if (by_type)
		note_missing_core_types(plan, specs, count);
	return ret < 0 ? ret : 0;
}

/* The kernel's check passes over what is disabled, unless it is a leader that exec will enable. */
static struct perf_event_attr for_joint_trial(struct perf_event_attr attr, bool is_leader)
{
	attr.inherit = 0;
	attr.disabled = attr.enable_on_exec = is_leader;
	return attr;
}

/* Whether the last event fits once it goes without its branch stack. */
static bool is_filter_at_fault(const struct perf_plan *plan, struct perf_event_attr *attrs,
			       size_t count, uint32_t cpu)
{
	struct perf_event_attr *last = &attrs[count - 1];

	if (!last->branch_sample_type)
		return false;
	last->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
	last->branch_sample_type = 0;
	return !plan->try_group(attrs, count, cpu, plan->context);
}

/*
 * Events that do not fit on the counters together still open, and then take turns. The kernel
 * checks the fit only within a group, so a core type's events are tried as if they were one.
 */
static int check_counters(const struct perf_plan *plan, const char *core_type,
			  struct pebt_error *err)
{
	struct perf_event_attr attrs[MAX_GROUP_SIZE];
	size_t count = 0;

	array_each (event, &plan->events) {
		int failure;

		if (!event->is_core || event->core_type != core_type)
			continue;
		if (count == MAX_GROUP_SIZE)
			return too_many_counters(plan, event->name, err);
		attrs[count] = for_joint_trial(event->attr, count == 0);
		failure = plan->try_group(attrs, ++count, event->cpus.items[0], plan->context);
		if (failure != EINVAL && failure != ENOSPC)
			continue;
		if (is_filter_at_fault(plan, attrs, count, event->cpus.items[0]))
			return error_set(err, PEBT_EUNSUPPORTED,
					 "a core has one branch filter at a time, and that of %s "
					 "differs from an "
					 "earlier event's in its kinds or its privilege",
					 event->name);
		return too_many_counters(plan, event->name, err);
	}
	return 0;
}

static int check_whole(const struct perf_plan *plan, struct pebt_error *err)
{
	const struct pmus *pmus = plan->sampling->pmus;
	bool has_branches = !plan->sampling->branch_filter;
	int ret = check_counters(plan, NULL, err);

	for (size_t i = 0; i < pmus->core_count && ret == 0; i++)
		ret = check_counters(plan, pmus->all.items[i].name, err);
	for (size_t i = 0; i < plan->events.count; i++)
		has_branches |= plan->events.items[i].attr.branch_sample_type != 0;
	if (ret == 0 && !has_branches)
		return error_set(err, PEBT_EUNSUPPORTED, "this machine gives %s no branch stacks",
				 event_spec_title(plan->sampling->events).text);
	return ret;
}

int perf_plan_events(struct perf_plan *plan, struct pebt_error *err)
{
	const struct sampling *sampling = plan->sampling;
	struct pebt_error first_problem = { 0 };

	for (size_t first = 0, end; first < sampling->event_count; first = end) {
		const struct event_spec *spec = &sampling->events[first];
		struct pebt_error problem;
		int ret;

		for (end = first + 1;
		     end < sampling->event_count && sampling->events[end].is_member;)
			end++;
		ret = plan_group(plan, spec, end - first, &problem);
		if (ret < 0 && (!spec->is_optional || ret == -PEBT_ENOMEM))
			return error_copy(err, &problem);
		if (ret < 0 && !first_problem.code)
			first_problem = problem;
	}
	if (!plan->events.count)
		return error_copy(err, &first_problem);
	if (first_problem.code)
		note(plan->notes, "some events are left out: %s", first_problem.text);
	return check_whole(plan, err);
}

/* A CPU may come online while the target runs, and a process may map something there. */
static int add_offline_cpus(struct planned_event *event, struct pebt_error *err)
{
	struct buffer storage = { 0 };
	const char *list =
		read_system_file(&storage, "%s/devices/system/cpu/present", sysfs_root());
	size_t online = event->cpus.count;
	u32_array present = { 0 };
	int ret = target_list_cpus((struct target){ 0 }, list, &present, err);

	for (size_t i = 0; i < present.count && ret == 0; i++)
		if (!cpu_list_holds(&event->cpus, present.items[i]) &&
		    !array_append(&event->cpus, present.items[i]))
			ret = error_no_memory(err);
	event->offline_cpus = event->cpus.count - online;
	array_free(&present);
	buffer_free(&storage);
	return ret;
}

static int add_dummy(struct perf_plan *plan, struct pebt_error *err)
{
	struct sampling sampling = { .pmus = plan->sampling->pmus,
				     .target = plan->sampling->target };
	const struct attr_request request = {
		.sampling = &sampling,
		.spec = { .name = "dummy", .privilege = PEBT_COUNTS_USER, .period = 1 },
		.encoding = { .type = EVENT_TYPE_SOFTWARE, .config = { EVENT_DUMMY } },
		.is_sampled = true,
	};
	struct group group = { .plan = plan, .origin = NOT_REQUESTED };
	int refusal, ret;

	sampling.target.cpus = NULL;
	ret = target_list_cpus(sampling.target, NULL, &group.cpus, err);
	if (ret == 0)
		ret = join(&group, &request, &refusal, err);
	array_free(&group.cpus);
	return ret < 0 ? ret : add_offline_cpus(&plan->events.items[plan->events.count - 1], err);
}

int perf_plan_sideband(struct perf_plan *plan, struct pebt_error *err)
{
	const struct sampling *sampling = plan->sampling;
	const struct planned_event *first = plan->events.count ? plan->events.items : NULL;
	bool first_will_do = first && first->is_on_all_cpus && first->attr.sample_period &&
			     (first->attr.inherit || sampling->target.is_everything);
	int ret = first_will_do ? 0 : add_dummy(plan, err);
	struct perf_event_attr *attr;

	if (ret < 0)
		return ret;
	attr = &plan->events.items[first_will_do ? 0 : plan->events.count - 1].attr;
	perf_attr_add_sideband(attr, sampling->memory);
	attr->context_switch = sampling->waits != WAITS_NONE;
	return 0;
}

void perf_plan_free(struct perf_plan *plan)
{
	drop_from(plan, 0);
	array_free(&plan->events);
	arena_free(&plan->names);
}
