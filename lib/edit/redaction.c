/* SPDX-License-Identifier: MIT */
#include "edit/redaction.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/words.h"
#include "model/events.h"
#include "model/extent.h"
#include "model/mappings.h"
#include "symbols/names/function_names.h"

#define DATA_FIELDS (PEBT_HAS_DATA_ADDRESS | PEBT_HAS_PHYSICAL_ADDRESS)

/* Like fields, flag bits are dropped unless they are listed here. */
enum {
	KNOWN_RECORDING_FLAGS = PEBT_RECORDING_PARTIAL | PEBT_RECORDING_RECOVERED,
	KNOWN_FIELDS = (PEBT_HAS_CALLS << 1) - 1,
	KNOWN_SIDEBAND_FLAGS = (PEBT_SIDEBAND_REMOVED << 1) - 1,
	KNOWN_ATTR_SIZE = 120, /* sig_data comes next, and may hold anything */
};

static bool removes(struct redaction *redaction, enum private_kind kind, bool is_there)
{
	return privacy_removes(&redaction->privacy, kind, is_there);
}

/* NULL when memory runs out. */
static void *copy_of(struct redaction *redaction, const struct field_rule *rules,
		     const void *original, size_t size)
{
	void *copy = arena_alloc(&redaction->names, size);

	if (copy)
		copy_allowed_fields(&redaction->privacy, rules, copy, original);
	return copy;
}

/* The same name always gets the same pseudonym, so that two redacted traces can be compared. */
static const char *pseudonym(struct redaction *redaction, const char *kind, struct word name)
{
	const char *text =
		arena_printf(&redaction->names, "%s_%012" PRIx64, kind,
			     pseudonym_hash(&redaction->key, name.text, name.size) >> 16);

	return text ? text : "";
}

static const char *redact_symbol(struct redaction *redaction, const char *name)
{
	struct word base = { .text = name, .size = name ? symbol_base_length(name) : 0 };
	struct word suffixes = word_after(word_of(name), base.size);

	if (!removes(redaction, PRIVATE_SYMBOLS, name && *name))
		return name;
	/*
	 * Hash a compiler's suffix separately, so that parts and clones still match
	 * their function.
	 */
	if (suffixes.size)
		name = arena_printf(&redaction->names, "%s.%s", pseudonym(redaction, "fn", base),
				    pseudonym(redaction, "part", suffixes));
	else
		name = pseudonym(redaction, "fn", base);
	return name ? name : "";
}

/*
 * With `needs_folder`, the folder becomes a pseudonym rather than being dropped, because nothing
 * else tells two files of one name apart.
 */
static const char *redact_path(struct redaction *redaction, const char *path, bool needs_folder)
{
	struct word folder = word_of(path), file = word_split_last(&folder, '/');
	const char *name = removes(redaction, PRIVATE_FILES, true)
				   ? pseudonym(redaction, "file", file)
				   : file.text;

	if (removes(redaction, PRIVATE_DIRECTORIES, folder.text))
		folder = needs_folder ? word_of(pseudonym(redaction, "dir", folder))
				      : (struct word){ 0 };
	path = arena_printf(&redaction->names, "%.*s%s%s", WORD(folder), folder.text ? "/" : "",
			    name);
	return path ? path : "";
}

/*
 * An event imported from text has only a name to go by, such as "group:function" or
 * "mem:0x1000:w".
 */
static bool is_probe(const struct pebt_event *event)
{
	struct word name = word_of(event->name ? event->name : "");

	event_take_modifiers(&name);
	return event->type == EVENT_TYPE_TRACEPOINT || event->type == EVENT_TYPE_BREAKPOINT ||
	       word_take_prefix(&name, "probe") ||
	       (event->type == PEBT_EVENT_TYPE_UNKNOWN && memchr(name.text, ':', name.size));
}

static bool is_breakpoint(const struct pebt_event *event)
{
	struct word name = word_of(event->name);

	return event->type == EVENT_TYPE_BREAKPOINT || word_take_prefix(&name, "mem:");
}

static uint64_t disguise(const struct redaction *redaction, uint64_t value)
{
	uint8_t bytes[sizeof(value)];

	store_le(bytes, value, sizeof(bytes));
	return pseudonym_hash(&redaction->key, bytes, sizeof(bytes));
}

