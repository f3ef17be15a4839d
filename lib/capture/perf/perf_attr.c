/* SPDX-License-Identifier: MIT */
#include "capture/perf/perf_attr.h"

#include <errno.h>
#include <inttypes.h>

#include "base/error.h"
#include "capture/system/machine.h"
#include "capture/system/system_files.h"
#include "decode/perf_abi.h"
#include "decode/registers.h"
#include "model/events.h"
#include "symbols/unwind/unwind.h"

enum {
	BOTH_LEVELS = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL,
	/* Old headers lack the attribute's build_id bit. */
	FLAGS_OFFSET = 40,
	BUILD_ID_BIT = 34,
	PERIOD_THAT_ANY_COUNTER_TAKES = 1000003,
	EXACT_IP_PRECISION = 2,
	IBS_SOFTWARE_FILTER = 1, /* the term swfilt, in config2 */
};

/* Optional parts of an attribute. Each step leaves out those that came with a newer kernel. */
enum extras {
	EXTRAS_LOST_TOTALS,
	EXTRAS_BUILD_IDS_AND_SPLIT_LATENCY,
	EXTRAS_NONE,
};

struct attempt {
	uint32_t privilege;
	int precision;
	enum extras extras;
	bool omits_pmu_type; /* from the high half of a generic event */
};

/* Only PEBS or IBS gives the fields of a memory access. */
static bool needs_precision(const struct attr_request *request)
{
	return request->spec.precision ||
	       (request->is_sampled && request->encoding.is_core && request->sampling->memory);
}

static const struct pmu *ibs_pmu_of(const struct attr_request *request)
{
	const struct pmu *pmu = request->encoding.pmu;

	if (pmu && request->encoding.is_core)
		return request->is_sampled && needs_precision(request)
			       ? pmus_find(request->sampling->pmus, "ibs_op")
			       : NULL;
	return pmu && strncmp(pmu->name, "ibs_", strlen("ibs_")) == 0 ? pmu : NULL;
}

bool perf_attr_uses_ibs(const struct attr_request *request)
{
	return ibs_pmu_of(request);
}

/* IBS samples every privilege level. Newer kernels can drop the unwanted samples in software. */
static bool has_ibs_filter(const struct attr_request *request)
{
	return ibs_pmu_of(request) && pmu_has_term(ibs_pmu_of(request), "swfilt");
}

static bool is_generic(const struct event_encoding *encoding)
{
	return encoding->type == EVENT_TYPE_HARDWARE || encoding->type == EVENT_TYPE_CACHE;
}

static void set_build_id(struct perf_event_attr *attr)
{
	uint8_t *flags = (uint8_t *)attr + FLAGS_OFFSET;

	store_le(flags, load_le(flags, sizeof(uint64_t)) | UINT64_C(1) << BUILD_ID_BIT,
		 sizeof(uint64_t));
}

/*
 * The recording's filter applies only to events that can have branch stacks. IBS has none, though
 * Linux 6.1 takes the request and gives empty ones.
 */
static uint64_t branch_filter_of(const struct attr_request *request)
{
	const struct event_spec *spec = &request->spec;
	uint64_t filter = spec->branch_filter;

	if (perf_attr_uses_ibs(request))
		return 0;
	if (!filter && request->encoding.is_core && !spec->has_no_branches)
		filter = request->sampling->branch_filter;
	if (filter && branch_filter_names_no_kind(filter))
		filter |= BRANCH_FILTER_ANY;
	return filter;
}

static uint64_t memory_fields(const struct attr_request *request, enum extras extras)
{
	if (!request->sampling->memory)
		return request->sampling->mode == MODE_BTS ? SAMPLE_ADDR : 0;
	return SAMPLE_ADDR | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION |
	       (extras == EXTRAS_NONE ? SAMPLE_WEIGHT : SAMPLE_WEIGHT_STRUCT);
}

/*
 * PEBS records are gathered in batches if the period is fixed, the wake-up is by bytes, and no
 * field needs an interrupt. So nothing is asked for that is not needed.
 */
