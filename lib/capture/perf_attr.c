/* SPDX-License-Identifier: MIT */
#include "capture/perf_attr.h"

#include <errno.h>
#include <inttypes.h>

#include "base/error.h"
#include "capture/system_files.h"
#include "decode/perf_abi.h"
#include "model/registers.h"

enum {
	MAX_PRECISION = 3,
	DEFAULT_FREQUENCY = 4000,
	MEMORY_FIELDS = SAMPLE_ADDR | SAMPLE_WEIGHT | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION,
	/* Old headers lack the attribute's build_id bit. */
	FLAGS_OFFSET = 40,
	BUILD_ID_BIT = 34,
};

/* What newer kernels add, newest first. */
enum extras {
	EXTRAS_LOST_TOTALS,
	EXTRAS_BUILD_IDS,
	EXTRAS_NONE,
};

struct attempt {
	uint32_t privilege;
	int precision;
	enum extras extras;
};

static void set_build_id(struct perf_event_attr *attr)
{
	uint8_t *flags = (uint8_t *)attr + FLAGS_OFFSET;

	store_le(flags, load_le(flags, sizeof(uint64_t)) | UINT64_C(1) << BUILD_ID_BIT,
		 sizeof(uint64_t));
}

static struct perf_event_attr make_attr(const struct event_spec *spec,
					const struct sampling *sampling, uint32_t pmu,
					struct attempt attempt)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmu && spec->type == PERF_TYPE_RAW ? pmu : spec->type,
		.config =
			spec->config | (spec->type == PERF_TYPE_HARDWARE ? (uint64_t)pmu << 32 : 0),
		.sample_period = sampling->period ? sampling->period : sampling->frequency,
		.freq = !sampling->period,
		.sample_type = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME |
			       SAMPLE_CPU | (sampling->period ? 0 : SAMPLE_PERIOD) |
			       (sampling->branches ? SAMPLE_BRANCH_STACK : 0) |
			       (sampling->memory ? MEMORY_FIELDS : 0) |
			       (sampling->registers ? SAMPLE_REGS_INTR : 0),
		.sample_regs_intr = sampling->registers ? GENERAL_REGISTERS : 0,
		.read_format = READ_TIME_ENABLED | READ_TIME_RUNNING |
			       (attempt.extras == EXTRAS_LOST_TOTALS ? READ_LOST : 0),
		.branch_sample_type = sampling->branches ? PERF_SAMPLE_BRANCH_ANY : 0,
		.precise_ip = (unsigned)attempt.precision & 3,
		.exclude_user = !(attempt.privilege & PEBT_COUNTS_USER),
		.exclude_kernel = !(attempt.privilege & PEBT_COUNTS_KERNEL),
		.exclude_hv = attempt.privilege != (PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL),
		.disabled = 1,
		.enable_on_exec = target_is_command(sampling->target),
		.inherit = !sampling->target.is_everything,
		.sample_id_all = 1,
	};

	if (attempt.extras != EXTRAS_NONE)
		set_build_id(&attr);
	return attr;
}

static int explain(const struct event_spec *spec, const struct sampling *sampling, int failure,
		   struct pebt_error *err)
{
	int64_t paranoia;

	if (failure == ENOENT || failure == ENODEV)
		return error_set(err, PEBT_EUNSUPPORTED, "this machine has no PMU that counts %s",
				 spec->name);
	if (failure == ENOSYS)
		return error_set(err, PEBT_EUNSUPPORTED, "this kernel has no perf_event_open");
	if (failure == EACCES &&
	    read_system_number(&paranoia, "/proc/sys/kernel/perf_event_paranoid"))
		return error_set(
			err, PEBT_EUNSUPPORTED,
			"perf_event_open is not allowed (kernel.perf_event_paranoid is %d)",
			(int)paranoia);
	if (failure == EACCES || failure == EPERM)
		return error_set(err, PEBT_EUNSUPPORTED, "perf_event_open is not allowed here");
	if ((failure == EOPNOTSUPP || failure == EINVAL) &&
	    (sampling->branches || spec->precision > 0))
		return error_set(err, PEBT_EUNSUPPORTED, "this machine gives %s no %s", spec->name,
				 sampling->branches ? "branch stacks"
						    : "samples of that precision");
	errno = failure;
	return error_errno(err, "perf_event_open refuses %s", spec->name);
}

/* Moves to the next best attempt that this failure leaves hope for. */
static bool step_down(const struct event_spec *spec, int failure, struct attempt *attempt)
{
	if (failure == EACCES || failure == EPERM) {
		if (spec->privilege || attempt->privilege == PEBT_COUNTS_USER)
			return false;
		attempt->privilege = PEBT_COUNTS_USER;
		return true;
	}
	if (failure != EINVAL && failure != EOPNOTSUPP)
		return false;
	if (failure == EINVAL && attempt->extras != EXTRAS_NONE) {
		attempt->extras++;
		return true;
	}
	attempt->extras = EXTRAS_LOST_TOTALS;
	return spec->precision < 0 && attempt->precision-- > 0;
}

int perf_attr_negotiate(const struct event_spec *spec, const struct sampling *sampling,
			uint32_t pmu, struct attr_trial trial, struct perf_event_attr *attr,
			struct pebt_error *err)
{
	struct attempt attempt = { spec->privilege, spec->precision, EXTRAS_LOST_TOTALS };
	int failure;

	if (!spec->privilege)
		attempt.privilege = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL;
	if (spec->precision < 0)
		attempt.precision = MAX_PRECISION;
	/* A software event opens at any precision, and has none. */
	if (spec->type == PERF_TYPE_SOFTWARE)
		attempt.precision = 0;
	do {
		*attr = make_attr(spec, sampling, pmu, attempt);
		failure = trial.run(attr, trial.context);
	} while (failure && step_down(spec, failure, &attempt));
	return failure ? explain(spec, sampling, failure, err) : 0;
}

const char *perf_attr_name(const struct event_spec *spec, const struct perf_event_attr *attr,
			   const char *core_type, struct arena *arena)
{
	const char *level = attr->exclude_kernel ? "u" : attr->exclude_user ? "k" : "";
	int precision = (int)attr->precise_ip;

	if (core_type)
		return arena_printf(arena, "%s/%s/%s%.*s", core_type, spec->name, level, precision,
				    "ppp");
	return arena_printf(arena, "%s%s%s%.*s", spec->name, *level || precision ? ":" : "", level,
			    precision, "ppp");
}

int perf_attr_fill_defaults(struct sampling *sampling, struct pebt_error *err)
{
	static const struct event_spec cycles = { "cycles", PERF_TYPE_HARDWARE,
						  PERF_COUNT_HW_CPU_CYCLES, 0, -1 };
	int64_t most;

	if (!sampling->event_count) {
		sampling->events = &cycles;
		sampling->event_count = 1;
	}
	if (!read_system_number(&most, "/proc/sys/kernel/perf_event_max_sample_rate") || most <= 0)
		most = INT64_MAX;
	if (sampling->frequency > (uint64_t)most)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "kernel.perf_event_max_sample_rate allows only %" PRId64 " Hz",
				 most);
	if (!sampling->period && !sampling->frequency)
		sampling->frequency = min_u64(DEFAULT_FREQUENCY, (uint64_t)most);
	return 0;
}