static struct pebt_bytes redact_attr(struct redaction *redaction, struct pebt_bytes attr)
{
	uint8_t *copy = attr.size ? arena_alloc(&redaction->names, attr.size) : NULL;

	if (!copy)
		return (struct pebt_bytes){ 0 };
	memcpy(copy, attr.data, min_u64(attr.size, KNOWN_ATTR_SIZE));
	return (struct pebt_bytes){ .data = copy, .size = attr.size };
}

/* A probe is named for the function that it watches, and its attributes hold addresses. */
static const struct pebt_event *redact_event(struct redaction *redaction,
					     const struct pebt_event *event)
{
	bool hides_address = removes(redaction, PRIVATE_DATA, is_breakpoint(event));
	bool is_hidden = removes(redaction, PRIVATE_SYMBOLS, is_probe(event)) || hides_address;
	struct pebt_event *copy = copy_of(redaction, event_rules, event, sizeof(*event));

	if (!copy)
		return NULL;
	copy->name = is_hidden && event->name ? pseudonym(redaction, "probe", word_of(event->name))
					      : event->name;
	copy->config = is_hidden && event->type == PEBT_EVENT_TYPE_UNKNOWN
			       ? disguise(redaction, event->config)
			       : event->config;
	copy->config1 = is_hidden ? disguise(redaction, event->config1) : event->config1;
	if (!is_hidden)
		copy->perf_attr = redact_attr(redaction, event->perf_attr);
	return copy;
}

static void *new_list(struct redaction *redaction, uint32_t count)
{
	return arena_alloc(&redaction->names, (count + 1) * sizeof(void *));
}

static const struct pebt_cpu *redact_cpu(struct redaction *redaction, const struct pebt_cpu *cpu)
{
	const struct pebt_core_type **types = new_list(redaction, cpu->core_type_count);
	struct pebt_cpu *copy = copy_of(redaction, cpu_rules, cpu, sizeof(*cpu));

	for (size_t i = 0; types && i < cpu->core_type_count; i++)
		types[i] = copy_of(redaction, core_type_rules, cpu->core_types[i], sizeof(**types));
	if (copy)
		copy->core_types = types;
	return copy;
}

static bool makes_pseudonyms(const struct redaction *redaction)
{
	return !redaction->privacy.keeps[PRIVATE_FILES] ||
	       !redaction->privacy.keeps[PRIVATE_SYMBOLS];
}

/*
 * Traces that were redacted twice match only if both keys do, so the new key id depends on the
 * earlier one.
 */
static uint64_t key_id_after(const struct redaction *redaction, uint64_t earlier_id)
{
	return makes_pseudonyms(redaction) ? disguise(redaction, earlier_id) | 1 : earlier_id;
}

/* A selection's plain hash would confirm a guess at the names in it. */
static void redact_cut(struct redaction *redaction, struct pebt_recording *recording)
{
	struct cut cut = recording_cut(recording);

	if (!cut.selection || !makes_pseudonyms(redaction))
		return;
	cut.selection = disguise(redaction, cut.selection);
	recording_set_cut(recording, cut, &redaction->names);
}

static const struct pebt_region *redact_region(struct redaction *redaction,
					       const struct pebt_region *region)
{
	struct pebt_region *copy = copy_of(redaction, region_rules, region, sizeof(*copy));

	if (copy)
		copy->name = redact_symbol(redaction, region->name);
	return copy;
}

static const struct pebt_label *const *
copy_labels(struct redaction *redaction, const struct pebt_label *const *labels, uint32_t count)
{
	const struct pebt_label **copies = new_list(redaction, count);

	for (size_t i = 0; copies && i < count; i++)
		copies[i] = copy_of(redaction, label_rules, labels[i], sizeof(**copies));
	return copies;
}

