/* SPDX-License-Identifier: MIT */
#include "export/perf_records.h"

#include "base/text.h"
#include "export/replay.h"
#include "model/events.h"
#include "model/samples.h"

#define LIST_FIELDS (SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER | SAMPLE_REGS_INTR)

enum {
	WORD_SIZE = 8,
	SIZE_OFFSET = 6,
	MAP_PRIVATE_FLAG = 2,
	KSYMBOL_BPF = 1,
};

struct word_field {
	uint64_t field;
	uint32_t has;
};

size_t perf_record_begin(struct buffer *out, uint32_t type, unsigned misc)
{
	size_t start = out->size;

	buffer_put_le(out, (uint64_t)misc << 32 | type, RECORD_HEADER_SIZE);
	return start;
}

bool perf_record_end(struct buffer *out, size_t start)
{
	bool fits = out->size - start <= UINT16_MAX;

	if (!fits)
		out->size = start;
	else if (!out->failed)
		store_le(out->data + start + SIZE_OFFSET, out->size - start, sizeof(uint16_t));
	return fits;
}

void perf_end_string(struct buffer *out, size_t start)
{
	buffer_put_le(out, 0, WORD_SIZE - (out->size - start) % WORD_SIZE);
}

static void put_word(struct buffer *out, uint64_t value)
{
	buffer_put_le(out, value, WORD_SIZE);
}

static void put_halves(struct buffer *out, uint32_t first, uint32_t second)
{
	put_word(out, pack_pair(second, first));
}

struct perf_layout perf_layout_for(const struct pebt_sample *sample, struct perf_layout layout)
{
	static const struct word_field fields[] = {
		{ .field = SAMPLE_IP, .has = PEBT_HAS_IP },
		{ .field = SAMPLE_TID, .has = PEBT_HAS_THREAD },
		{ .field = SAMPLE_TIME, .has = PEBT_HAS_TIME },
		{ .field = SAMPLE_ADDR, .has = PEBT_HAS_DATA_ADDRESS },
		{ .field = SAMPLE_CPU, .has = PEBT_HAS_CPU },
		{ .field = SAMPLE_WEIGHT, .has = PEBT_HAS_LATENCY },
		{ .field = SAMPLE_WEIGHT_STRUCT,
		  .has = PEBT_HAS_INSTRUCTION_LATENCY | PEBT_HAS_RETIRE_LATENCY },
		{ .field = SAMPLE_DATA_SRC, .has = PEBT_HAS_DATA_SOURCE },
		{ .field = SAMPLE_TRANSACTION, .has = PEBT_HAS_TRANSACTION },
		{ .field = SAMPLE_PHYS_ADDR, .has = PEBT_HAS_PHYSICAL_ADDRESS },
		{ .field = SAMPLE_CGROUP, .has = PEBT_HAS_CGROUP },
		{ .field = SAMPLE_DATA_PAGE_SIZE, .has = PEBT_HAS_DATA_PAGE_SIZE },
		{ .field = SAMPLE_CODE_PAGE_SIZE, .has = PEBT_HAS_CODE_PAGE_SIZE },
	};
	uint64_t type = layout.sample_type & (LIST_FIELDS | SAMPLE_WEIGHT_STRUCT);

	/* perf gives a sample with no thread a pid of -1, and so would not find its mappings. */
	type |= SAMPLE_IDENTIFIER | SAMPLE_TID | SAMPLE_PERIOD;
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		type |= sample->has & fields[i].has ? fields[i].field : 0;
	type |= sample->frame_count ? SAMPLE_CALLCHAIN : 0;
	type |= layout.is_branch_trace ? SAMPLE_ADDR
		: sample->branch_count ? SAMPLE_BRANCH_STACK
				       : 0;
	type |= sample->registers.mask ? SAMPLE_REGS_INTR : 0;
	type |= sample->user_registers.mask ? SAMPLE_REGS_USER : 0;
	layout.sample_type = type & SAMPLE_WEIGHT_STRUCT ? type & ~(uint64_t)SAMPLE_WEIGHT : type;
	layout.branch_filter = sample->has & PEBT_HAS_HW_INDEX ? BRANCH_FILTER_HW_INDEX : 0;
	if (sample->registers.mask)
		layout.register_mask = sample->registers.mask;
	if (sample->user_registers.mask)
		layout.user_register_mask = sample->user_registers.mask;
	return layout;
}

