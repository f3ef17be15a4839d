/* SPDX-License-Identifier: MIT */
#include "format/write/batch_builder.h"

/*
 * The limits at which a chunk is full. A larger chunk shares the graph's tables among more stacks,
 * but these limits keep it under 50 MB while it is built. Each is far enough below the format's
 * limit for one more record to fit.
 */
enum {
	FULL_SAMPLES = 1 << 17,
	FULL_SIDEBAND = 1 << 16,

	FULL_SITES = 1 << 19,
	FULL_BINDINGS = 1 << 16,
	FULL_INSTANCES = 1 << 16,
	FULL_LIST_ITEMS = 1 << 20,
	FULL_STRING_BYTES = 1 << 23,

	/* Farther than this, an IP is unrelated to the branch, and a site is cheaper. */
	MAX_IP_DISTANCE = 1 << 12,
};

/*
 * Caches the last mapping seen, within one sample only: between samples the caller may reuse a
 * mapping's memory.
 */
struct slot_finder {
	struct batch_builder *batch;
	uint32_t pid;
	const struct pebt_mapping *mapping;
	uint64_t slot, start;
};

static ALWAYS_INLINE void set(struct batch_builder *batch, enum column column, size_t row,
			      uint64_t value)
{
	batch->failed |= !tables_set(&batch->tables, column, row, value);
}

static uint32_t checked(struct batch_builder *batch, uint32_t number)
{
	batch->failed |= number == KEY_NONE;
	return number;
}

static uint32_t optional_string(struct batch_builder *batch, const char *text)
{
	return text ? checked(batch, string_table_add(&batch->strings, text)) + 1 : 0;
}

static ALWAYS_INLINE struct slot_address
slot_address_of(struct slot_finder *finder, uint64_t address, const struct pebt_mapping *mapping)
{
	if (UNLIKELY(mapping != finder->mapping)) {
		struct batch_builder *batch = finder->batch;

		finder->mapping = mapping;
		finder->start = mapping ? mapping->start : 0;
		finder->slot = mapping ? checked(batch, slot_table_bind(&batch->slots, finder->pid,
									mapping))
				       : 0;
	}
	return (struct slot_address){ .slot = finder->slot,
				      .displacement = address - finder->start };
}

static uint32_t site_of(struct slot_finder *finder, uint64_t address,
			const struct pebt_mapping *mapping)
{
	struct slot_address in_slot = slot_address_of(finder, address, mapping);

	return checked(finder->batch, key_table_add(&finder->batch->sites, &in_slot));
}

static void add_stack(struct slot_finder *shared, const struct pebt_branch *branches, size_t depth)
{
	struct slot_finder finder = *shared; /* a local copy stays in registers */
	struct stack_list *stacks = &finder.batch->stacks;
	struct placed_branch *places;

	if (!depth)
		return;
	if (!array_reserve(&finder.batch->places, depth)) {
		finder.batch->failed = true;
		return;
	}
	places = finder.batch->places.items;
	for (size_t i = depth; i-- > 0;) {
		places[i].from =
			stack_list_place(stacks, slot_address_of(&finder, branches[i].from,
								 branches[i].from_mapping));
		places[i].to = stack_list_place(
			stacks, slot_address_of(&finder, branches[i].to, branches[i].to_mapping));
	}
	*shared = finder;
	stack_list_add(stacks, branches, places, depth);
	finder.batch->failed |= stacks->failed;
}

