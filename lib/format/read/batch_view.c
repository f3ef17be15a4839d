/* SPDX-License-Identifier: MIT */
#include "format/read/batch_view.h"

#include "base/error.h"

enum {
	BYTES_PER_ENTRY = 12,
	BYTES_PER_ARC = 160,
	BYTES_PER_SAMPLE = 80,
	BYTES_PER_LIST_ITEM = 16,
};

static enum stack_detail detail_for(const struct batch *batch, unsigned parts)
{
	if (parts & BATCH_CYCLES)
		return STACKS_CYCLES;
	/*
	 * Decode the uses too, since a batch that is filtered by its stacks is usually counted
	 * next.
	 */
	if (parts & BATCH_STACKS)
		return STACKS_USES;
	array_each (object, &batch->objects)
		if (parts & BATCH_BRANCHES_UNLESS_IDENTIFIED && !object->build_id.size)
			return STACKS_GRAPH;
	return parts & BATCH_BRANCHES ? STACKS_GRAPH : STACKS_NOTHING;
}

static bool has_true_counts(const struct batch *batch)
{
	const struct pebt_recording *recording = &batch->stored.recording;

	for (uint32_t i = 0; i < recording->event_count; i++)
		if (event_is_exact(recording->events[i]))
			return true;
	return false;
}

static int load_frames(struct batch *batch, struct pebt_error *err)
{
	int ret = table_reader_load_lengths(&batch->reader, COLUMN_FRAME_COUNT,
					    batch_rows(batch, TABLE_FRAMES), err);

	if (ret == 0)
		ret = table_reader_load_table(&batch->reader, TABLE_FRAMES, err);
	return ret < 0 ? ret : table_reader_load_table(&batch->reader, TABLE_SITES, err);
}

int batch_decode(struct batch *batch, unsigned parts, struct pebt_error *err)
{
	int ret = batch_load_stacks(batch, detail_for(batch, parts), err);

	if (ret == 0 && (parts & BATCH_SAMPLES || (parts & BATCH_AMOUNT && has_true_counts(batch))))
		ret = batch_load_outline(batch, err);
	if (ret == 0 && parts & BATCH_REGIONS)
		ret = table_reader_load(&batch->reader, COLUMN_REGION, err);
	if (ret == 0 && parts & BATCH_FRAMES)
		ret = load_frames(batch, err);
	if (ret == 0 && parts & BATCH_LATENCIES)
		ret = table_reader_load(&batch->reader, COLUMN_LATENCY, err);
	if (ret == 0 && parts & BATCH_PRIVILEGES)
		ret = table_reader_load(&batch->reader, COLUMN_MODE, err);
	if (ret == 0 && parts & BATCH_SIDEBAND)
		ret = table_reader_load_table(&batch->reader, TABLE_SIDEBAND, err);
	return ret == 0 && parts & BATCH_IPS ? batch_load_ips(batch, err) : ret;
}

struct amount batch_amount(const struct batch *batch, bool is_of_selection)
{
	struct amount amount = { 0 };

	if (!has_true_counts(batch))
		return (struct amount){ .samples = is_of_selection ? batch->chosen->samples
								   : batch->summary.samples };
	for (size_t row = 0; row < batch->summary.samples; row++) {
		uint64_t has = batch_context(batch, COLUMN_CONTEXT_HAS, row);
		const struct pebt_event *event =
			batch->stored.recording
				.events[batch_context(batch, COLUMN_CONTEXT_EVENT, row)];
		uint64_t repeat = has & PEBT_HAS_REPEAT ? batch_get(batch, COLUMN_REPEAT, row) : 1;

		if (is_of_selection && !batch_keeps(batch, row))
			continue;
		if (!event_is_counted(event))
			amount.samples += !event_is_exact(event);
		else if (has & PEBT_HAS_IP)
			amount.instructions = saturating_add(amount.instructions, repeat);
	}
	return amount;
}

