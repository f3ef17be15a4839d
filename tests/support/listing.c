/* SPDX-License-Identifier: MIT */
#include "listing.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"

#define NUMBERS(...)                                                                               \
	numbers((const uint64_t[]){ __VA_ARGS__ },                                                 \
		sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))
#define KNOWN(record, bit, value) ((record)->has & PEBT_HAS_##bit ? (value) : 0)

static void numbers(const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		printf(" %" PRIx64, values[i]);
}

static void bytes(const char *separator, const void *data, size_t size)
{
	printf("%s=", separator);
	for (size_t i = 0; i < size; i++)
		printf("%02x", ((const uint8_t *)data)[i]);
}

static void text(const char *string)
{
	if (string)
		bytes(" ", string, strlen(string));
	else
		printf(" -");
}

static void address(uint64_t value, const struct pebt_mapping *mapping, struct object_paths paths)
{
	const char *path;

	NUMBERS(value);
	if (!mapping)
		return;
	path = paths.of(paths.context, mapping->object);
	printf("@%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",%" PRIx32, mapping->start, mapping->length,
	       mapping->offset, mapping->flags);
	bytes(",", path, strlen(path));
}

static void registers(const char *label, const struct pebt_registers *set)
{
	printf(" %s", label);
	NUMBERS(set->abi, set->mask);
	numbers(set->values, bit_count(set->mask));
}

void list_sample(const struct pebt_sample *s, struct object_paths paths)
{
	printf("sample");
	NUMBERS(s->event, s->has, s->privilege, s->exact, KNOWN(s, CPU, s->cpu),
		KNOWN(s, THREAD, (uint32_t)s->pid), KNOWN(s, THREAD, (uint32_t)s->tid));
	text(s->comm);
	NUMBERS(KNOWN(s, TIME, s->time));
	address(KNOWN(s, IP, s->ip), KNOWN(s, IP, s->ip_mapping), paths);
	NUMBERS(KNOWN(s, PERIOD, s->period), KNOWN(s, HW_INDEX, s->hw_index));
	address(KNOWN(s, DATA_ADDRESS, s->data_address), KNOWN(s, DATA_ADDRESS, s->data_mapping),
		paths);
	NUMBERS(KNOWN(s, PHYSICAL_ADDRESS, s->physical_address),
		KNOWN(s, DATA_SOURCE, s->data_source),
		KNOWN(s, RAW_DATA_SOURCE, s->raw_data_source), KNOWN(s, LATENCY, s->latency),
		KNOWN(s, INSTRUCTION_LATENCY, s->instruction_latency),
		KNOWN(s, RETIRE_LATENCY, s->retire_latency), KNOWN(s, TRANSACTION, s->transaction),
		KNOWN(s, COUNTER_MASK, s->counter_mask), KNOWN(s, TSC, s->tsc),
		KNOWN(s, REPEAT, s->repeat), KNOWN(s, DATA_PAGE_SIZE, s->data_page_size),
		KNOWN(s, CODE_PAGE_SIZE, s->code_page_size), KNOWN(s, CGROUP, s->cgroup),
		KNOWN(s, TIME_ENABLED, s->time_enabled), KNOWN(s, TIME_RUNNING, s->time_running));
	if (s->has & (PEBT_HAS_REGION | PEBT_HAS_CALLS)) {
		printf(" x");
		NUMBERS(KNOWN(s, REGION, s->region), KNOWN(s, CALLS, s->calls));
	}
	for (size_t i = 0; i < s->branch_count; i++) {
		printf(" b");
		address(s->branches[i].from, s->branches[i].from_mapping, paths);
		address(s->branches[i].to, s->branches[i].to_mapping, paths);
		NUMBERS(s->branches[i].flags);
	}
	for (size_t i = 0; i < s->frame_count; i++) {
		printf(" f");
		address(s->frames[i].address, s->frames[i].mapping, paths);
	}
	for (size_t i = 0; i < s->counter_count; i++) {
		printf(" k");
		NUMBERS(s->counters[i].event, s->counters[i].id, s->counters[i].value,
			s->counters[i].lost);
	}
	registers("r", &s->registers);
	registers("u", &s->user_registers);
	printf("\n");
}

void list_sideband(const struct pebt_sideband *s, struct object_paths paths)
{
	printf("sideband");
	NUMBERS(s->type, s->has, s->flags, KNOWN(s, TIME, s->time), KNOWN(s, CPU, s->cpu),
		KNOWN(s, THREAD, (uint32_t)s->pid), KNOWN(s, THREAD, (uint32_t)s->tid),
		KNOWN(s, EVENT, s->event), (uint32_t)s->parent_pid, (uint32_t)s->parent_tid);
	text(s->name);
	text(s->object ? paths.of(paths.context, s->object) : NULL);
	NUMBERS(s->start, s->length, s->offset, s->protection, s->map_flags, s->device_major,
		s->device_minor, s->inode, s->generation, s->count, s->time_enabled,
		s->time_running);
	printf("\n");
}

static void fact(struct pebt_fact known)
{
	printf(" %" PRIx32 ":%" PRIx64, known.origin, known.origin ? known.value : 0);
}