static void add_ip(struct slot_finder *finder, const struct pebt_sample *sample, size_t row)
{
	struct batch_builder *batch = finder->batch;
	uint64_t shortest = zigzag(MAX_IP_DISTANCE);
	enum ip_base best = IP_AT_SITE;

	if (sample->branch_count) {
		const struct pebt_branch *newest = sample->branches;
		const struct pebt_branch *oldest = newest + sample->branch_count - 1;
		const struct pebt_frame bases[] = {
			[IP_FROM_NEWEST_TARGET] = { .address = newest->to,
						    .mapping = newest->to_mapping },
			[IP_FROM_NEWEST_SOURCE] = { .address = newest->from,
						    .mapping = newest->from_mapping },
			[IP_FROM_OLDEST_SOURCE] = { .address = oldest->from,
						    .mapping = oldest->from_mapping },
		};

		for (enum ip_base base = IP_FROM_NEWEST_TARGET; base < COUNT_OF(bases); base++) {
			uint64_t distance = zigzag(sample->ip - bases[base].address);

			/*
			 * Switching bases costs space too, so an earlier base wins unless this is
			 * far closer.
			 */
			if (bases[base].mapping == sample->ip_mapping &&
			    (best ? distance < shortest / 128 || (!distance && shortest)
				  : distance < shortest)) {
				shortest = distance;
				best = base;
			}
		}
	}
	set(batch, COLUMN_IP_BASE, row, best);
	if (best == IP_AT_SITE) {
		set(batch, COLUMN_IP_SITE, row,
		    site_of(finder, sample->ip, sample->ip_mapping) + 1);
		return;
	}
	set(batch, COLUMN_IP_DISTANCE, row, shortest);
	if (array_resize(&batch->near_ips, row + 1))
		batch->near_ips.items[row] =
			slot_address_of(finder, sample->ip, sample->ip_mapping);
	else
		batch->failed = true;
}

/* Most samples are of the same thread as the last. */
static uint32_t comm_of(struct batch_builder *batch, const char *comm)
{
	if (!comm || batch->last_comm - 1 >= batch->strings.strings.count ||
	    strcmp(comm, batch->strings.strings.items[batch->last_comm - 1]) != 0)
		batch->last_comm = optional_string(batch, comm);
	return batch->last_comm;
}

static void add_context(struct batch_builder *batch, const struct pebt_sample *sample, size_t row)
{
	bool has_thread = sample->has & PEBT_HAS_THREAD;
	struct context_key key = {
		.event = sample->event,
		.has = sample->has,
		.pid = has_thread ? (uint32_t)sample->pid : 0,
		.tid = has_thread ? (uint32_t)sample->tid : 0,
		.cpu = sample->has & PEBT_HAS_CPU ? sample->cpu : 0,
		.comm = comm_of(batch, sample->comm),
	};

	set(batch, COLUMN_CONTEXT, row, checked(batch, key_table_add(&batch->contexts, &key)));
}

static void add_plain_fields(struct batch_builder *batch, const struct plain_field *fields,
			     const void *record, uint32_t has, size_t row)
{
	for (const struct plain_field *field = fields; field->column != COLUMN_NONE; field++) {
		const void *member = (const char *)record + field->offset;

		if ((has & field->needs) != field->needs)
			continue;
		set(batch, field->column, row,
		    field->size == sizeof(uint32_t) ? *(const uint32_t *)member
						    : *(const uint64_t *)member);
	}
}

static void add_frames(struct slot_finder *finder, const struct pebt_sample *sample, size_t row)
{
	struct batch_builder *batch = finder->batch;

	set(batch, COLUMN_FRAME_COUNT, row, sample->frame_count);
	for (size_t i = 0; i < sample->frame_count; i++)
		set(batch, COLUMN_FRAME_SITE, batch->tables.rows[TABLE_FRAMES]++,
		    site_of(finder, sample->frames[i].address, sample->frames[i].mapping));
}

static void add_readings(struct batch_builder *batch, const struct pebt_sample *sample, size_t row)
{
	set(batch, COLUMN_READING_COUNT, row, sample->counter_count);
	for (size_t i = 0; i < sample->counter_count; i++) {
		const struct pebt_counter *counter = &sample->counters[i];
		struct instance_key key = { .event = counter->event, .id = counter->id };
		size_t reading = batch->tables.rows[TABLE_READINGS]++;

		set(batch, COLUMN_READING_INSTANCE, reading,
		    checked(batch, key_table_add(&batch->instances, &key)));
		set(batch, COLUMN_READING_VALUE, reading, counter->value);
		set(batch, COLUMN_READING_LOST, reading, counter->lost);
	}
}