static void add_sampling(const struct attr_request *request, enum extras extras,
			 struct perf_event_attr *attr)
{
	const struct sampling *sampling = request->sampling;
	const struct event_spec *spec = &request->spec;
	bool has_own_rate = spec->period || spec->frequency;
	uint64_t period = has_own_rate ? spec->period : sampling->period;

	attr->freq = !period;
	attr->sample_period = period         ? period
			      : has_own_rate ? spec->frequency
					     : sampling->frequency;
	attr->branch_sample_type = branch_filter_of(request);
	attr->sample_regs_intr = sampling->registers ? GENERAL_REGISTERS : 0;
	attr->sample_regs_user = sampling->stack_size ? UNWINDING_REGISTERS : 0;
	attr->sample_stack_user = sampling->stack_size;
	/* Newer kernels ask for privilege unless this is set too. */
	attr->exclude_callchain_kernel = sampling->call_chains && attr->exclude_kernel;
	attr->sample_type |=
		SAMPLE_IP | (sampling->stack_size ? SAMPLE_REGS_USER | SAMPLE_STACK_USER : 0U) |
		(period ? 0U : SAMPLE_PERIOD) |
		(attr->branch_sample_type ? SAMPLE_BRANCH_STACK : 0U) |
		(sampling->registers ? SAMPLE_REGS_INTR : 0U) |
		(sampling->call_chains ? SAMPLE_CALLCHAIN : 0U) |
		(request->reads_group ? SAMPLE_READ : 0U) | memory_fields(request, extras);
	attr->read_format |= (request->reads_group ? READ_GROUP : 0U) |
			     (extras == EXTRAS_LOST_TOTALS ? READ_LOST : 0U);
}

static struct perf_event_attr make_attr(const struct attr_request *request, struct attempt attempt,
					bool may_inherit)
{
	struct target target = request->sampling->target;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = request->encoding.type,
		.config = request->encoding.config[0],
		.config1 = request->encoding.config[1],
		.config2 = request->encoding.config[2],
		.sample_type = SAMPLE_IDENTIFIER | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU,
		.read_format = READ_TIME_ENABLED | READ_TIME_RUNNING | READ_ID,
		.precise_ip = (unsigned)attempt.precision & 3,
		.exclude_user = !(attempt.privilege & PEBT_COUNTS_USER),
		.exclude_kernel = !(attempt.privilege & PEBT_COUNTS_KERNEL),
		.exclude_hv = attempt.privilege != BOTH_LEVELS,
		.disabled = !request->is_follower,
		.enable_on_exec = !request->is_follower && target_is_command(target),
		.inherit = may_inherit && !target.is_everything,
		.watermark = 1,
		.sample_id_all = 1,
	};

	if (attempt.omits_pmu_type)
		attr.config &= UINT32_MAX;
	if (attempt.privilege != BOTH_LEVELS && has_ibs_filter(request))
		attr.config2 |= IBS_SOFTWARE_FILTER;
	if (request->is_sampled)
		add_sampling(request, attempt.extras, &attr);
	if (attempt.extras != EXTRAS_NONE)
		set_build_id(&attr);
	return attr;
}

static int first_precision(const struct attr_request *request)
{
	int most = request->is_level_3_taken ? EXACT_IP_PRECISION : MAX_PRECISION;

	if (!request->is_sampled || request->sampling->mode == MODE_BTS)
		return 0;
	if (request->spec.precision)
		return request->spec.precision < most ? request->spec.precision : most;
	if (!needs_precision(request) &&
	    (request->spec.has_no_precision ||
	     precision_support_of(&request->encoding) != PRECISION_KNOWN))
		return 0;
	return request->has_counters_to_itself ? MAX_PRECISION : EXACT_IP_PRECISION;
}

