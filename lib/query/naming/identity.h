/* SPDX-License-Identifier: MIT */
/* Decides which objects, and which events, of one or more recordings are the same thing. */
#ifndef QUERY_NAMING_IDENTITY_H
#define QUERY_NAMING_IDENTITY_H

#include "format/read/batch_view.h"
#include "format/read/catalog.h"
#include "model/object_list.h"

struct event_reference {
	uint32_t recording, event;
};

/* Set `catalog`, and zero the rest. */
struct identities {
	const struct catalog *catalog;
	struct object_list objects;
	u32_array first_objects;
	u32_array matches; /* by object: the first equal object, or 0 if not known yet */
	struct key_table event_keys;
	bool is_settled;
	ARRAY(struct event_reference) events; /* the first of each kind */
};

/*
 * Gives the first object with the same build-id, or 0 when memory runs out. An object with none may
 * yet be given one, so it is matched by path and file hash only after identities_settle().
 */
uint32_t identities_object(struct identities *identities, uint32_t object);

/*
 * Call after the pass. It moves each object's contents to the first equal object. Afterwards
 * identities_object() cannot fail. False when memory runs out.
 */
bool identities_settle(struct identities *identities);

/*
 * Returns an event's kind: a number from 0, shared by all events that count the same thing.
 * KEY_NONE when memory runs out.
 */
uint32_t identities_event_kind(struct identities *identities, uint32_t recording, uint32_t event);

const struct pebt_event *identities_event(const struct identities *identities, uint32_t kind);

/* Whether two kinds are one, or one event on two core types. */
bool identities_match_across_cores(const struct identities *identities, uint32_t kind,
				   uint32_t other);

const struct pebt_cpu *identities_cpu(const struct identities *identities, uint32_t kind);

static inline struct build_id_text recording_id_text(const struct pebt_recording *recording)
{
	return build_id_text(
		(struct pebt_bytes){ .data = recording->id, .size = sizeof(recording->id) });
}

void identities_free(struct identities *identities);

/*
 * Sets `starts` to the location at which each slot of a batch starts, with objects numbered as by
 * identities_object(). False when memory runs out.
 */
bool identities_locate_slots(struct identities *identities, const struct batch *batch,
			     location_list *starts);

/*
 * A sort key that orders kinds by recording, and then by event. The kinds' own numbers depend on
 * the order in which the chunks mention them.
 */
static inline uint64_t identities_event_order(const struct identities *identities, uint32_t kind)
{
	return pack_pair(identities->events.items[kind].recording,
			 identities->events.items[kind].event);
}

#endif
