/* SPDX-License-Identifier: MIT */
#include "edit/redaction.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/words.h"
#include "model/events.h"
#include "model/mappings.h"
#include "object/demangle.h"

#define DATA_FIELDS (PEBT_HAS_DATA_ADDRESS | PEBT_HAS_PHYSICAL_ADDRESS)

static bool removes(struct redaction *redaction, enum private_kind kind, bool is_there)
{
	redaction->has_met[kind] |= is_there;
	return is_there && !redaction->keeps[kind];
}

static uint64_t seed_of(const struct redaction *redaction)
{
	return redaction->salt ? hash_bytes(0, redaction->salt, strlen(redaction->salt)) : 0;
}

/* The same name always gets the same one, so that two redacted traces can be compared. */
static const char *pseudonym(struct redaction *redaction, const char *kind, struct word name)
{
	const char *text = arena_printf(&redaction->names, "%s_%012" PRIx64, kind,
					hash_bytes(seed_of(redaction), name.text, name.size) >> 16);

	return text ? text : "";
}

static const char *redact_symbol(struct redaction *redaction, const char *name)
{
	struct word base = { name, name ? symbol_base_length(name) : 0 };
	struct word suffixes = word_after(word_of(name), base.size);

	if (!removes(redaction, PRIVATE_SYMBOLS, name && *name))
		return name;
	/* A compiler's suffix says which function this is a part or a copy of. */
	if (suffixes.size)
		name = arena_printf(&redaction->names, "%s.%s", pseudonym(redaction, "fn", base),
				    pseudonym(redaction, "part", suffixes));
	else
		name = pseudonym(redaction, "fn", base);
	return name ? name : "";
}

/* Where nothing else tells two files of one name apart, a pseudonym for the folder must. */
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

/* Text gives only an event's name, such as "group:function" or "mem:0x1000:w". */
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

/* Enough of a hash to keep two events apart, and too little to find the value from. */
static uint64_t disguise(const struct redaction *redaction, uint64_t value)
{
	return hash_word(hash_word(seed_of(redaction), value), 0) >> 48;
}

/* A probe is named for the function that it watches, and its attributes hold addresses. */
static const struct pebt_event *redact_event(struct redaction *redaction,
					     const struct pebt_event *event)
{
	bool hides_address = removes(redaction, PRIVATE_DATA, is_breakpoint(event));
	struct pebt_event *copy;

	if ((!removes(redaction, PRIVATE_SYMBOLS, is_probe(event)) && !hides_address) ||
	    !(copy = arena_copy(&redaction->names, event, sizeof(*event))))
		return event;
	copy->name = event->name ? pseudonym(redaction, "probe", word_of(event->name)) : NULL;
	if (event->type == PEBT_EVENT_TYPE_UNKNOWN)
		copy->config = disguise(redaction, event->config);
	copy->config1 = disguise(redaction, event->config1);
	copy->perf_attr = (struct pebt_bytes){ 0 };
	return copy;
}

void redact_recording(struct redaction *redaction, struct pebt_recording *recording)
{
	const struct pebt_event **events =
		arena_alloc(&redaction->names, (recording->event_count + 1) * sizeof(void *));

	recording->flags |= PEBT_RECORDING_REDACTED;
	/* A kernel's release often names the company that built it. */
	if (removes(redaction, PRIVATE_HOST, recording->host || recording->kernel))
		recording->host = recording->kernel = NULL;
	if (removes(redaction, PRIVATE_COMMAND, recording->command))
		recording->command = NULL;
	if (!redaction->keeps[PRIVATE_HOST] && recording->tool)
		recording->tool = arena_copy(&redaction->names, recording->tool,
					     strcspn(recording->tool, "-+"));
	for (size_t i = 0; events && i < recording->event_count; i++)
		events[i] = redact_event(redaction, recording->events[i]);
	if (events)
		recording->events = events;
}

void redact_object(struct redaction *redaction, struct pebt_object *object)
{
	static const char *const everyones[] = { KERNEL_PATH, VDSO_PATH, "[vsyscall]",
						 "[heap]",    "[stack]", "//anon",
						 "" };
	struct word anchor = word_of(object->anchor);

	if (anchor.text && !word_is(anchor, "_text") && !word_is(anchor, "_stext") &&
	    word_span(anchor, "-0123456789") < anchor.size)
		object->anchor = redact_symbol(redaction, object->anchor);
	for (size_t i = 0; i < COUNT_OF(everyones); i++)
		if (strcmp(object->path, everyones[i]) == 0)
			return;
	if (!path_is_anonymous(object->path))
		object->path = redact_path(redaction, object->path, !object->build_id.size);
	else if (removes(redaction, PRIVATE_FILES, true))
		object->path = arena_printf(&redaction->names, "[anon:%s]",
					    pseudonym(redaction, "name", word_of(object->path)));
	if (!object->path)
		object->path = "";
}

void redact_contents(struct redaction *redaction, struct contents *contents)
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
}

static void redact_sample(struct redaction *redaction, struct pebt_sample *sample)
{
	if (removes(redaction, PRIVATE_COMMS, sample->comm))
		sample->comm = NULL;
	if (removes(redaction, PRIVATE_REGISTERS,
		    sample->registers.mask || sample->user_registers.mask))
		sample->registers.mask = sample->user_registers.mask = 0;
	if (removes(redaction, PRIVATE_DATA, sample->has & DATA_FIELDS)) {
		sample->has &= ~(uint32_t)DATA_FIELDS;
		sample->data_address = sample->physical_address = 0;
		sample->data_mapping = NULL;
	}
}

static bool redact_sideband(struct redaction *redaction, struct pebt_sideband *record)
{
	if (record->type == PEBT_KERNEL_SYMBOL)
		record->name = redact_symbol(redaction, record->name);
	else if (removes(redaction, PRIVATE_COMMS, record->name))
		record->name = NULL;
	if (!redaction->keeps[PRIVATE_FILES])
		record->inode = record->generation = record->device_major = record->device_minor =
			0;
	/* Nothing says what a later version keeps in a record of its own. */
	return record->type <= PEBT_GAP &&
	       !removes(redaction, PRIVATE_DATA,
			record->type == PEBT_MAP && !(record->protection & PROTECTION_EXECUTE));
}

bool redact_record(struct redaction *redaction, struct pebt_record *record)
{
	if (record->sample) {
		redaction->sample = *record->sample;
		record->sample = &redaction->sample;
		redact_sample(redaction, &redaction->sample);
		return true;
	}
	redaction->sideband = *record->sideband;
	record->sideband = &redaction->sideband;
	return redact_sideband(redaction, &redaction->sideband);
}

void redaction_free(struct redaction *redaction)
{
	arena_free(&redaction->names);
}