/* Moves to the next best attempt that this failure leaves hope for. */
static bool step_down(const struct attr_request *request, int failure, struct attempt *attempt)
{
	if (failure == EACCES || failure == EPERM) {
		/* A PMU outside the cores, such as msr, cannot count user space alone. */
		if (request->spec.privilege || attempt->privilege == PEBT_COUNTS_USER ||
		    (request->encoding.pmu && !request->encoding.is_core &&
		     !has_ibs_filter(request)))
			return false;
		attempt->privilege = PEBT_COUNTS_USER;
		return true;
	}
	/* Arm's driver in Linux 6.1 refuses a PMU's type there, but finds the PMU by the CPU. */
	if (failure == ENOENT && is_generic(&request->encoding) &&
	    request->encoding.config[0] > UINT32_MAX && !attempt->omits_pmu_type) {
		attempt->omits_pmu_type = true;
		return true;
	}
	if (failure != EINVAL && failure != EOPNOTSUPP)
		return false;
	if (failure == EINVAL && attempt->extras != EXTRAS_NONE) {
		attempt->extras++;
		return true;
	}
	attempt->extras = EXTRAS_LOST_TOTALS;
	return attempt->precision-- > (needs_precision(request) ? 1 : 0);
}

static int find_attr(const struct attr_request *request, struct attr_trial trial, bool may_inherit,
		     struct perf_event_attr *attr)
{
	struct attempt attempt = {
		.privilege = request->spec.privilege ? request->spec.privilege : BOTH_LEVELS,
		.precision = first_precision(request),
	};
	int failure;

	do {
		*attr = make_attr(request, attempt, may_inherit);
		failure = trial.run(attr, trial.context);
	} while (failure && step_down(request, failure, &attempt));
	return failure;
}

static int explain_denial(const struct attr_request *request, const struct perf_event_attr *attr,
			  struct pebt_error *err)
{
	struct target target = request->sampling->target;
	bool needs_kernel =
		!attr->exclude_kernel || attr->branch_sample_type & BRANCH_FILTER_KERNEL;
	int allowed = target.is_everything ? 0 : needs_kernel ? 1 : 2;
	int64_t level;

	if (read_system_number(&level, "/proc/sys/kernel/perf_event_paranoid") && level > allowed)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "perf_event_open is not allowed%s at kernel.perf_event_paranoid "
				 "%d (`sysctl kernel.perf_event_paranoid=%d` allows it)",
				 allowed == 0   ? " on whole CPUs"
				 : allowed == 1 ? " in the kernel"
						: "",
				 (int)level, allowed);
	return error_set(
		err, PEBT_EUNSUPPORTED, "perf_event_open is not allowed %s",
		target.pids.count ? "on that process (it needs the same user, or CAP_PERFMON)"
		: machine_is_container() ? "in this container (start it with --cap-add PERFMON)"
					 : "by this system's security policy");
}

static int refuse_precision(const struct attr_request *request, struct pebt_error *err)
{
	return error_set(err, PEBT_EINVAL,
			 "%s cannot be precise%s: this machine has no PEBS or IBS for it",
			 event_spec_title(&request->spec).text,
			 request->spec.precision ? "" : ", as data addresses need");
}

static bool opens_without_precision(struct attr_trial trial, struct perf_event_attr attr)
{
	bool was_precise = attr.precise_ip;

	attr.precise_ip = 0;
	return was_precise && !trial.run(&attr, trial.context);
}

/* The kernel gives one errno for many causes, so parts of the request are left out in turn. */
static int explain_refusal(const struct attr_request *request, struct attr_trial trial,
			   struct perf_event_attr attr, struct pebt_error *err)
{
	struct event_title title = event_spec_title(&request->spec);
	uint64_t filter = attr.branch_sample_type, period = attr.sample_period;

	attr.sample_type &= ~(uint64_t)SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = 0;
	if (filter && !trial.run(&attr, trial.context))
		return error_set(err, PEBT_EUNSUPPORTED, "this machine gives %s no branch stacks%s",
				 title.text,
				 filter == BRANCH_FILTER_ANY ? "" : " with that filter");
	if (opens_without_precision(trial, attr))
		return refuse_precision(request, err);
	attr.precise_ip = 0;
	attr.sample_period = PERIOD_THAT_ANY_COUNTER_TAKES;
	if (period && !attr.freq && !trial.run(&attr, trial.context))
		return request->sampling->mode == MODE_BTS
			       ? error_set(err, PEBT_EUNSUPPORTED, "this machine has no BTS")
			       : error_set(err, PEBT_EINVAL,
					   "this CPU does not allow %s a period of %" PRIu64,
					   title.text, period);
	attr.sample_period = attr.freq = 0;
	if (period && !trial.run(&attr, trial.context))
		return error_set(err, PEBT_EINVAL,
				 "%s cannot be sampled; read it in a group, as in -e "
				 "'{cpu-clock,%s}', or use --count",
				 title.text, title.text);
	return error_set(err, PEBT_EUNSUPPORTED, "this machine cannot count %s with those options",
			 title.text);
}

