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
	FULL_ENTRIES = 1 << 22,
	FULL_NODES = 1 << 19,
	FULL_STYLES = 1 << 15,
	FULL_SITES = 1 << 19,
	FULL_BINDINGS = 1 << 16,
	FULL_INSTANCES = 1 << 16,
	FULL_LIST_ITEMS = 1 << 20,
	FULL_STRING_BYTES = 1 << 23,

	/* Farther than this, an IP is unrelated to the branch, and a site is cheaper. */
	MAX_IP_DISTANCE = 1 << 12,

	NODE_WORDS = 3,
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

static ALWAYS_INLINE uint16_t style_of(struct batch_builder *batch, uint64_t flags, uint64_t marks)
{
	uint64_t key[1] = { style_key(flags,
				      marks | (PEBT_BRANCH_CYCLES(flags) ? MARK_TIMED : 0)) };
	struct known_style *known =
		&batch->known_styles[hash_word(0, *key) >> (64 - KNOWN_STYLE_BITS)];

	if (UNLIKELY(known->inverted_key != ~*key))
		*known = (struct known_style){
			.inverted_key = ~*key,
			.style =
				(uint16_t)checked(batch, key_table_add(&batch->stacks.styles, &key))
		};
	return known->style;
}

static ALWAYS_INLINE uint32_t node_of(struct batch_builder *batch, const uint64_t *key,
				      uint32_t home)
{
	uint64_t *number = word_map_value(&batch->node_numbers, key, NODE_WORDS, home);

	if (UNLIKELY(!*number)) {
		struct node node = { .from = key[0],
				     .to = key[1],
				     .from_slot = (uint32_t)(key[2] >> 32),
				     .to_slot = (uint32_t)key[2] };

		*number = batch->node_numbers.used;
		batch->failed |= !array_append(&batch->stacks.nodes, node);
	}
	return (uint32_t)(*number - 1);
}

/* Takes at most KEY_GROUP_SIZE branches, going back from `oldest`. */
static void add_entries(struct slot_finder *shared, const struct pebt_branch *oldest, size_t count,
			struct stack_entry *entries)
{
	struct slot_finder finder = *shared;
	struct batch_builder *batch = finder.batch;
	uint64_t keys[KEY_GROUP_SIZE][NODE_WORDS];
	uint32_t homes[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++) {
		const struct pebt_branch *branch = oldest - i;
		struct slot_address from =
			slot_address_of(&finder, branch->from, branch->from_mapping);
		struct slot_address to = slot_address_of(&finder, branch->to, branch->to_mapping);

		keys[i][0] = from.displacement;
		keys[i][1] = to.displacement;
		keys[i][2] = from.slot << 32 | to.slot;
		homes[i] = word_map_home(&batch->node_numbers, keys[i], NODE_WORDS);
	}
	*shared = finder;
	for (size_t i = 0; i < count; i++) {
		uint64_t flags = (oldest - i)->flags;

		entries[i].style = style_of(batch, flags, 0);
		entries[i].cycles = (uint16_t)PEBT_BRANCH_CYCLES(flags);
	}
	for (size_t i = 0; i < count; i++)
		entries[i].node = node_of(batch, keys[i], homes[i]);
}

static void add_stack(struct slot_finder *finder, const struct pebt_branch *branches, size_t depth)
{
	struct batch_builder *batch = finder->batch;
	size_t first = batch->stacks.entries.count;
	struct stack_entry *entries;

	if (!depth)
		return;
	if (!array_resize(&batch->stacks.entries, first + depth) ||
	    !word_map_reserve(&batch->node_numbers, NODE_WORDS, depth)) {
		batch->failed = true;
		return;
	}
	entries = &batch->stacks.entries.items[first];
	for (size_t done = 0; done < depth; done += KEY_GROUP_SIZE)
		add_entries(finder, &branches[depth - done - 1],
			    min_u64(depth - done, KEY_GROUP_SIZE), &entries[done]);
	if (depth > 1 && entries[depth - 1].node == entries[depth - 2].node &&
	    branches[0].to > branches[0].from)
		entries[depth - 1].style = style_of(batch, branches[0].flags, MARK_FORWARD_REPEAT);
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
	if (best == IP_AT_SITE)
		set(batch, COLUMN_IP_SITE, row,
		    site_of(finder, sample->ip, sample->ip_mapping) + 1);
	else
		set(batch, COLUMN_IP_DISTANCE, row, shortest);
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
		.comm = optional_string(batch, sample->comm),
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

bool batch_add_objects(struct batch_builder *batch, const struct pebt_object *objects)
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
	return !batch->failed;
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
	       batch->stacks.entries.count >= FULL_ENTRIES ||
	       batch->stacks.nodes.count >= FULL_NODES ||
	       batch->stacks.styles.count >= FULL_STYLES || batch->sites.count >= FULL_SITES ||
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
	word_map_clear(&batch->node_numbers, NODE_WORDS);
	key_table_clear(&batch->stacks.styles);
	memset(batch->known_styles, 0, sizeof(batch->known_styles));
	batch->stacks.nodes.count = batch->stacks.entries.count = 0;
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
	word_map_free(&batch->node_numbers);
	array_free(&batch->stacks.nodes);
	key_table_free(&batch->stacks.styles);
	array_free(&batch->stacks.entries);
	buffer_free(&batch->build_ids);
}
