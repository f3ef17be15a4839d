/* SPDX-License-Identifier: MIT */
#include "render/views/dump_sample.h"

#include "decode/registers.h"
#include "model/events.h"
#include "model/mappings.h"
#include "model/samples.h"
#include "render/views/dump_path.h"

static void dump_address(struct fields *out, const char *object_field, const char *offset_field,
			 uint64_t address, const struct pebt_mapping *mapping,
			 const struct catalog *catalog)
{
	bool in_file = mapping && !(mapping->flags & PEBT_MAPPING_ANONYMOUS);

	field_text(out, object_field,
		   mapping ? catalog_object(catalog, mapping->object)->path : NULL);
	field_hex(out, offset_field, in_file,
		  in_file ? address - mapping->start + mapping->offset : 0);
}

/* Most samples have none of these, so they are left out rather than null. */
static void dump_details(struct fields *out, const struct pebt_sample *sample,
			 const struct catalog *catalog)
{
	const struct pebt_region *region =
		region_numbered(catalog_recording(catalog, sample->recording), sample->region);

	if (sample->has & PEBT_HAS_HW_INDEX)
		field_hex(out, "hw_index", true, sample->hw_index);
	if (sample->has & PEBT_HAS_DATA_ADDRESS)
		field_hex(out, "data_address", true, sample->data_address);
	if (sample->has & PEBT_HAS_PHYSICAL_ADDRESS)
		field_hex(out, "physical_address", true, sample->physical_address);
	if (sample->has & PEBT_HAS_DATA_SOURCE)
		field_hex(out, "data_source", true, sample->data_source);
	if (sample->has & PEBT_HAS_RAW_DATA_SOURCE)
		field_hex(out, "raw_data_source", true, sample->raw_data_source);
	if (sample->has & PEBT_HAS_LATENCY)
		field_number(out, "latency", true, sample->latency);
	if (sample->has & PEBT_HAS_INSTRUCTION_LATENCY)
		field_number(out, "instruction_latency", true, sample->instruction_latency);
	if (sample->has & PEBT_HAS_RETIRE_LATENCY)
		field_number(out, "retire_latency", true, sample->retire_latency);
	if (sample->has & PEBT_HAS_TRANSACTION)
		field_hex(out, "transaction", true, sample->transaction);
	if (sample->has & PEBT_HAS_COUNTER_MASK)
		field_hex(out, "counter_mask", true, sample->counter_mask);
	if (sample->has & PEBT_HAS_TSC)
		field_hex(out, "tsc", true, sample->tsc);
	if (sample->has & PEBT_HAS_REPEAT)
		field_number(out, "repeat", true, sample->repeat);
	if (sample->has & PEBT_HAS_CALLS)
		field_number(out, "calls", true, sample->calls);
	if (region)
		field_text(out, "region", region->name);
	if (sample->has & PEBT_HAS_DATA_PAGE_SIZE)
		field_number(out, "data_page_size", true, sample->data_page_size);
	if (sample->has & PEBT_HAS_CODE_PAGE_SIZE)
		field_number(out, "code_page_size", true, sample->code_page_size);
	if (sample->has & PEBT_HAS_CGROUP)
		field_hex(out, "cgroup", true, sample->cgroup);
	if (sample->has & PEBT_HAS_TIME_ENABLED)
		field_number(out, "time_enabled", true, sample->time_enabled);
	if (sample->has & PEBT_HAS_TIME_RUNNING)
		field_number(out, "time_running", true, sample->time_running);
	if (sample->has & PEBT_HAS_DATA_ADDRESS)
		dump_address(out, "data_object", "data_offset", sample->data_address,
			     sample->data_mapping, catalog);
}

static void dump_branches(struct fields *out, const struct pebt_sample *sample,
			  struct address_names *names)
{
	fields_begin_list(out, "branches");
	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct pebt_branch *branch = &sample->branches[i];
		uint64_t flags = branch->flags;

		fields_begin_item(out, "branch");
		field_hex(out, "from", true, branch->from);
		field_hex(out, "to", true, branch->to);
		field_bool(out, "mispredicted",
			   flags & (PEBT_BRANCH_MISPREDICTED | PEBT_BRANCH_PREDICTED),
			   flags & PEBT_BRANCH_MISPREDICTED);
		field_number(out, "cycles", PEBT_BRANCH_CYCLES(flags), PEBT_BRANCH_CYCLES(flags));
		field_text(out, "kind",
			   branch_type_name(names ? named_branch_type(names, branch)
						  : PEBT_BRANCH_TYPE(flags)));
		field_hex(out, "flags", true, flags);
		if (names)
			dump_branch_names(out, names, branch);
		fields_end_item(out);
	}
	fields_end_list(out);
}

