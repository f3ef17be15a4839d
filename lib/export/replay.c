/* SPDX-License-Identifier: MIT */
#include "export/replay.h"

#include "base/error.h"
#include "base/text.h"
#include "model/events.h"
#include "model/mappings.h"

#define NOW UINT64_MAX

struct replay {
	const struct replay_target *target;
	const struct catalog *catalog;
	struct processes known; /* what the reader has been told */
	struct key_table texts; /* by object and offset */
	u64_array text_starts;
	uint32_t recording; /* of the last batch, plus 1 */
	ARRAY(struct pebt_sideband) held;
	struct arena held_names;
	bool has_begun, has_mended, is_stopped, failed;

	const struct pebt_sample *sample;
	int32_t pid;
	const struct pebt_mapping *checked;
};

void put_mapped_path(struct buffer *out, const struct pebt_object *object)
{
	put_plain(out, object->path);
	if (object->anchor && strcmp(object->path, KERNEL_PATH) == 0)
		put_plain(out, object->anchor);
}

static void tell(struct replay *replay, const struct pebt_sideband *record)
{
	replay->is_stopped |= !replay->target->put_sideband(replay->target->context, record);
}

static struct pebt_sideband record_for_sample(const struct replay *replay, uint32_t type)
{
	const struct pebt_sample *sample = replay->sample;

	return (struct pebt_sideband){ .size = sizeof(struct pebt_sideband),
				       .recording = sample->recording,
				       .type = type,
				       .has = sample->has &
					      (PEBT_HAS_TIME | PEBT_HAS_CPU | PEBT_HAS_THREAD),
				       .cpu = sample->cpu,
				       .pid = sample->pid,
				       .tid = sample->tid,
				       .time = sample->time };
}

static void tell_mapping(struct replay *replay, const struct pebt_mapping *mapping, bool is_code)
{
	const struct pebt_object *object = catalog_object(replay->catalog, mapping->object);
	struct pebt_sideband record = record_for_sample(replay, PEBT_MAP);

	record.start = mapping->start;
	record.length = mapping->length;
	record.offset = mapping->offset;
	record.object = mapping->object;
	record.protection = PROTECTION_READ | (is_code ? PROTECTION_EXECUTE : PROTECTION_WRITE);
	if (mapping->flags & PEBT_MAPPING_KERNEL) {
		record.flags = PEBT_SIDEBAND_KERNEL;
		record.pid = -1;
		record.tid = 0;
	}
	/* In a kernel's record, the offset field holds the address of its anchor symbol. */
	if (strcmp(object->path, KERNEL_PATH) == 0)
		record.offset = mapping->start - mapping->offset;
	tell(replay, &record);
	replay->failed |= !processes_map(&replay->known, replay->pid, mapping, false, 0);
	replay->has_mended = true;
}

/* Whether this part of the object was last announced at this address. Records it as the latest. */
static bool is_latest(struct replay *replay, const struct pebt_mapping *mapping)
{
	const uint64_t key[] = { mapping->object, mapping->offset };
	uint32_t number = key_table_add(&replay->texts, &key);
	bool was_latest;

	replay->failed |= number == KEY_NONE || !array_extend(&replay->text_starts, number + 1);
	if (replay->failed)
		return true;
	was_latest = replay->text_starts.items[number] == mapping->start;
	replay->text_starts.items[number] = mapping->start;
	return was_latest;
}

static void check_mapping(struct replay *replay, uint64_t address,
			  const struct pebt_mapping *mapping, bool is_code)
{
	const struct address_space *space = mapping->flags & PEBT_MAPPING_KERNEL
						    ? &replay->known.kernel
						    : processes_space(&replay->known, replay->pid);
	const struct piece *piece = space ? address_space_find(space, address, NOW) : NULL;
	bool is_known =
		piece && piece->mapping.object == mapping->object &&
		piece->mapping.start - piece->mapping.offset == mapping->start - mapping->offset;

	replay->checked = mapping;
	/* It stands for an object that a text named, and says nothing of where that was. */
	if (!mapping->start && mapping->length == FIRST_CONTEXT_MARKER)
		return;
	if ((replay->target->has_one_process && !is_latest(replay, mapping)) || !is_known)
		tell_mapping(replay, mapping, is_code);
}

static ALWAYS_INLINE void check_code(struct replay *replay, uint64_t address,
				     const struct pebt_mapping *mapping)
{
	if (UNLIKELY(mapping != replay->checked) && mapping)
		check_mapping(replay, address, mapping, true);
}

static void check_mappings(struct replay *replay)
{
	const struct pebt_sample *sample = replay->sample;

	replay->checked = NULL;
	check_code(replay, sample->ip, sample->ip_mapping);
	for (size_t i = 0; i < sample->branch_count; i++) {
		check_code(replay, sample->branches[i].to, sample->branches[i].to_mapping);
		check_code(replay, sample->branches[i].from, sample->branches[i].from_mapping);
	}
	for (size_t i = 0; i < sample->frame_count; i++)
		check_code(replay, sample->frames[i].address, sample->frames[i].mapping);
	if (sample->data_mapping && !replay->target->has_one_process)
		check_mapping(replay, sample->data_address, sample->data_mapping, false);
}