static void redact_recording(void *context, struct pebt_recording *recording)
{
	struct redaction *redaction = context;
	const struct pebt_omission **omissions = new_list(redaction, recording->omission_count);
	const struct pebt_event **events = new_list(redaction, recording->event_count);
	const struct pebt_region **regions = new_list(redaction, recording->region_count);
	struct pebt_recording copy = {
		.flags = (recording->flags & KNOWN_RECORDING_FLAGS) | PEBT_RECORDING_REDACTED,
		.tool = recording->tool,
		.cpu = redact_cpu(redaction, recording->cpu),
		.events = events,
		.omissions = omissions,
		.key_id = key_id_after(redaction, recording->key_id),
		.within = redact_symbol(redaction, recording->within),
		.regions = regions,
	};

	copy_allowed_fields(&redaction->privacy, recording_rules, &copy, recording);
	copy.labels = copy_labels(redaction, recording->labels, copy.label_count);
	copy.settings = copy_labels(redaction, recording->settings, copy.setting_count);
	/* Cut the tool's version short, since perf's ends in the kernel's release. */
	if (!redaction->privacy.keeps[PRIVATE_HOST] && copy.tool)
		copy.tool = arena_copy(&redaction->names, copy.tool, strcspn(copy.tool, "-+"));
	for (size_t i = 0; events && i < recording->event_count; i++)
		events[i] = redact_event(redaction, recording->events[i]);
	for (size_t i = 0; regions && i < recording->region_count; i++)
		regions[i] = redact_region(redaction, recording->regions[i]);
	for (size_t i = 0; omissions && i < recording->omission_count; i++)
		omissions[i] = copy_of(redaction, omission_rules, recording->omissions[i],
				       sizeof(**omissions));
	if (!redaction->names.failed)
		redact_cut(redaction, &copy);
	*recording = copy;
}

static const char *redact_anchor(struct redaction *redaction, const char *name)
{
	struct word anchor = word_of(name);

	if (!name || word_is(anchor, "_text") || word_is(anchor, "_stext") ||
	    word_span(anchor, "-0123456789") == anchor.size)
		return name;
	return redact_symbol(redaction, name);
}

static const char *redact_object_path(struct redaction *redaction, const struct pebt_object *object)
{
	static const char *const everyones[] = { KERNEL_PATH,       VDSO_PATH, "[vsyscall]",
						 "[heap]",          "[stack]", "//anon",
						 SYSTEM_CALLS_PATH, "" };
	const char *path = object->path;

	for (size_t i = 0; i < COUNT_OF(everyones); i++)
		if (strcmp(path, everyones[i]) == 0)
			return path;
	if (!path_is_anonymous(path))
		return redact_path(redaction, path, !object->build_id.size);
	if (removes(redaction, PRIVATE_FILES, true))
		path = arena_printf(&redaction->names, "[anon:%s]",
				    pseudonym(redaction, "name", word_of(path)));
	return path ? path : "";
}

static void redact_object(struct redaction *redaction, struct pebt_object *object)
{
	struct pebt_object copy = { .path = redact_object_path(redaction, object),
				    .anchor = redact_anchor(redaction, object->anchor) };

	copy_allowed_fields(&redaction->privacy, object_rules, &copy, object);
	*object = copy;
}

static void redact_contents(struct redaction *redaction, struct contents *contents)
{
	const char *file = NULL, *redacted = NULL;

	if (removes(redaction, PRIVATE_CODE, contents->code.count))
		contents->code.count = 0;
	for (size_t i = 0; i < contents->symbols.count; i++)
		contents->symbols.items[i].name =
			redact_symbol(redaction, contents->symbols.items[i].name);
	for (size_t i = 0; i < contents->lines.count; i++) {
		if (contents->lines.items[i].file != file)
			redacted = redact_path(redaction, contents->lines.items[i].file, false);
		file = contents->lines.items[i].file;
		contents->lines.items[i].file = redacted;
	}
	array_each (scope, &contents->scopes) {
		scope->name = redact_symbol(redaction, scope->name);
		if (*scope->call_file)
			scope->call_file = redact_path(redaction, scope->call_file, false);
	}
	array_each (variable, &contents->variables)
		variable->name = redact_symbol(redaction, variable->name);
	array_each (field, &contents->fields)
		field->name = redact_symbol(redaction, field->name);
}

/* In code without frame pointers, a call chain picks up whatever data lies on the stack. */
static bool is_stray_data(const struct pebt_sample *sample, const struct pebt_frame *frame)
{
	return sample->ip_mapping && !frame->mapping && !frame_is_placeless(frame->address);
}

