/* SPDX-License-Identifier: MIT */
/*
 * What a redaction does with each field of the public structs. A field that has no rule is dropped,
 * and a test fails until it is given one.
 */
#include "edit/redaction.h"

#include <pebt/recording.h>
#include <pebt/sample.h>
#include <string.h>

/* clang-format off */
#define RULE(how, member, private_kind) \
	{ .treatment = (how), .kind = (private_kind), .offset = offsetof(struct OWNER, member), \
	  .size = sizeof((struct OWNER){ 0 }.member) }
#define PUBLIC(member) RULE(TREATMENT_PUBLIC, member, 0)
#define PRIVATE(member, kind) RULE(TREATMENT_PRIVATE, member, PRIVATE_##kind)
#define REWRITTEN(member) RULE(TREATMENT_REWRITTEN, member, 0)

#define OWNER pebt_recording
const struct field_rule recording_rules[] = {
	PUBLIC(size), PUBLIC(id), PUBLIC(source), PUBLIC(time_origin), PUBLIC(start_time),
	PUBLIC(event_count), PUBLIC(omission_count), PUBLIC(ending), PUBLIC(ending_code),
	PUBLIC(isa), PRIVATE(command, COMMAND), PRIVATE(host, HOST),
	PRIVATE(kernel, HOST), /* its release often names the company that built it */
	REWRITTEN(flags), REWRITTEN(tool), REWRITTEN(cpu), REWRITTEN(events), REWRITTEN(omissions),
	REWRITTEN(key_id), REWRITTEN(within), REWRITTEN(regions), PUBLIC(region_count),
	PRIVATE(commit, COMMIT), PRIVATE(parent_commit, COMMIT), PRIVATE(commit_time, COMMIT),
	PRIVATE(is_modified, COMMIT), REWRITTEN(labels), PRIVATE(label_count, LABELS),
	REWRITTEN(settings), PUBLIC(setting_count),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_cpu
const struct field_rule cpu_rules[] = {
	PUBLIC(size), PUBLIC(architecture), PUBLIC(vendor), PUBLIC(brand), PUBLIC(identifier),
	PUBLIC(family), PUBLIC(model), PUBLIC(stepping), PUBLIC(count), PUBLIC(pebs_format),
	PUBLIC(pebs_groups), PUBLIC(pebs_trap), PUBLIC(lbr_format), PUBLIC(lbr_depth),
	PUBLIC(perf_capabilities), PUBLIC(tsc_zero), PUBLIC(tsc_mult), PUBLIC(tsc_shift),
	PUBLIC(core_type_count), REWRITTEN(core_types),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_core_type
const struct field_rule core_type_rules[] = {
	PUBLIC(size), PUBLIC(name), PUBLIC(cpus), PUBLIC(lbr_depth), PUBLIC(perf_capabilities),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_event
const struct field_rule event_rules[] = {
	PUBLIC(size), PUBLIC(core_type), PUBLIC(type), PUBLIC(config2), PUBLIC(period),
	PUBLIC(frequency), PUBLIC(precision), PUBLIC(privilege), PUBLIC(branch_source),
	PUBLIC(branch_filter), PUBLIC(group), PUBLIC(time_enabled), PUBLIC(time_running),
	PUBLIC(details), PUBLIC(model),
	REWRITTEN(name), REWRITTEN(config), REWRITTEN(config1), REWRITTEN(perf_attr),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_omission
const struct field_rule omission_rules[] = {
	PUBLIC(size), PUBLIC(what), PUBLIC(count),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_region
const struct field_rule region_rules[] = {
	PUBLIC(size), PUBLIC(parent), PUBLIC(entries), REWRITTEN(name),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_label
const struct field_rule label_rules[] = {
	PUBLIC(size), PUBLIC(key), PUBLIC(value),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_object
const struct field_rule object_rules[] = {
	PUBLIC(size), PUBLIC(build_id), REWRITTEN(path), REWRITTEN(anchor),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_sample
const struct field_rule sample_rules[] = {
	PUBLIC(size), PUBLIC(recording), PUBLIC(event), PUBLIC(cpu), PUBLIC(pid), PUBLIC(tid),
	PUBLIC(privilege), PUBLIC(exact), PUBLIC(time), PUBLIC(ip), PUBLIC(ip_mapping),
	PUBLIC(period), PUBLIC(branch_count), PUBLIC(frame_count), PUBLIC(counter_count),
	PUBLIC(hw_index), PUBLIC(data_source), PUBLIC(raw_data_source), PUBLIC(latency),
	PUBLIC(instruction_latency), PUBLIC(retire_latency), PUBLIC(transaction),
	PUBLIC(counter_mask), PUBLIC(tsc), PUBLIC(repeat), PUBLIC(data_page_size),
	PUBLIC(code_page_size), PUBLIC(cgroup), PUBLIC(time_enabled), PUBLIC(time_running),
	PUBLIC(region), PUBLIC(calls),
	PRIVATE(comm, COMMS), PRIVATE(data_address, DATA), PRIVATE(data_mapping, DATA),
	PRIVATE(physical_address, DATA),
	REWRITTEN(has), REWRITTEN(branches), REWRITTEN(frames), REWRITTEN(counters),
	REWRITTEN(registers), REWRITTEN(user_registers),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_branch
const struct field_rule branch_rules[] = {
	PUBLIC(from), PUBLIC(to), PUBLIC(flags), PUBLIC(from_mapping), PUBLIC(to_mapping),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_frame
const struct field_rule frame_rules[] = {
	PUBLIC(mapping), REWRITTEN(address),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_counter
const struct field_rule counter_rules[] = {
	PUBLIC(event), PUBLIC(id), PUBLIC(value), PUBLIC(lost),
	{ 0 },
};
#undef OWNER

#define OWNER pebt_sideband
const struct field_rule sideband_rules[] = {
	PUBLIC(size), PUBLIC(recording), PUBLIC(type), PUBLIC(event), PUBLIC(cpu), PUBLIC(pid),
	PUBLIC(tid), PUBLIC(parent_pid), PUBLIC(parent_tid), PUBLIC(time), PUBLIC(start),
	PUBLIC(length), PUBLIC(offset), PUBLIC(object), PUBLIC(protection), PUBLIC(map_flags),
	PUBLIC(count), PUBLIC(time_enabled), PUBLIC(time_running),
	PRIVATE(device_major, FILES), PRIVATE(device_minor, FILES), PRIVATE(inode, FILES),
	PRIVATE(generation, FILES),
	REWRITTEN(has), REWRITTEN(flags), REWRITTEN(name),
	{ 0 },
};
#undef OWNER
/* clang-format on */

static bool is_zero(const char *bytes, size_t size)
{
	while (size && !bytes[size - 1])
		size--;
	return !size;
}

void copy_allowed_fields(struct privacy *privacy, const struct field_rule *rules, void *to,
			 const void *from)
{
	for (const struct field_rule *rule = rules; rule->treatment; rule++) {
		const char *value = (const char *)from + rule->offset;

		if (rule->treatment == TREATMENT_PUBLIC ||
		    (rule->treatment == TREATMENT_PRIVATE &&
		     !privacy_removes(privacy, rule->kind, !is_zero(value, rule->size))))
			memcpy((char *)to + rule->offset, value, rule->size);
	}
}