static void list_cpu(const struct pebt_cpu *cpu)
{
	const struct pebt_fact facts[] = { cpu->family,      cpu->model,
					   cpu->stepping,    cpu->count,
					   cpu->pebs_format, cpu->pebs_groups,
					   cpu->pebs_trap,   cpu->lbr_format,
					   cpu->lbr_depth,   cpu->perf_capabilities,
					   cpu->tsc_zero,    cpu->tsc_mult,
					   cpu->tsc_shift };

	printf("\ncpu");
	text(cpu->architecture);
	text(cpu->vendor);
	text(cpu->brand);
	text(cpu->identifier);
	for (size_t i = 0; i < COUNT_OF(facts); i++)
		fact(facts[i]);
	for (size_t i = 0; i < cpu->core_type_count; i++) {
		printf("\ncore");
		text(cpu->core_types[i]->name);
		text(cpu->core_types[i]->cpus);
		fact(cpu->core_types[i]->lbr_depth);
		fact(cpu->core_types[i]->perf_capabilities);
	}
}

static void list_labels(const char *keyword, const struct pebt_label *const *labels, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		printf("\n%s", keyword);
		text(labels[i]->key);
		text(labels[i]->value);
	}
}

void list_recording(const struct pebt_recording *recording)
{
	bytes("recording ", recording->id, sizeof(recording->id));
	NUMBERS(recording->flags);
	text(recording->source);
	text(recording->tool);
	text(recording->command);
	text(recording->host);
	text(recording->kernel);
	NUMBERS(recording->time_origin, recording->start_time);
	if (recording->ending || recording->ending_code || recording->key_id) {
		printf("\nmore");
		NUMBERS(recording->ending, recording->ending_code, recording->key_id);
	}
	if (recording->isa || recording->within) {
		printf("\nsoftware");
		text(recording->isa);
		text(recording->within);
	}
	if (recording->commit || recording->parent_commit || recording->commit_time ||
	    recording->is_modified) {
		printf("\ncommit");
		text(recording->commit);
		text(recording->parent_commit);
		NUMBERS(recording->commit_time, recording->is_modified);
	}
	list_cpu(recording->cpu);
	for (size_t i = 0; i < recording->event_count; i++) {
		const struct pebt_event *e = recording->events[i];

		printf("\nevent");
		text(e->name);
		text(e->core_type);
		NUMBERS(e->type, e->config, e->config1, e->config2, e->period, e->frequency,
			e->precision, e->privilege, e->branch_source, e->branch_filter, e->group);
		bytes(" ", e->perf_attr.data, e->perf_attr.size);
		if (e->time_enabled || e->time_running) {
			printf("\ntimes");
			NUMBERS(e->time_enabled, e->time_running);
		}
		if (e->details) {
			printf("\ndetails");
			NUMBERS(e->details);
		}
		if (e->model) {
			printf("\nmodel");
			text(e->model);
		}
	}
	for (size_t i = 0; i < recording->omission_count; i++) {
		printf("\nomission");
		text(recording->omissions[i]->what);
		NUMBERS(recording->omissions[i]->count);
	}
	for (size_t i = 0; i < recording->region_count; i++) {
		printf("\nregion");
		text(recording->regions[i]->name);
		NUMBERS(recording->regions[i]->parent, recording->regions[i]->entries);
	}
	list_labels("label", recording->labels, recording->label_count);
	list_labels("setting", recording->settings, recording->setting_count);
	printf("\n");
}

static void span(const char *label, struct span range)
{
	printf("\n%s", label);
	NUMBERS(range.address, range.size);
}

void list_object(const struct pebt_object *object, const struct contents *contents)
{
	printf("object");
	text(object->path);
	text(object->anchor);
	bytes(" ", object->build_id.data, object->build_id.size);
	NUMBERS(contents->machine, contents->file_hash);
	for (size_t i = 0; i < contents->segments.count; i++) {
		span("segment", contents->segments.items[i].span);
		NUMBERS(contents->segments.items[i].offset, contents->segments.items[i].executable);
	}
	for (size_t i = 0; i < contents->symbols.count; i++) {
		span("symbol", contents->symbols.items[i].span);
		text(contents->symbols.items[i].name);
	}
	for (size_t i = 0; i < contents->lines.count; i++) {
		span("line", contents->lines.items[i].span);
		text(contents->lines.items[i].file);
		NUMBERS(contents->lines.items[i].line);
	}
	for (size_t i = 0; i < contents->code.count; i++) {
		span("code", contents->code.items[i].span);
		bytes(" ", contents->code.items[i].bytes, contents->code.items[i].span.size);
	}
	array_each (scope, &contents->scopes) {
		span("scope", scope->span);
		NUMBERS(scope->depth);
		text(scope->name);
		NUMBERS(scope->start_line);
		text(scope->call_file);
		NUMBERS(scope->call_line);
	}
	array_each (variable, &contents->variables) {
		span("variable", variable->span);
		text(variable->name);
		NUMBERS(variable->stride);
	}
	array_each (field, &contents->fields) {
		span("field", field->span);
		text(field->name);
		NUMBERS(field->offset);
	}
	printf("\n");
}
