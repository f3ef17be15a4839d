/* SPDX-License-Identifier: MIT */
/* Every record of the inputs, as text or as lines of JSON. */
#include "analysis/blocks/path.h"
#include "decode/registers.h"
#include "format/read/catalog.h"
#include "model/draft.h"
#include "model/events.h"
#include "model/mappings.h"
#include "model/object_list.h"
#include "model/samples.h"
#include "render/text/fields.h"
#include "render/views/answers.h"
#include "render/views/dump_names.h"

/* The instructions that a sample ran through. */
static void dump_path(struct fields *out, const struct path_finder *path, bool with_lines)
{
	fields_begin_list(out, "instructions");
	array_each (step, &path->steps) {
		const struct known_instruction *known =
			step->gap ? NULL : &path->known.items[step->instruction];
		const char *name =
			known ? symbolizer_name(path->symbolizer, known->where.symbol) : NULL;

		fields_begin_item(out, known ? "insn" : "gap");
		field_hex(out, "address", true, step->address);
		field_text(out, "symbol", name);
		field_hex(out, "symbol_offset", name,
			  name ? known->where.address - known->where.symbol->span.address : 0);
		field_text(out, "text", known ? known->text : NULL);
		field_text(out, "gap", step->gap);
		if (with_lines)
			dump_instruction_lines(out, path->symbolizer, known ? &known->where : NULL);
		fields_end_item(out);
	}
	fields_end_list(out);
}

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

