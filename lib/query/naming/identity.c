/* SPDX-License-Identifier: MIT */
#include "query/naming/identity.h"

#include "base/numbers.h"
#include "model/events.h"
#include "model/object_list.h"

static uint32_t match(struct identities *identities, uint32_t object)
{
	struct pebt_object essence = *catalog_object(identities->catalog, object);
	uint64_t hash = object_variant(
		&essence, catalog_contents(identities->catalog, object)->file_hash, object);
	uint32_t number;

	if (essence.build_id.size)
		essence.path = "";
	essence.build_id = build_id_without_padding(essence.build_id);
	number = object_list_add(&identities->objects, &essence, hash);
	if (!number ||
	    (number > identities->first_objects.count &&
	     !array_append(&identities->first_objects, object)) ||
	    !array_extend(&identities->matches, object + 1))
		return 0;
	return identities->matches.items[object] = identities->first_objects.items[number - 1];
}

uint32_t identities_object(struct identities *identities, uint32_t object)
{
	if (object < identities->matches.count && identities->matches.items[object])
		return identities->matches.items[object];
	return catalog_object(identities->catalog, object)->build_id.size
		       ? match(identities, object)
		       : object;
}

bool identities_settle(struct identities *identities)
{
	const struct catalog *catalog = identities->catalog;

	if (identities->is_settled)
		return true;
	for (uint32_t object = 1; object <= catalog->objects.count; object++) {
		uint32_t first = match(identities, object);

		if (!first ||
		    (first != object && !contents_absorb(catalog_contents(catalog, first),
							 catalog_contents(catalog, object))))
			return false;
	}
	identities->is_settled = true;
	return true;
}

bool identities_locate_slots(struct identities *identities, const struct batch *batch,
			     location_list *starts)
{
	if (!array_resize(starts, batch_slot_count(batch)))
		return false;
	for (size_t slot = 0; slot < starts->count; slot++) {
		struct location *start = &starts->items[slot];

		*start = batch_slot(batch, slot).start;
		if (slot && !(start->object = identities_object(
				      identities, batch->object_numbers.items[start->object - 1])))
			return false;
	}
	return true;
}

uint32_t identities_event_kind(struct identities *identities, uint32_t recording, uint32_t index)
{
	const struct pebt_recording *owner = catalog_recording(identities->catalog, recording);
	const struct pebt_event *event = owner->events[index];
	/* One raw encoding counts different things on different CPUs. */
	bool is_generic = generic_event_name(event->type, event->config);
	uint64_t cpu = is_generic ? 0 : owner->cpu->family.value << 32 | owner->cpu->model.value;
	const char *name = event->type == PEBT_EVENT_TYPE_UNKNOWN ? event_label(event) : "";
	uint64_t key[] = { pack_pair(event->type, event->privilege),
			   event->config,
			   event->config1,
			   event->config2,
			   event->branch_source,
			   event->branch_filter,
			   cpu,
			   hash_bytes(0, name, strlen(name)),
			   event->model ? hash_bytes(0, event->model, strlen(event->model)) : 0 };
	uint32_t kind = key_table_add(&identities->event_keys, &key);

	if (kind == identities->events.count &&
	    !array_append(&identities->events,
			  ((struct event_reference){ .recording = recording, .event = index })))
		return KEY_NONE;
	return kind;
}

const struct pebt_event *identities_event(const struct identities *identities, uint32_t kind)
{
	struct event_reference reference = identities->events.items[kind];

	return catalog_recording(identities->catalog, reference.recording)->events[reference.event];
}

bool identities_match_across_cores(const struct identities *identities, uint32_t kind,
				   uint32_t other)
{
	return kind == other || events_differ_by_core_type(identities_event(identities, kind),
							   identities_event(identities, other));
}

const struct pebt_cpu *identities_cpu(const struct identities *identities, uint32_t kind)
{
	return catalog_recording(identities->catalog, identities->events.items[kind].recording)
		->cpu;
}

void identities_free(struct identities *identities)
{
	array_free(&identities->matches);
	object_list_free(&identities->objects);
	array_free(&identities->first_objects);
	key_table_free(&identities->event_keys);
	array_free(&identities->events);
}