static void put_field(struct buffer *out, const struct perf_layout *layout, uint64_t field,
		      uint64_t value)
{
	if (layout->sample_type & field)
		put_word(out, value);
}

static void put_registers(struct buffer *out, const struct pebt_registers *registers)
{
	put_word(out, registers->mask ? max_u64(registers->abi, 1) : 0);
	for (unsigned i = 0; i < bit_count(registers->mask); i++)
		put_word(out, registers->values[i]);
}

static void put_lists(struct buffer *out, const struct pebt_sample *sample,
		      const struct perf_layout *layout)
{
	size_t branches = layout->sample_type & SAMPLE_BRANCH_STACK ? sample->branch_count : 0;
	/* perf would discard a chain with a marker that it does not know. */
	size_t frames = sample->frame_count - sample_chain_is_cut(sample);
	uint8_t *to;

	put_field(out, layout, SAMPLE_CALLCHAIN, frames);
	for (size_t i = 0; i < frames; i++)
		put_word(out, sample->frames[i].address);
	put_field(out, layout, SAMPLE_BRANCH_STACK, branches);
	if (layout->branch_filter & BRANCH_FILTER_HW_INDEX)
		put_field(out, layout, SAMPLE_BRANCH_STACK, sample->hw_index);
	to = buffer_extend(out, branches * 3 * WORD_SIZE);
	for (size_t i = 0; to && i < branches; i++, to += (size_t)3 * WORD_SIZE) {
		store_le(to, sample->branches[i].from, WORD_SIZE);
		store_le(to + 8, sample->branches[i].to, WORD_SIZE);
		store_le(to + 16, sample->branches[i].flags, WORD_SIZE);
	}
	if (layout->sample_type & SAMPLE_REGS_USER)
		put_registers(out, &sample->user_registers);
}