static int explain(const struct attr_request *request, struct attr_trial trial,
		   const struct perf_event_attr *attr, int failure, struct pebt_error *err)
{
	struct event_title title = event_spec_title(&request->spec);

	/* It is AMD's answer for an event that IBS cannot take. */
	if (failure == ENOENT && opens_without_precision(trial, *attr))
		return refuse_precision(request, err);
	if (failure == EINVAL && attr->exclude_hv && perf_attr_uses_ibs(request) &&
	    !has_ibs_filter(request))
		return error_set(
			err, PEBT_EUNSUPPORTED,
			"%s uses IBS, and on this kernel IBS cannot leave out the kernel or user "
			"space; it needs no u or k, and root or kernel.perf_event_paranoid 1",
			title.text);
	if (failure == ENOENT || failure == ENODEV)
		return error_set(err, PEBT_EUNSUPPORTED, "this %smachine has no PMU that counts %s",
				 cpuid_read(NULL).is_virtual ? "virtual " : "", title.text);
	if (failure == ENOSYS)
		return error_set(err, PEBT_EUNSUPPORTED, "this kernel has no perf_event_open");
	if (failure == EACCES || failure == EPERM)
		return explain_denial(request, attr, err);
	if (failure == EOPNOTSUPP || failure == EINVAL)
		return explain_refusal(request, trial, *attr, err);
	if (failure == EBUSY)
		return error_set(err, PEBT_EIO,
				 "the hardware for %s is in use by another tracer or driver",
				 title.text);
	errno = failure;
	return error_errno(err, "perf_event_open refuses %s", title.text);
}

int perf_attr_negotiate(const struct attr_request *request, struct attr_trial trial,
			struct perf_event_attr *attr, int *refusal, struct pebt_error *err)
{
	*refusal = 0;
	if (needs_precision(request) &&
	    (request->spec.has_no_precision ||
	     precision_support_of(&request->encoding) == PRECISION_IMPOSSIBLE))
		return refuse_precision(request, err);
	if (request->spec.branch_filter && perf_attr_uses_ibs(request))
		return error_set(err, PEBT_EUNSUPPORTED, "%s uses IBS, which has no branch stacks",
				 event_spec_title(&request->spec).text);
	*refusal = find_attr(request, trial, true, attr);
	if (*refusal == EINVAL && request->reads_group)
		*refusal = find_attr(request, trial, false, attr);
	return *refusal ? explain(request, trial, attr, *refusal, err) : 0;
}

const char *perf_attr_name(const struct attr_request *request, const struct perf_event_attr *attr,
			   const char *core_type, struct arena *arena)
{
	const struct event_spec *spec = &request->spec;
	const char *level = attr->exclude_kernel ? "u" : attr->exclude_user ? "k" : "";
	const char *modifiers = arena_printf(arena, "%s%.*s", level, (int)attr->precise_ip, "ppp");
	bool names_pmu =
		core_type && (!strcmp(spec->name, core_type) || !strcmp(spec->name, "cpu"));
	const char *event = *spec->label ? spec->label : names_pmu ? "" : spec->name;
	const char *terms = *spec->label ? "" : spec->terms;

	if (!modifiers)
		return NULL;
	if (core_type)
		return arena_printf(arena, "%s/%s%s%s/%s", core_type, event,
				    *event && *terms ? "," : "", terms, modifiers);
	return arena_printf(arena, "%s%s%s", event_spec_title(spec).text,
			    *modifiers && !*terms ? ":" : "", modifiers);
}