/* Text also has it as --time takes it. A program can subtract the origin that `info` gives. */
static void dump_time(struct fields *out, const struct pebt_recording *recording, bool is_known,
		      uint64_t time)
{
	if (!out->as_json)
		field_seconds(out, "at", is_known, time - min_u64(time, recording->time_origin));
	field_number(out, "time", is_known, time);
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

/* `path` and `names` may be NULL. */
static void dump_sample(struct fields *out, const struct pebt_sample *sample,
			const struct catalog *catalog, const struct path_finder *path,
			struct address_names *names)
{
	const struct pebt_frame ip = { .address = sample->ip, .mapping = sample->ip_mapping };
	const struct pebt_recording *recording = catalog_recording(catalog, sample->recording);

	fields_begin(out, "sample");
	field_number(out, "recording", out->as_json || sample->recording, sample->recording);
	dump_time(out, recording, sample->has & PEBT_HAS_TIME, sample->time);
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

static const char *type_name(uint32_t type)
{
	static const char *const names[] = {
		"unknown", "mmap",      "comm",         "exec",          "fork",
		"exit",    "lost",      "lost_samples", "throttle",      "unthrottle",
		"total",   "switch_in", "switch_out",   "kernel_symbol", "gap",
	};

	return names[type < COUNT_OF(names) ? type : 0];
}

static void dump_mapping(struct fields *out, const struct pebt_sideband *map,
			 const struct catalog *catalog)
{
	const struct pebt_object *object =
		map->object ? catalog_object(catalog, map->object) : NULL;

	field_hex(out, "start", true, map->start);
	field_hex(out, "length", true, map->length);
	field_hex(out, "offset", true, map->offset);
	field_bool(out, "executable", true, map->protection & PROTECTION_EXECUTE);
	field_bool(out, "kernel", true, map->flags & PEBT_SIDEBAND_KERNEL);
	field_text(out, "object", object ? object->path : NULL);
	field_text(out, "build_id",
		   object && object->build_id.size ? build_id_text(object->build_id).text : NULL);
	field_text(out, "anchor", object ? object->anchor : NULL);
	field_number(out, "inode", map->inode, map->inode);
}

static void dump_body(struct fields *out, const struct pebt_sideband *record,
		      const struct catalog *catalog)
{
	switch (record->type) {
	case PEBT_MAP:
		dump_mapping(out, record, catalog);
		break;
	case PEBT_NAME:
	case PEBT_EXEC:
		field_text(out, "comm", record->name);
		break;
	case PEBT_FORK:
	case PEBT_EXIT:
		field_signed(out, "parent_pid", true, record->parent_pid);
		field_signed(out, "parent_tid", true, record->parent_tid);
		break;
	case PEBT_LOST:
	case PEBT_LOST_SAMPLES:
	case PEBT_TOTAL:
		field_number(out, "count", true, record->count);
		field_number(out, "time_enabled", record->time_enabled, record->time_enabled);
		field_number(out, "time_running", record->time_enabled, record->time_running);
		break;
	case PEBT_SWITCH_IN:
	case PEBT_SWITCH_OUT:
		field_signed(out, "other_pid", record->parent_pid >= 0, record->parent_pid);
		field_signed(out, "other_tid", record->parent_tid >= 0, record->parent_tid);
		field_bool(out, "preempted", record->type == PEBT_SWITCH_OUT,
			   record->flags & PEBT_SIDEBAND_PREEMPTED);
		break;
	case PEBT_KERNEL_SYMBOL:
		field_hex(out, "start", true, record->start);
		field_hex(out, "length", true, record->length);
		field_text(out, "name", record->name);
		field_bool(out, "removed", true, record->flags & PEBT_SIDEBAND_REMOVED);
		break;
	default:
		break;
	}
}

static void dump_sideband(struct fields *out, const struct pebt_sideband *record,
			  const struct catalog *catalog)
{
	fields_begin(out, type_name(record->type));
	field_number(out, "recording", out->as_json || record->recording, record->recording);
	dump_time(out, catalog_recording(catalog, record->recording), record->has & PEBT_HAS_TIME,
		  record->time);
	field_number(out, "cpu", record->has & PEBT_HAS_CPU, record->cpu);
	field_signed(out, "pid", record->has & PEBT_HAS_THREAD, record->pid);
	field_signed(out, "tid", record->has & PEBT_HAS_THREAD, record->tid);
	if (record->has & PEBT_HAS_EVENT)
		field_text(
			out, "event",
			catalog_recording(catalog, record->recording)->events[record->event]->name);
	if (record->flags & PEBT_SIDEBAND_GUEST)
		field_bool(out, "guest", true, true);
	dump_body(out, record, catalog);
	fields_end(out);
}

static void dump_recording(struct fields *out, const struct catalog *catalog, uint32_t number)
{
	const struct pebt_recording *recording = catalog_recording(catalog, number);

	fields_begin(out, "recording");
	field_number(out, "recording", true, number);
	field_text(out, "id", recording_id_text(recording).text);
	field_text(out, "source", recording->source);
	field_text(out, "command", recording->command);
	fields_end(out);
}

struct dumping {
	struct sink *sink;
	const struct notes *notes;
	struct fields out;
	const struct catalog *catalog;
	struct dump_request request;
	struct path_finder path;
	struct address_names names;
	bool met_pathless_event;
	uint32_t announced; /* how many recordings have been printed */
};

/* Gives NULL if no path is to be shown. */
static const struct path_finder *path_of(struct dumping *dumping, const struct pebt_sample *sample)
{
	const struct pebt_event *event =
		catalog_recording(dumping->catalog, sample->recording)->events[sample->event];

	if (!dumping->request.with_instructions || !sample->branch_count)
		return NULL;
	if (event_why_no_ranges(event)) {
		if (!dumping->met_pathless_event)
			note(dumping->notes, "%s gives no instruction paths: %s",
			     event_label(event), event_why_no_ranges(event));
		dumping->met_pathless_event = true;
		return NULL;
	}
	if (path_find(&dumping->path, sample, event))
		return &dumping->path;
	dumping->sink->bytes.failed = true;
	return NULL;
}

static void announce_recordings(struct dumping *dumping)
{
	while (dumping->announced < dumping->catalog->recordings.count)
		dump_recording(&dumping->out, dumping->catalog, dumping->announced++);
}

static bool dump_record(void *context, const struct pebt_record *record)
{
	struct dumping *dumping = context;

	announce_recordings(dumping);
	if (record->sample)
		dump_sample(&dumping->out, record->sample, dumping->catalog,
			    path_of(dumping, record->sample),
			    dumping->request.with_symbols ? &dumping->names : NULL);
	else
		dump_sideband(&dumping->out, record->sideband, dumping->catalog);
	dumping->sink->bytes.failed |= dumping->names.failed;
	return sink_pass_on(dumping->sink);
}

int dump_show(const struct document *document, struct pebt_query *query,
	      struct dump_request request, struct pebt_error *err)
{
	struct dumping dumping = { .sink = document->sink,
				   .notes = query_notes(query),
				   .out = { .json.out = document_bytes(document),
					    .as_json = document->format == FORMAT_JSON },
				   .catalog = query_catalog(query),
				   .request = request,
				   .names = { .symbolizer = query_symbolizer(query) },
				   .path = { .symbolizer = query_symbolizer(query) } };
	int ret = query_run_records(query, request.with_instructions || request.with_symbols,
				    dump_record, &dumping, err);

	if (ret == 0)
		announce_recordings(&dumping);
	path_finder_free(&dumping.path);
	address_names_free(&dumping.names);
	return ret;
}