static void add_registers(struct batch_builder *batch, const struct pebt_registers *registers,
			  bool user, size_t row)
{
	const uint64_t *value = registers->values;

	if (!registers->abi && !registers->mask)
		return;
	set(batch, user ? COLUMN_USER_REGISTER_ABI : COLUMN_REGISTER_ABI, row, registers->abi);
	set(batch, user ? COLUMN_USER_REGISTER_MASK : COLUMN_REGISTER_MASK, row, registers->mask);
	for (uint64_t rest = registers->mask; rest; rest &= rest - 1) {
		size_t item = batch->tables.rows[TABLE_REGISTERS]++;

		set(batch, COLUMN_REGISTER_NUMBER, item, register_lane(rest, user));
		set(batch, COLUMN_REGISTER_VALUE, item, *value++);
	}
}

bool batch_add_sample(struct batch_builder *batch, const struct pebt_sample *sample)
{
	struct slot_finder finder = { .batch = batch };
	size_t row = batch->tables.rows[TABLE_SAMPLES]++;

	if (sample->has & PEBT_HAS_THREAD)
		finder.pid = (uint32_t)sample->pid;
	add_context(batch, sample, row);
	set(batch, COLUMN_MODE, row, (uint64_t)sample->privilege << 1 | (sample->exact != 0));
	add_plain_fields(batch, sample_fields, sample, sample->has, row);
	set(batch, COLUMN_DEPTH, row, sample->branch_count);
	add_stack(&finder, sample->branches, sample->branch_count);
	if (sample->has & PEBT_HAS_IP)
		add_ip(&finder, sample, row);
	if (sample->has & PEBT_HAS_DATA_ADDRESS) {
		struct slot_address data =
			slot_address_of(&finder, sample->data_address, sample->data_mapping);

		set(batch, COLUMN_DATA_SLOT, row, data.slot);
		set(batch, COLUMN_DATA_DISPLACEMENT, row, data.displacement);
	}
	add_frames(&finder, sample, row);
	add_readings(batch, sample, row);
	add_registers(batch, &sample->registers, false, row);
	add_registers(batch, &sample->user_registers, true, row);
	return !batch->failed;
}

/* Gives the number of the first new row. */
static size_t repeat_last_sample(struct batch_builder *batch, size_t count)
{
	size_t first = batch->tables.rows[TABLE_SAMPLES];

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		u64_array *values = &batch->tables.columns[column];

		if (column_specs[column].table != TABLE_SAMPLES || values->count != first)
			continue;
		batch->failed |= !array_resize(values, first + count);
		for (size_t row = first; row < values->count; row++)
			values->items[row] = values->items[first - 1];
	}
	batch->tables.rows[TABLE_SAMPLES] += (uint32_t)count;
	return first;
}

bool batch_add_counts(struct batch_builder *batch, const struct pebt_sample *last,
		      const struct counted_address *counts, size_t count)
{
	struct slot_finder finder = { .batch = batch,
				      .pid = last->has & PEBT_HAS_THREAD ? (uint32_t)last->pid
									 : 0 };
	size_t first = repeat_last_sample(batch, count);

	for (size_t done = 0, part; done < count; done += part) {
		struct slot_address sites[KEY_GROUP_SIZE];
		uint32_t numbers[KEY_GROUP_SIZE];

		part = min_u64(count - done, KEY_GROUP_SIZE);
		for (size_t i = 0; i < part; i++)
			sites[i] = slot_address_of(&finder, counts[done + i].address,
						   last->ip_mapping);
		batch->failed |= !key_table_add_group(&batch->sites, sites, part, numbers);
		for (size_t i = 0; !batch->failed && i < part; i++) {
			set(batch, COLUMN_IP_SITE, first + done + i, numbers[i] + 1);
			set(batch, COLUMN_REPEAT, first + done + i, counts[done + i].count);
		}
	}
	return !batch->failed;
}

