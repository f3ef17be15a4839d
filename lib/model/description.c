/* SPDX-License-Identifier: MIT */
#include "model/description.h"

#include "base/numbers.h"
#include "base/text.h"
#include "model/stored_hash.h"

/* A damaged input can make up any number of kinds of record. */
enum {
	MAX_OMISSION_KINDS = 64
};

void description_init(struct description *description)
{
	*description = (struct description){ .recording.size = sizeof(description->recording),
					     .cpu.size = sizeof(description->cpu) };
}

struct pebt_event *description_add_event(struct description *description)
{
	struct pebt_event *event = arena_alloc(&description->arena, sizeof(*event));

	if (!event || !array_append(&description->events, event)) {
		description->arena.failed = true;
		return NULL;
	}
	event->size = sizeof(*event);
	return event;
}

struct pebt_region *description_add_region(struct description *description, const char *name,
					   uint32_t parent)
{
	struct pebt_region *region = arena_alloc(&description->arena, sizeof(*region));

	name = arena_string(&description->arena, name);
	if (!region || !name || !array_append(&description->regions, region)) {
		description->arena.failed = true;
		return NULL;
	}
	*region = (struct pebt_region){ .size = sizeof(*region), .name = name, .parent = parent };
	return region;
}

static struct pebt_label *label_for(struct description *description, label_array *list,
				    struct word key)
{
	struct pebt_label *label;

	array_each (known, list)
		if (word_is(key, (*known)->key))
			return *known;
	label = arena_alloc(&description->arena, sizeof(*label));
	if (!label)
		return NULL;
	label->size = sizeof(*label);
	label->key = arena_copy(&description->arena, key.text, key.size);
	return label->key && array_append(list, label) ? label : NULL;
}

void description_add_label(struct description *description, label_array *list, const char *text)
{
	struct word value = word_of(text);
	struct pebt_label *label = label_for(description, list, word_split(&value, '='));

	if (label)
		label->value = arena_string(&description->arena, value.text);
	else
		description->arena.failed = true;
}

struct pebt_core_type *description_core_type(struct description *description, const char *name)
{
	struct pebt_core_type *type;

	for (size_t i = 0; i < description->core_types.count; i++)
		if (strcmp(description->core_types.items[i]->name, name) == 0)
			return description->core_types.items[i];
	type = arena_alloc(&description->arena, sizeof(*type));
	name = arena_string(&description->arena, name);
	if (!type || !name || !array_append(&description->core_types, type)) {
		description->arena.failed = true;
		return NULL;
	}
	*type = (struct pebt_core_type){ .size = sizeof(*type), .name = name };
	return type;
}

static struct pebt_omission *find_omission(const struct description *description, const char *what)
{
	for (size_t i = 0; i < description->omissions.count; i++)
		if (strcmp(description->omissions.items[i]->what, what) == 0)
			return description->omissions.items[i];
	return NULL;
}

void description_add_to_id(struct description *description, const void *data, size_t size)
{
	uint8_t *id = description->recording.id;

	for (size_t half = 0; half < PEBT_RECORDING_ID_SIZE; half += sizeof(uint64_t))
		store_le(id + half,
			 stored_hash(load_le(id + half, sizeof(uint64_t)) + half, data, size),
			 sizeof(uint64_t));
}

void description_lose(struct description *description, const char *what)
{
	description->recording.flags |= PEBT_RECORDING_PARTIAL;
	description_omit(description, what, 1);
}

void description_set_cpu_id(struct description *description, struct word id)
{
	struct pebt_cpu *cpu = &description->cpu;
	struct word rest = id, vendor = word_split(&rest, ',');
	uint64_t family, model, stepping;

	cpu->identifier = id.size ? arena_copy(&description->arena, id.text, id.size) : NULL;
	if (!word_to_number(word_split(&rest, ','), &family) ||
	    !word_to_number(word_split(&rest, ','), &model) || !word_to_number(rest, &stepping))
		return;
	cpu->vendor = arena_copy(&description->arena, vendor.text, vendor.size);
	cpu->family = fact_read(family);
	cpu->model = fact_read(model);
	cpu->stepping = fact_read(stepping);
}

uint64_t description_omitted(const struct description *description, const char *what)
{
	const struct pebt_omission *omission = find_omission(description, what);

	return omission ? omission->count : 0;
}

void description_omit(struct description *description, const char *what, uint64_t count)
{
	struct pebt_omission *omission = find_omission(description, what);

	if (!omission && description->omissions.count >= MAX_OMISSION_KINDS) {
		what = "things of other kinds";
		omission = find_omission(description, what);
	}
	if (omission) {
		omission->count = saturating_add(omission->count, count);
		return;
	}
	omission = arena_alloc(&description->arena, sizeof(*omission));
	what = arena_string(&description->arena, what);
	if (omission && what && array_append(&description->omissions, omission))
		*omission = (struct pebt_omission){ .size = sizeof(*omission),
						    .what = what,
						    .count = count };
	else
		description->arena.failed = true;
}

struct description description_borrow(const struct description *description)
{
	return (struct description){ .recording = description->recording,
				     .cpu = description->cpu,
				     .events = description->events };
}

void description_take_omissions(struct description *description, struct description *other)
{
	array_each (omission, &other->omissions)
		description_omit(description, (*omission)->what, (*omission)->count);
	description->recording.flags |= other->recording.flags & PEBT_RECORDING_PARTIAL;
	description->arena.failed |= other->arena.failed;
	array_free(&other->omissions);
	arena_free(&other->arena);
}

static void put_word(struct buffer *out, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
	const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";

	put_plain(out, quote);
	for (; *word; word++)
		if (*word == '\'')
			put_plain(out, "'\\''");
		else
			buffer_put(out, word, 1);
	put_plain(out, quote);
}

void description_set_command(struct description *description, const char *const *words,
			     size_t count)
{
	struct buffer text = { 0 };

	for (size_t i = 0; i < count; i++) {
		put_plain(&text, i ? " " : "");
		put_word(&text, words[i]);
	}
	description->recording.command =
		count ? arena_copy(&description->arena, text.data, text.size) : NULL;
	description->arena.failed |= text.failed;
	buffer_free(&text);
}

const struct pebt_recording *description_view(struct description *description)
{
	struct pebt_recording *recording = &description->recording;

	description->cpu.core_types =
		(const struct pebt_core_type *const *)description->core_types.items;
	description->cpu.core_type_count = (uint32_t)description->core_types.count;
	recording->cpu = &description->cpu;
	recording->events = (const struct pebt_event *const *)description->events.items;
	recording->event_count = (uint32_t)description->events.count;
	recording->omissions = (const struct pebt_omission *const *)description->omissions.items;
	recording->omission_count = (uint32_t)description->omissions.count;
	recording->regions = (const struct pebt_region *const *)description->regions.items;
	recording->region_count = (uint32_t)description->regions.count;
	recording->labels = (const struct pebt_label *const *)description->labels.items;
	recording->label_count = (uint32_t)description->labels.count;
	recording->settings = (const struct pebt_label *const *)description->settings.items;
	recording->setting_count = (uint32_t)description->settings.count;
	return description->arena.failed ? NULL : recording;
}

void description_free(struct description *description)
{
	array_free(&description->events);
	array_free(&description->core_types);
	array_free(&description->omissions);
	array_free(&description->regions);
	array_free(&description->labels);
	array_free(&description->settings);
	arena_free(&description->arena);
}