bool perf_put_sample(struct buffer *out, const struct pebt_sample *sample,
		     const struct perf_layout *layout, uint64_t id)
{
	size_t start = perf_record_begin(out, RECORD_SAMPLE,
					 (sample->privilege & MISC_PRIVILEGE_MASK) |
						 (sample->exact ? MISC_EXACT_IP : 0));

	put_word(out, id);
	put_field(out, layout, SAMPLE_IP, sample->ip);
	put_halves(out, (uint32_t)sample->pid, (uint32_t)sample->tid);
	put_field(out, layout, SAMPLE_TIME, sample->time);
	put_field(out, layout, SAMPLE_ADDR,
		  layout->is_branch_trace && sample->branch_count ? sample->branches->to
								  : sample->data_address);
	put_field(out, layout, SAMPLE_CPU, sample->cpu);
	put_word(out, sample->period);
	put_lists(out, sample, layout);
	put_field(out, layout, SAMPLE_WEIGHT, sample->latency);
	put_field(out, layout, SAMPLE_WEIGHT_STRUCT,
		  min_u64(sample->latency, UINT32_MAX) |
			  min_u64(sample->instruction_latency, UINT16_MAX) << 32 |
			  min_u64(sample->retire_latency, UINT16_MAX) << 48);
	put_field(out, layout, SAMPLE_DATA_SRC, sample->data_source);
	put_field(out, layout, SAMPLE_TRANSACTION, sample->transaction);
	if (layout->sample_type & SAMPLE_REGS_INTR)
		put_registers(out, &sample->registers);
	put_field(out, layout, SAMPLE_PHYS_ADDR, sample->physical_address);
	put_field(out, layout, SAMPLE_CGROUP, sample->cgroup);
	put_field(out, layout, SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_field(out, layout, SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	return perf_record_end(out, start);
}

static unsigned privilege_of(const struct pebt_sideband *record)
{
	bool is_kernel = record->flags & PEBT_SIDEBAND_KERNEL;

	if (record->flags & PEBT_SIDEBAND_GUEST)
		return is_kernel ? PEBT_PRIVILEGE_GUEST_KERNEL : PEBT_PRIVILEGE_GUEST_USER;
	return is_kernel ? PEBT_PRIVILEGE_KERNEL : PEBT_PRIVILEGE_USER;
}

static void put_thread(struct buffer *out, const struct pebt_sideband *record)
{
	put_halves(out, (uint32_t)record->pid, (uint32_t)record->tid);
}

static void put_name(struct buffer *out, const char *name)
{
	size_t start = out->size;

	put_plain(out, name ? name : "");
	perf_end_string(out, start);
}

/* User mappings use MMAP2: only it has a protection, and perf2bolt reads no other. */
static void put_mapping(struct buffer *out, const struct pebt_sideband *record,
			const struct pebt_object *object)
{
	bool is_code = record->protection & PROTECTION_EXECUTE;
	bool is_kernel = record->flags & PEBT_SIDEBAND_KERNEL;
	size_t path;

	perf_record_begin(out, is_kernel ? RECORD_MMAP : RECORD_MMAP2,
			  privilege_of(record) | (is_code ? 0 : MISC_MMAP_DATA));
	put_thread(out, record);
	put_word(out, record->start);
	put_word(out, record->length);
	put_word(out, record->offset);
	if (!is_kernel) {
		put_halves(out, record->device_major, record->device_minor);
		put_word(out, record->inode);
		put_word(out, record->generation);
		put_halves(out, record->protection | (is_code ? PROTECTION_READ : 0),
			   record->map_flags ? record->map_flags : MAP_PRIVATE_FLAG);
	}
	path = out->size;
	put_mapped_path(out, object);
	perf_end_string(out, path);
}

static void put_task(struct buffer *out, const struct pebt_sideband *record)
{
	perf_record_begin(out, record->type == PEBT_FORK ? RECORD_FORK : RECORD_EXIT,
			  record->flags & PEBT_SIDEBAND_EXISTING ? MISC_FORK_EXEC : 0);
	put_halves(out, (uint32_t)record->pid, (uint32_t)record->parent_pid);
	put_halves(out, (uint32_t)record->tid, (uint32_t)record->parent_tid);
	put_word(out, record->time);
}

static void put_switch(struct buffer *out, const struct pebt_sideband *record)
{
	bool knows_other = record->parent_tid != -1;

	perf_record_begin(
		out, knows_other ? RECORD_SWITCH_CPU_WIDE : RECORD_SWITCH,
		(record->type == PEBT_SWITCH_OUT ? MISC_SWITCH_OUT : 0U) |
			(record->flags & PEBT_SIDEBAND_PREEMPTED ? MISC_SWITCH_OUT_PREEMPT : 0U));
	if (knows_other)
		put_halves(out, (uint32_t)record->parent_pid, (uint32_t)record->parent_tid);
}

static bool put_body(struct buffer *out, const struct pebt_sideband *record,
		     const struct pebt_object *object, uint64_t id)
{
	switch (record->type) {
	case PEBT_MAP:
		put_mapping(out, record, object);
		return true;
	case PEBT_NAME:
	case PEBT_EXEC:
		perf_record_begin(out, RECORD_COMM, record->type == PEBT_EXEC ? MISC_COMM_EXEC : 0);
		put_thread(out, record);
		put_name(out, record->name);
		return true;
	case PEBT_FORK:
	case PEBT_EXIT:
		put_task(out, record);
		return true;
	case PEBT_LOST:
	case PEBT_LOST_SAMPLES:
		perf_record_begin(out,
				  record->type == PEBT_LOST ? RECORD_LOST : RECORD_LOST_SAMPLES, 0);
		if (record->type == PEBT_LOST)
			put_word(out, id);
		put_word(out, record->count);
		return true;
	case PEBT_THROTTLE:
	case PEBT_UNTHROTTLE:
		perf_record_begin(
			out, record->type == PEBT_THROTTLE ? RECORD_THROTTLE : RECORD_UNTHROTTLE,
			0);
		put_word(out, record->time);
		put_word(out, id);
		put_word(out, id);
		return true;
	case PEBT_SWITCH_IN:
	case PEBT_SWITCH_OUT:
		put_switch(out, record);
		return true;
	case PEBT_KERNEL_SYMBOL:
		perf_record_begin(out, RECORD_KSYMBOL, 0);
		put_word(out, record->start);
		put_halves(out, (uint32_t)record->length,
			   KSYMBOL_BPF |
				   (record->flags & PEBT_SIDEBAND_REMOVED ? KSYMBOL_UNREGISTER << 16
									  : 0U));
		put_name(out, record->name);
		return true;
	default:
		return false;
	}
}

bool perf_put_sideband(struct buffer *out, const struct pebt_sideband *record,
		       const struct pebt_object *object, const struct perf_layout *layout,
		       uint64_t id)
{
	size_t start = out->size;

	if (!put_body(out, record, object, id))
		return false;
	put_thread(out, record);
	put_field(out, layout, SAMPLE_TIME, record->time);
	put_field(out, layout, SAMPLE_CPU, record->cpu);
	put_word(out, id);
	return perf_record_end(out, start);
}