static void dump_frames(struct fields *out, const struct pebt_sample *sample,
			const struct catalog *catalog, struct address_names *names)
{
	/* The first address, and each that follows a marker, is where the thread was stopped. */
	bool follows_code = false;

	fields_begin_list(out, "callchain");
	for (size_t i = 0; i < sample->frame_count; i++) {
		const struct pebt_frame *frame = &sample->frames[i];
		bool is_code = frame->address && frame->address < FIRST_CONTEXT_MARKER;

		fields_begin_item(out, "frame");
		field_hex(out, "address", true, frame->address);
		dump_address(out, "object", "offset", frame->address, frame->mapping, catalog);
		if (names)
			dump_code_names(out, names,
					is_code || frame->address == PEBT_CHAIN_CUT ? frame : NULL,
					is_code && follows_code);
		follows_code = is_code;
		fields_end_item(out);
	}
	fields_end_list(out);
}

static void dump_counters(struct fields *out, const struct pebt_sample *sample,
			  const struct pebt_recording *recording)
{
	fields_begin_list(out, "counters");
	for (size_t i = 0; i < sample->counter_count; i++) {
		const struct pebt_counter *counter = &sample->counters[i];

		fields_begin_item(out, "counter");
		field_text(out, "event", recording->events[counter->event]->name);
		field_hex(out, "id", true, counter->id);
		field_number(out, "value", true, counter->value);
		field_number(out, "lost", counter->lost, counter->lost);
		fields_end_item(out);
	}
	fields_end_list(out);
}

static void dump_registers(struct fields *out, const char *list, const char *label,
			   const struct pebt_registers *registers, const struct pebt_cpu *cpu)
{
	const uint64_t *value = registers->values;

	if (!registers->mask)
		return;
	fields_begin_list(out, list);
	for (unsigned number = 0; number < 64; number++) {
		struct register_name name = register_name(cpu->architecture, number);

		if (!(registers->mask >> number & 1))
			continue;
		fields_begin_item(out, label);
		field_number(out, "number", true, number);
		field_text(out, "name", *name.text ? name.text : NULL);
		field_hex(out, "value", true, *value++);
		fields_end_item(out);
	}
	fields_end_list(out);
}

void dump_sample(struct fields *out, const struct pebt_sample *sample,
		 const struct catalog *catalog, const struct path_finder *path,
		 struct address_names *names)
{
	const struct pebt_frame ip = { .address = sample->ip, .mapping = sample->ip_mapping };
	const struct pebt_recording *recording = catalog_recording(catalog, sample->recording);

	fields_begin(out, "sample");
	field_number(out, "recording", out->as_json || sample->recording, sample->recording);
	field_number(out, "time", sample->has & PEBT_HAS_TIME, sample->time);
	field_number(out, "cpu", sample->has & PEBT_HAS_CPU, sample->cpu);
	field_signed(out, "pid", sample->has & PEBT_HAS_THREAD, sample->pid);
	field_signed(out, "tid", sample->has & PEBT_HAS_THREAD, sample->tid);
	field_text(out, "comm", sample->comm);
	field_text(out, "event", recording->events[sample->event]->name);
	field_number(out, "period", sample->has & PEBT_HAS_PERIOD, sample->period);
	field_text(out, "privilege", privilege_name(sample->privilege));
	field_hex(out, "ip", sample->has & PEBT_HAS_IP, sample->ip);
	field_bool(out, "exact", sample->has & PEBT_HAS_IP, sample->exact);
	dump_address(out, "object", "offset", sample->ip, sample->ip_mapping, catalog);
	dump_details(out, sample, catalog);
	if (names)
		dump_code_names(out, names, sample->has & PEBT_HAS_IP ? &ip : NULL, false);
	dump_branches(out, sample, names);
	if (path)
		dump_path(out, path, names);
	if (sample->frame_count)
		dump_frames(out, sample, catalog, names);
	if (sample->counter_count)
		dump_counters(out, sample, recording);
	dump_registers(out, "registers", "register", &sample->registers, recording->cpu);
	dump_registers(out, "user_registers", "user_register", &sample->user_registers,
		       recording->cpu);
	fields_end(out);
}