static bool redact_lists(struct redaction *redaction, const struct pebt_sample *sample)
{
	struct privacy *privacy = &redaction->privacy;

	if (!array_reset(&redaction->branches, sample->branch_count) ||
	    !array_reset(&redaction->frames, sample->frame_count) ||
	    !array_reset(&redaction->counters, sample->counter_count))
		return false;
	for (size_t i = 0; i < sample->branch_count; i++)
		copy_allowed_fields(privacy, branch_rules, &redaction->branches.items[i],
				    &sample->branches[i]);
	for (size_t i = 0; i < sample->counter_count; i++)
		copy_allowed_fields(privacy, counter_rules, &redaction->counters.items[i],
				    &sample->counters[i]);
	for (size_t i = 0; i < sample->frame_count; i++) {
		copy_allowed_fields(privacy, frame_rules, &redaction->frames.items[i],
				    &sample->frames[i]);
		if (!removes(redaction, PRIVATE_DATA, is_stray_data(sample, &sample->frames[i])))
			redaction->frames.items[i].address = sample->frames[i].address;
	}
	return true;
}

static struct pebt_registers redact_registers(struct redaction *redaction,
					      struct pebt_registers set)
{
	if (removes(redaction, PRIVATE_REGISTERS, set.mask))
		return (struct pebt_registers){ .abi = set.abi };
	return set;
}

static bool redact_sample(struct redaction *redaction, const struct pebt_sample *sample)
{
	struct pebt_sample *copy = &redaction->sample;

	redaction->names.failed |= !redact_lists(redaction, sample);
	*copy = (struct pebt_sample){ .has = sample->has & KNOWN_FIELDS,
				      .branches = redaction->branches.items,
				      .frames = redaction->frames.items,
				      .counters = redaction->counters.items,
				      .registers = redact_registers(redaction, sample->registers),
				      .user_registers =
					      redact_registers(redaction, sample->user_registers) };
	copy_allowed_fields(&redaction->privacy, sample_rules, copy, sample);
	if (removes(redaction, PRIVATE_DATA, sample->has & DATA_FIELDS))
		copy->has &= ~(uint32_t)DATA_FIELDS;
	return !redaction->names.failed;
}

static bool redact_sideband(struct redaction *redaction, const struct pebt_sideband *record)
{
	struct pebt_sideband *copy = &redaction->sideband;

	*copy = (struct pebt_sideband){ .has = record->has & KNOWN_FIELDS,
					.flags = record->flags & KNOWN_SIDEBAND_FLAGS };
	copy_allowed_fields(&redaction->privacy, sideband_rules, copy, record);
	if (record->type == PEBT_KERNEL_SYMBOL)
		copy->name = redact_symbol(redaction, record->name);
	else if (!removes(redaction, PRIVATE_COMMS, record->name))
		copy->name = record->name;
	/* Unknown record types are dropped, since they might hold anything. */
	return record->type <= PEBT_GAP &&
	       !removes(redaction, PRIVATE_DATA,
			record->type == PEBT_MAP && !(record->protection & PROTECTION_EXECUTE));
}

static bool redact_record(void *context, struct pebt_record *record)
{
	struct redaction *redaction = context;

	bool is_kept = record->sample ? redact_sample(redaction, record->sample)
				      : redact_sideband(redaction, record->sideband);

	if (record->sample)
		record->sample = &redaction->sample;
	else
		record->sideband = &redaction->sideband;
	return is_kept;
}

static void redact_object_and_contents(void *redaction, struct pebt_object *object,
				       struct contents *contents)
{
	redact_object(redaction, object);
	redact_contents(redaction, contents);
}

static bool has_failed(const void *redaction)
{
	return ((const struct redaction *)redaction)->names.failed;
}

struct rewriter redaction_rewriter(struct redaction *redaction)
{
	return (struct rewriter){ .recording = redact_recording,
				  .object = redact_object_and_contents,
				  .record = redact_record,
				  .has_failed = has_failed,
				  .context = redaction };
}

void redaction_free(struct redaction *redaction)
{
	array_free(&redaction->branches);
	array_free(&redaction->frames);
	array_free(&redaction->counters);
	arena_free(&redaction->names);
}