uint64_t batch_total_at_ips(const struct batch *batch, uint64_t event)
{
	const uint64_t counted = PEBT_HAS_IP | PEBT_HAS_REPEAT;
	uint64_t total = 0;

	for (size_t row = 0; row < batch->summary.samples; row++)
		if (batch_context(batch, COLUMN_CONTEXT_EVENT, row) == event &&
		    (batch_context(batch, COLUMN_CONTEXT_HAS, row) & counted) == counted)
			total = saturating_add(total, batch_get(batch, COLUMN_REPEAT, row));
	return total;
}

int batch_leave_out_events(struct batch *batch, uint64_t details, struct pebt_error *err)
{
	const struct pebt_event *const *events = batch->stored.recording.events;
	size_t left_out = 0, known = batch->kept.count;
	int ret;

	array_each (chosen, &batch->chosen->events)
		left_out += (events[chosen->event]->details & details) != 0;
	if (!left_out)
		return 0;
	if (left_out == batch->chosen->events.count)
		return batch_keep_nothing(batch, err);
	ret = batch_load_outline(batch, err);
	if (ret < 0 || !array_resize(&batch->kept, batch->summary.samples))
		return ret < 0 ? ret : error_no_memory(err);
	for (size_t row = 0; row < batch->kept.count; row++)
		batch->kept.items[row] =
			(row >= known || batch->kept.items[row]) &&
			!(events[batch_context(batch, COLUMN_CONTEXT_EVENT, row)]->details &
			  details);
	return batch_narrow(batch, err);
}

void batch_divide_samples(const struct batch *batch, size_t parts, struct sample_cursor *starts)
{
	struct sample_cursor at = { 0 };

	for (size_t part = 0; part <= parts; starts[part++] = at)
		for (size_t end = batch->summary.samples * part / parts; at.next_row < end;
		     at.next_row++)
			at.end += batch_depth(batch, at.next_row);
}

struct slot_address batch_frame(const struct batch *batch, size_t frame)
{
	uint64_t site = batch_get(batch, COLUMN_FRAME_SITE, frame);

	return (struct slot_address){ .slot = batch_get(batch, COLUMN_SITE_SLOT, site),
				      .displacement =
					      batch_get(batch, COLUMN_SITE_DISPLACEMENT, site) };
}

struct slot batch_slot(const struct batch *batch, size_t number)
{
	struct slot slot = { .start.is_run_time = true };

	if (!number)
		return slot;
	slot.flags = (uint32_t)batch_get(batch, COLUMN_SLOT_FLAGS, number - 1);
	slot.start = (struct location){
		.offset = batch_get(batch, COLUMN_SLOT_OFFSET, number - 1),
		.object = (uint32_t)batch_get(batch, COLUMN_SLOT_OBJECT, number - 1) + 1,
		.is_run_time = slot.flags & PEBT_MAPPING_ANONYMOUS
	};
	slot.object_id = batch_object_id(batch, slot.start.object - 1);
	return slot;
}

uint64_t batch_decoded_size(const struct batch *batch)
{
	const uint32_t *rows = batch->reader.tables.rows;

	return batch->summary.entries * BYTES_PER_ENTRY +
	       (uint64_t)rows[TABLE_ARCS] * BYTES_PER_ARC +
	       ((uint64_t)rows[TABLE_SAMPLES] + rows[TABLE_SIDEBAND]) * BYTES_PER_SAMPLE +
	       ((uint64_t)rows[TABLE_FRAMES] + rows[TABLE_READINGS] + rows[TABLE_REGISTERS]) *
		       BYTES_PER_LIST_ITEM;
}

struct pebt_sideband batch_sideband(const struct batch *batch, size_t row)
{
	uint64_t object = batch_get(batch, COLUMN_SIDE_OBJECT, row);
	struct pebt_sideband sideband = {
		.size = sizeof(sideband),
		.recording = batch->recording,
		.name = batch_string(batch, COLUMN_SIDE_NAME, row),
		.object = object ? batch->object_numbers.items[object - 1] : 0,
	};

	batch_get_fields(batch, sideband_fields, &sideband,
			 (uint32_t)batch_get(batch, COLUMN_SIDE_HAS, row), row);
	sideband.has &= known_sideband_bits;
	return sideband;
}
