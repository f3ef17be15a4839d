/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* A kernel counter skips the checks of the system call, so no request reaches perf unchecked. */
#include <linux/log2.h>
#include <linux/security.h>

#include "session.h"

#define BRANCH_KINDS                                                                               \
	(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |    \
	 PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ABORT_TX | PERF_SAMPLE_BRANCH_IN_TX |    \
	 PERF_SAMPLE_BRANCH_NO_TX | PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_CALL_STACK |      \
	 PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL)

#define ALWAYS_SAMPLED                                                                             \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* Not WEIGHT_STRUCT: the kernel leaves parts of that unwritten, and does not say which. */
#define MEMORY_FIELDS                                                                              \
	(PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)

enum {
	MAX_PRECISION = 3,
	MIN_CLOCK_PERIOD_NS = 10000,
	/* A branch count with a period of 1 would choose BTS, which never calls a handler. */
	MIN_COUNTER_PERIOD = 2,
};

/* Other PMUs take addresses in their config words, or never interrupt. */
static bool is_allowed_event(const struct pebt_device_config *config)
{
	switch (config->type) {
	case PERF_TYPE_SOFTWARE:
		return config->config <= PERF_COUNT_SW_TASK_CLOCK && !config->config1 &&
		       !config->precision;
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_HW_CACHE:
		return config->config <= U32_MAX && !config->config1;
	default:
		return config->type == PERF_TYPE_RAW;
	}
}

static bool is_allowed_period(const struct pebt_device_config *config)
{
	if (config->flags & PEBT_CONFIG_FREQUENCY)
		return config->period && config->period <= PEBT_DEVICE_MAX_FREQUENCY;
	return config->period <= S64_MAX &&
	       config->period >= (config->type == PERF_TYPE_SOFTWARE ? MIN_CLOCK_PERIOD_NS
								     : MIN_COUNTER_PERIOD);
}

static bool is_allowed_target(const struct pebt_device_config *config)
{
	if (config->pid)
		return config->pid > 0 && !config->cpu_mask_size;
	return !(config->flags & PEBT_CONFIG_START_ON_EXEC);
}

static bool is_valid(const struct pebt_device_config *config)
{
	return !(config->flags & ~PEBT_KNOWN_FLAGS) &&
	       config->flags & (PEBT_CONFIG_USER | PEBT_CONFIG_KERNEL) &&
	       is_allowed_target(config) && is_allowed_event(config) && is_allowed_period(config) &&
	       config->precision <= MAX_PRECISION &&
	       !(config->branch_filter & ~(BRANCH_KINDS | PERF_SAMPLE_BRANCH_TYPE_SAVE)) &&
	       !config->branch_filter == !(config->branch_filter & BRANCH_KINDS) &&
	       config->depth <= PEBT_DEVICE_MAX_DEPTH &&
	       !(config->registers & ~PEBT_DEVICE_REGISTERS) && is_power_of_2(config->ring_size) &&
	       config->ring_size >= PEBT_DEVICE_MIN_RING_SIZE &&
	       config->ring_size <= PEBT_DEVICE_MAX_RING_SIZE;
}

int pebt_config_to_attr(const struct pebt_device_config *config, struct perf_event_attr *attr)
{
	bool user = config->flags & PEBT_CONFIG_USER, kernel = config->flags & PEBT_CONFIG_KERNEL;

	if (!is_valid(config))
		return -EINVAL;
	if (config->registers && security_locked_down(LOCKDOWN_PERF))
		return -EPERM;
	memset(attr, 0, sizeof(*attr));
	attr->size = sizeof(*attr);
	attr->type = config->type;
	attr->config = config->config;
	attr->config1 = config->config1;
	attr->sample_period = config->period;
	attr->freq = !!(config->flags & PEBT_CONFIG_FREQUENCY);
	attr->precise_ip = config->precision;
	attr->exclude_user = !user;
	attr->exclude_kernel = !kernel;
	attr->exclude_hv = !(user && kernel);
	attr->inherit = !!config->pid;
	attr->disabled = attr->enable_on_exec = !!(config->flags & PEBT_CONFIG_START_ON_EXEC);
	attr->sample_id_all = 1;
	attr->sample_regs_intr = config->registers;
	attr->sample_type = ALWAYS_SAMPLED |
			    (config->flags & PEBT_CONFIG_MEMORY ? MEMORY_FIELDS : 0) |
			    (config->branch_filter ? PERF_SAMPLE_BRANCH_STACK : 0) |
			    (config->registers ? PERF_SAMPLE_REGS_INTR : 0);
	/* perf_event_open would add the privilege bits. Without them, every stack is empty. */
	if (config->branch_filter)
		attr->branch_sample_type = config->branch_filter |
					   (user ? PERF_SAMPLE_BRANCH_USER : 0) |
					   (kernel ? PERF_SAMPLE_BRANCH_KERNEL : 0);
	return 0;
}