bool batch_add_sideband(struct batch_builder *batch, const struct pebt_sideband *sideband)
{
	size_t row = batch->tables.rows[TABLE_SIDEBAND]++;

	set(batch, COLUMN_SIDE_POSITION, row, batch->tables.rows[TABLE_SAMPLES]);
	set(batch, COLUMN_SIDE_NAME, row, optional_string(batch, sideband->name));
	if (sideband->object)
		set(batch, COLUMN_SIDE_OBJECT, row,
		    checked(batch, slot_table_object(&batch->slots, sideband->object)) + 1);
	add_plain_fields(batch, sideband_fields, sideband, sideband->has, row);
	return !batch->failed;
}

struct slot_address batch_builder_ip(const struct batch_builder *batch, size_t row)
{
	const struct slot_address *sites = key_table_keys(&batch->sites);
	uint64_t site = tables_get(&batch->tables, COLUMN_IP_SITE, row);

	return site ? sites[site - 1] : batch->near_ips.items[row];
}

bool batch_finish(struct batch_builder *batch, const struct pebt_object *objects)
{
	const uint64_t *ids = key_table_keys(&batch->slots.objects);

	batch->tables.rows[TABLE_OBJECTS] = batch->slots.objects.count;
	for (size_t row = 0; row < batch->slots.objects.count; row++) {
		const struct pebt_object *object = &objects[ids[row] - 1];

		set(batch, COLUMN_OBJECT_ID, row, ids[row]);
		set(batch, COLUMN_OBJECT_PATH, row, optional_string(batch, object->path) - 1);
		set(batch, COLUMN_OBJECT_ANCHOR, row, optional_string(batch, object->anchor));
		buffer_put_sized(&batch->build_ids, object->build_id.data, object->build_id.size);
	}
	return !batch->failed && stack_list_finish(&batch->stacks);
}

bool batch_is_empty(const struct batch_builder *batch)
{
	return !batch->tables.rows[TABLE_SAMPLES] && !batch->tables.rows[TABLE_SIDEBAND];
}

bool batch_is_full(const struct batch_builder *batch)
{
	const uint32_t *rows = batch->tables.rows;

	return rows[TABLE_SAMPLES] >= FULL_SAMPLES || rows[TABLE_SIDEBAND] >= FULL_SIDEBAND ||
	       rows[TABLE_FRAMES] + rows[TABLE_READINGS] + rows[TABLE_REGISTERS] >=
		       FULL_LIST_ITEMS ||
	       stack_list_is_full(&batch->stacks) || batch->sites.count >= FULL_SITES ||
	       batch->slots.bindings.count >= FULL_BINDINGS ||
	       batch->instances.count >= FULL_INSTANCES ||
	       batch->strings.bytes >= FULL_STRING_BYTES;
}

void batch_builder_clear(struct batch_builder *batch)
{
	tables_clear(&batch->tables);
	slot_table_clear(&batch->slots);
	string_table_free(&batch->strings);
	key_table_clear(&batch->contexts);
	key_table_clear(&batch->sites);
	key_table_clear(&batch->instances);
	stack_list_clear(&batch->stacks);
	buffer_clear(&batch->build_ids);
}

void batch_builder_free(struct batch_builder *batch)
{
	tables_free(&batch->tables);
	slot_table_free(&batch->slots);
	string_table_free(&batch->strings);
	key_table_free(&batch->contexts);
	key_table_free(&batch->sites);
	key_table_free(&batch->instances);
	stack_list_free(&batch->stacks);
	array_free(&batch->places);
	array_free(&batch->near_ips);
	buffer_free(&batch->build_ids);
}