static void check_name(struct replay *replay)
{
	const struct pebt_sample *sample = replay->sample;
	const char *known = processes_comm(&replay->known, sample->tid, NOW);
	struct pebt_sideband record = record_for_sample(replay, PEBT_NAME);

	if (known && strcmp(known, sample->comm) == 0)
		return;
	record.name = sample->comm;
	tell(replay, &record);
	replay->failed |= !processes_follow(&replay->known, &record, 0);
}

static void replay_sample(struct replay *replay, const struct pebt_sample *sample)
{
	replay->sample = sample;
	replay->pid = replay->target->has_one_process ? 0 : sample->pid;
	replay->has_mended = false;
	if (sample->comm && sample->has & PEBT_HAS_THREAD && !replay->target->has_one_process)
		check_name(replay);
	check_mappings(replay);
	/*
	 * A mapping that was just announced may cover another that the sample needs, so check
	 * again.
	 */
	if (replay->has_mended)
		check_mappings(replay);
	replay->is_stopped |= !replay->target->put_sample(replay->target->context, sample);
}

static void replay_sideband(struct replay *replay, const struct pebt_sideband *record)
{
	struct sideband_draft draft = { .record = *record };
	struct pebt_mapping mapping;

	if (record->type == PEBT_MAP
		    ? !record->object
		    : (record->type == PEBT_NAME || record->type == PEBT_EXEC) && !record->name)
		return;
	tell(replay, record);
	if (record->flags & PEBT_SIDEBAND_GUEST)
		return;
	if (record->type != PEBT_MAP) {
		replay->failed |= !processes_follow(&replay->known, record, 0);
		return;
	}
	/* Not executable, so that no huge pages are attributed: the reader would not do that. */
	draft.object = *catalog_object(replay->catalog, record->object);
	mapping = mapping_from_draft(&draft);
	replay->failed |= !processes_map(&replay->known, record->pid, &mapping, false, 0);
}

static void begin_batch(struct replay *replay, const struct scan_item *item)
{
	const struct replay_target *target = replay->target;
	bool is_new = replay->recording != item->batch->recording + 1;
	struct pebt_record record = { 0 };

	if (is_new) {
		processes_free(&replay->known);
		replay->known = (struct processes){ 0 };
	}
	replay->recording = item->batch->recording + 1;
	while (target->begin_batch && !record.sample)
		if (!records_next(item->records, &record))
			break;
	replay->is_stopped =
		target->begin_batch && !target->begin_batch(target->context, record.sample, is_new);
}

/* Holds side-band back until the first sample, which a format may need in order to write it. */
static void hold(struct replay *replay, const struct scan_item *item)
{
	struct pebt_record record;

	while (replay->target->takes_sideband && records_next(item->records, &record)) {
		struct pebt_sideband copy = *record.sideband;

		copy.name = arena_string(&replay->held_names, copy.name);
		replay->failed |= replay->held_names.failed || !array_append(&replay->held, copy);
	}
}

static void release_held(struct replay *replay)
{
	array_each (record, &replay->held)
		if (record->recording + 1 == replay->recording && !replay->is_stopped)
			replay_sideband(replay, record);
	array_free(&replay->held);
}

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct replay *replay = context;
	struct pebt_record record;

	if (recording_has_counts(&item->batch->stored.recording))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "perf's formats cannot hold exact counts; choose another format, "
				 "or record with --exact --ordered");
	replay->has_begun |= item->batch->chosen->samples > 0;
	if (!replay->has_begun) {
		hold(replay, item);
		return replay->failed ? error_no_memory(err) : 0;
	}
	begin_batch(replay, item);
	release_held(replay);
	for (records_begin(item->records, item->batch);
	     !replay->is_stopped && records_next(item->records, &record);) {
		if (record.sample &&
		    !event_is_exact(item->batch->stored.recording.events[record.sample->event]))
			replay_sample(replay, record.sample);
		else if (record.sideband && replay->target->takes_sideband)
			replay_sideband(replay, record.sideband);
	}
	return replay->failed ? error_no_memory(err) : replay->is_stopped ? PASS_STOP : 0;
}

int replay_inputs(struct pebt_query *query, const struct replay_target *target,
		  struct pebt_error *err)
{
	struct replay replay = { .target = target, .catalog = query_catalog(query) };
	const struct pass pass = { .decoding.records = RECORDS_WHOLE,
				   .take = take_chunk,
				   .context = &replay };
	int ret = query_run_with(query, &pass, err);

	processes_free(&replay.known);
	key_table_free(&replay.texts);
	array_free(&replay.text_starts);
	array_free(&replay.held);
	arena_free(&replay.held_names);
	return ret;
}
