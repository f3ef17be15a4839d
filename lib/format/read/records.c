/* SPDX-License-Identifier: MIT */
#include "format/read/records.h"

#include "base/error.h"
#include "base/key_table.h"
#include "format/columns/summary.h"
#include "format/read/batch_view.h"
#include "model/events.h"

/* The next row of each table that is read in order. */
struct position {
	size_t sample, sideband, entry, frame, reading, register_value;
};

struct records {
	const struct batch *batch;
	struct summary recount;
	struct buffer encoded_recount;

	/* A mapping for each slot, with a start of 0, and then one for each binding. */
	ARRAY(struct pebt_mapping) mappings;
	struct key_table bindings;
	u32_array binding_rows;
	uint64_t last_binding;
	const struct pebt_mapping *last_mapping;

	/* The threads of branch-by-branch events, and whether their last sample was left out. */
	struct key_table threads;
	ARRAY(bool) has_gap;

	struct position at;
	bool newest_only;
	struct pebt_sample sample;
	struct pebt_sideband sideband;
	struct pebt_branch branches[PEBT_MAX_LIST];
	struct pebt_frame frames[PEBT_MAX_LIST];
	struct pebt_counter counters[PEBT_MAX_LIST];
	uint64_t registers[2][64];
};

static int load_registers(struct batch *batch, struct pebt_error *err)
{
	size_t total = batch_rows(batch, TABLE_REGISTERS), item = 0;

	for (size_t row = 0; row < batch_rows(batch, TABLE_SAMPLES); row++) {
		for (int user = 0; user < 2; user++) {
			uint64_t rest = batch_get(
				batch, user ? COLUMN_USER_REGISTER_MASK : COLUMN_REGISTER_MASK,
				row);

			for (; rest && item <= total; rest &= rest - 1)
				if (!tables_set(&batch->reader.tables, COLUMN_REGISTER_NUMBER,
						item++, register_lane(rest, user)))
					return error_no_memory(err);
		}
	}
	if (item != total)
		return error_set(err, PEBT_ECORRUPT, "the register masks do not add up");
	return table_reader_load(&batch->reader, COLUMN_REGISTER_VALUE, err);
}

static int load_all(struct batch *batch, struct pebt_error *err)
{
	int ret = table_reader_load_lengths(&batch->reader, COLUMN_FRAME_COUNT,
					    batch_rows(batch, TABLE_FRAMES), err);

	if (ret == 0)
		ret = table_reader_load_lengths(&batch->reader, COLUMN_READING_COUNT,
						batch_rows(batch, TABLE_READINGS), err);
	for (enum table table = 0; table < TABLE_IP_SUMS && ret == 0; table++)
		ret = table == TABLE_REGISTERS
			      ? load_registers(batch, err)
			      : table_reader_load_table(&batch->reader, table, err);
	return ret;
}

static int check_references(const struct batch *batch, struct pebt_error *err)
{
	uint32_t events = batch->stored.recording.event_count;

	for (size_t row = 0; row < batch_rows(batch, TABLE_INSTANCES); row++)
		if (batch_get(batch, COLUMN_INSTANCE_EVENT, row) >= events)
			return column_reject(column_specs[COLUMN_INSTANCE_EVENT].name, row,
					     "names no event", err);
	for (size_t row = 0; row < batch_rows(batch, TABLE_SIDEBAND); row++) {
		if (batch_get(batch, COLUMN_SIDE_HAS, row) & PEBT_HAS_EVENT &&
		    batch_get(batch, COLUMN_SIDE_EVENT, row) >= events)
			return column_reject(column_specs[COLUMN_SIDE_EVENT].name, row,
					     "names no event", err);
		if (row && batch_get(batch, COLUMN_SIDE_POSITION, row) <
				   batch_get(batch, COLUMN_SIDE_POSITION, row - 1))
			return column_reject(column_specs[COLUMN_SIDE_POSITION].name, row,
					     "is out of order", err);
	}
	for (size_t row = 0; row < batch_rows(batch, TABLE_SAMPLES); row++)
		if (batch_get(batch, COLUMN_IP_BASE, row) && !batch_get(batch, COLUMN_DEPTH, row))
			return column_reject(column_specs[COLUMN_IP_BASE].name, row,
					     "needs a branch", err);
	return 0;
}

/* Checks the stored summary against the records, because other readers trust the summary alone. */
static int check_summary(struct records *records, const struct batch *batch, struct pebt_error *err)
{
	struct buffer *encoded = &records->encoded_recount;

	if (!summarise(&batch->reader.tables, &records->recount))
		return error_no_memory(err);
	memcpy(records->recount.recording_id, batch->summary.recording_id, PEBT_RECORDING_ID_SIZE);
	buffer_clear(encoded);
	summary_encode(&records->recount, encoded);
	if (encoded->failed)
		return error_no_memory(err);
	if (encoded->size > batch->encoded_summary.size ||
	    memcmp(encoded->data, batch->encoded_summary.data, encoded->size) != 0)
		return error_set(err, PEBT_ECORRUPT, "the summary does not match the records");
	return 0;
}

static bool index_bindings(struct records *records, const struct batch *batch)
{
	uint32_t count = batch_rows(batch, TABLE_BINDINGS);

	key_table_clear(&records->bindings);
	if (!array_resize(&records->binding_rows, count))
		return false;
	for (uint32_t row = 0; row < count; row++) {
		uint64_t key[1] = { batch_get(batch, COLUMN_BINDING_PID, row) << 32 |
				    (batch_get(batch, COLUMN_BINDING_SLOT, row) + 1) };
		uint32_t number = key_table_add(&records->bindings, &key);

		if (number == KEY_NONE)
			return false;
		records->binding_rows.items[number] = row;
	}
	return array_resize(&records->mappings, batch_rows(batch, TABLE_SLOTS) + count);
}

static uint64_t thread_key(const struct batch *batch, size_t context)
{
	return pack_pair((uint32_t)batch_get(batch, COLUMN_CONTEXT_EVENT, context),
			 (uint32_t)batch_get(batch, COLUMN_CONTEXT_TID, context));
}

static bool index_threads(struct records *records, const struct batch *batch)
{
	key_table_clear(&records->threads);
	for (size_t row = 0; batch->kept.count && row < batch_rows(batch, TABLE_CONTEXTS); row++) {
		uint64_t key = thread_key(batch, row);

		if (batch->stored.recording.events[key >> 32]->branch_source ==
			    PEBT_BRANCHES_TRACE &&
		    key_table_add_words(&records->threads, &key, 1) == KEY_NONE)
			return false;
	}
	return array_reset(&records->has_gap, records->threads.count);
}

struct records *records_create(void)
{
	return calloc(1, sizeof(struct records));
}

int records_decode(struct records *records, struct batch *batch, enum record_detail detail,
		   struct pebt_error *err)
{
	int ret = load_all(batch, err);

	records->newest_only = detail == RECORDS_BRIEF;
	for (size_t i = 0; i < batch->stored.recording.event_count; i++)
		records->newest_only &= !(batch->stored.recording.events[i]->branch_filter &
					  BRANCH_FILTER_CALL_STACK);
	if (ret == 0)
		ret = check_references(batch, err);
	if (ret == 0)
		ret = check_summary(records, batch, err);
	if (ret == 0 && (batch->chosen->samples || !batch->kept.count))
		ret = batch_load_stacks(batch, records->newest_only ? STACKS_ENDS : STACKS_CYCLES,
					err);
	return ret == 0 && !(index_bindings(records, batch) && index_threads(records, batch))
		       ? error_no_memory(err)
		       : ret;
}

void records_destroy(struct records *records)
{
	if (!records)
		return;
	summary_free(&records->recount);
	buffer_free(&records->encoded_recount);
	array_free(&records->mappings);
	key_table_free(&records->bindings);
	array_free(&records->binding_rows);
	key_table_free(&records->threads);
	array_free(&records->has_gap);
	free(records);
}

void records_begin(struct records *records, const struct batch *batch)
{
	struct pebt_mapping *mappings = records->mappings.items;
	size_t slots = batch_rows(batch, TABLE_SLOTS);

	records->batch = batch;
	records->at = (struct position){ 0 };
	records->last_binding = 0;
	memset(records->has_gap.items, 0, records->has_gap.count);
	for (size_t row = 0; row < slots; row++)
		mappings[row] = (struct pebt_mapping){
			.length = batch_get(batch, COLUMN_SLOT_LENGTH, row),
			.offset = batch_get(batch, COLUMN_SLOT_OFFSET, row),
			.object = batch->object_numbers
					  .items[batch_get(batch, COLUMN_SLOT_OBJECT, row)],
			.flags = (uint32_t)batch_get(batch, COLUMN_SLOT_FLAGS, row),
		};
	for (size_t row = 0; row < batch_rows(batch, TABLE_BINDINGS); row++) {
		mappings[slots + row] = mappings[batch_get(batch, COLUMN_BINDING_SLOT, row)];
		mappings[slots + row].start = batch_get(batch, COLUMN_BINDING_START, row);
	}
}

static const struct pebt_mapping *find_mapping(const struct records *records, uint64_t pid_and_slot)
{
	uint32_t binding = key_table_find_words(&records->bindings, &pid_and_slot, 1);

	if (binding == KEY_NONE)
		return &records->mappings.items[(uint32_t)pid_and_slot - 1];
	return &records->mappings.items[batch_rows(records->batch, TABLE_SLOTS) +
					records->binding_rows.items[binding]];
}

/* Gives a run-time address in the current sample's process, and sets its mapping. */
static ALWAYS_INLINE uint64_t locate(struct records *records, uint64_t slot, uint64_t displacement,
				     const struct pebt_mapping **mapping)
{
	uint64_t key = pack_pair((uint32_t)records->sample.pid, (uint32_t)slot);

	*mapping = NULL;
	if (!slot)
		return displacement;
	if (UNLIKELY(key != records->last_binding)) {
		records->last_binding = key;
		records->last_mapping = find_mapping(records, key);
	}
	*mapping = records->last_mapping;
	return (*mapping)->start + displacement;
}

static uint64_t locate_site(struct records *records, uint64_t site,
			    const struct pebt_mapping **mapping)
{
	return locate(records, batch_get(records->batch, COLUMN_SITE_SLOT, site),
		      batch_get(records->batch, COLUMN_SITE_DISPLACEMENT, site), mapping);
}

static void get_context(struct pebt_sample *sample, const struct batch *batch, size_t context)
{
	sample->event = (uint32_t)batch_get(batch, COLUMN_CONTEXT_EVENT, context);
	sample->has = (uint32_t)batch_get(batch, COLUMN_CONTEXT_HAS, context) & known_sample_bits;
	sample->comm = batch_string(batch, COLUMN_CONTEXT_COMM, context);
	if (sample->has & PEBT_HAS_CPU)
		sample->cpu = (uint32_t)batch_get(batch, COLUMN_CONTEXT_CPU, context);
	if (sample->has & PEBT_HAS_THREAD) {
		sample->pid = (int32_t)batch_get(batch, COLUMN_CONTEXT_PID, context);
		sample->tid = (int32_t)batch_get(batch, COLUMN_CONTEXT_TID, context);
	}
}

static ALWAYS_INLINE void get_branch(struct records *records, const struct arc *arc,
				     uint64_t cycles, struct pebt_branch *branch)
{
	const struct batch *batch = records->batch;

	const struct node *node = &batch->decoder.graph.nodes.items[arc->node];

	branch->from = locate(records, node->from_slot, node->from, &branch->from_mapping);
	branch->to = locate(records, node->to_slot, node->to, &branch->to_mapping);
	branch->flags = (batch_get(batch, COLUMN_STYLE_FLAGS, arc->style) & ~BRANCH_CYCLES_MASK) |
			cycles << PEBT_BRANCH_CYCLES_SHIFT;
}

/*
 * Prefetches. Reaching a branch from its entry takes three dependent loads, so each is issued
 * further ahead than the next.
 */
static ALWAYS_INLINE void load_ahead(const struct batch *batch, size_t entry)
{
	const size_t lead = 32;
	const struct graph_walk *walk = &batch->walk;

	if (entry + 3 * lead >= walk->entry_ranks.count)
		return;
	__builtin_prefetch(&walk->ranked.items[walk->entry_ranks.items[entry + 3 * lead]]);
	__builtin_prefetch(batch_entry_arc(batch, entry + 2 * lead));
	__builtin_prefetch(
		&batch->decoder.graph.nodes.items[batch_entry_arc(batch, entry + lead)->node]);
}

/* The oldest branch is needed too, since the IP may be stored relative to it. */
static void get_ends(struct records *records, size_t row, size_t depth)
{
	const size_t lead = 8;
	const struct batch *batch = records->batch;
	const struct stack_ends *ends = &batch->walk.ends.items[row];

	if (row + 2 * lead < batch->walk.ends.count) {
		__builtin_prefetch(batch_ranked_arc(batch, ends[2 * lead].newest));
		__builtin_prefetch(
			&batch->decoder.graph.nodes
				 .items[batch_ranked_arc(batch, ends[lead].newest)->node]);
	}
	if (batch_get(batch, COLUMN_IP_BASE, row) == IP_FROM_OLDEST_SOURCE)
		get_branch(records, batch_ranked_arc(batch, ends->oldest), 0,
			   &records->branches[depth - 1]);
	get_branch(records, batch_ranked_arc(batch, ends->newest), 0, records->branches);
}

static void get_branches(struct records *records, size_t row)
{
	const struct batch *batch = records->batch;
	size_t depth = batch_get(batch, COLUMN_DEPTH, row);

	records->sample.branches = records->branches;
	records->sample.branch_count = (uint32_t)depth;
	if (records->newest_only && depth)
		get_ends(records, row, depth);
	for (size_t age = depth; !records->newest_only && age-- > 0; records->at.entry++) {
		load_ahead(batch, records->at.entry);
		get_branch(records, batch_entry_arc(batch, records->at.entry),
			   batch_entry_cycles(batch, records->at.entry), &records->branches[age]);
	}
}

static void get_ip(struct records *records, size_t row)
{
	struct pebt_sample *sample = &records->sample;
	enum ip_base base = (enum ip_base)batch_get(records->batch, COLUMN_IP_BASE, row);
	uint64_t site = batch_get(records->batch, COLUMN_IP_SITE, row);

	if (base != IP_AT_SITE) {
		const struct pebt_branch *branch =
			&sample->branches[base == IP_FROM_OLDEST_SOURCE ? sample->branch_count - 1
									: 0];

		sample->ip_mapping =
			base == IP_FROM_NEWEST_TARGET ? branch->to_mapping : branch->from_mapping;
		sample->ip = (base == IP_FROM_NEWEST_TARGET ? branch->to : branch->from) +
			     unzigzag(batch_get(records->batch, COLUMN_IP_DISTANCE, row));
	} else if (site) {
		sample->ip = locate_site(records, site - 1, &sample->ip_mapping);
	}
}

static void get_frames(struct records *records, size_t count)
{
	records->sample.frames = records->frames;
	records->sample.frame_count = (uint32_t)count;
	for (struct pebt_frame *frame = records->frames; count; count--, frame++)
		frame->address = locate_site(
			records, batch_get(records->batch, COLUMN_FRAME_SITE, records->at.frame++),
			&frame->mapping);
}

static void get_counters(struct records *records, size_t count)
{
	const struct batch *batch = records->batch;

	records->sample.counters = records->counters;
	records->sample.counter_count = (uint32_t)count;
	for (size_t i = 0; i < count; i++) {
		size_t reading = records->at.reading++;
		size_t instance = batch_get(batch, COLUMN_READING_INSTANCE, reading);

		records->counters[i] = (struct pebt_counter){
			.event = batch_get(batch, COLUMN_INSTANCE_EVENT, instance),
			.id = batch_get(batch, COLUMN_INSTANCE_ID, instance),
			.value = batch_get(batch, COLUMN_READING_VALUE, reading),
			.lost = batch_get(batch, COLUMN_READING_LOST, reading),
		};
	}
}

static struct pebt_registers get_registers(struct records *records, bool user, size_t row)
{
	const struct batch *batch = records->batch;
	struct pebt_registers registers = {
		.abi = batch_get(batch, user ? COLUMN_USER_REGISTER_ABI : COLUMN_REGISTER_ABI, row),
		.mask = batch_get(batch, user ? COLUMN_USER_REGISTER_MASK : COLUMN_REGISTER_MASK,
				  row),
		.values = records->registers[user],
	};

	for (unsigned i = 0; i < bit_count(registers.mask); i++)
		records->registers[user][i] =
			batch_get(batch, COLUMN_REGISTER_VALUE, records->at.register_value++);
	return registers;
}

static void get_sample(struct records *records, size_t row)
{
	const struct batch *batch = records->batch;
	struct pebt_sample *sample = &records->sample;
	uint64_t mode = batch_get(batch, COLUMN_MODE, row);

	*sample = (struct pebt_sample){ .size = sizeof(*sample),
					.recording = batch->recording,
					.privilege = (uint32_t)(mode >> 1),
					.exact = mode & 1 };
	get_context(sample, batch, batch_get(batch, COLUMN_CONTEXT, row));
	batch_get_fields(batch, sample_fields, sample, sample->has, row);
	sample->period = scale_period(sample->period, batch->period_scale);
	sample->has |= sample->period ? PEBT_HAS_PERIOD : 0U;
	get_branches(records, row);
	if (sample->has & PEBT_HAS_IP)
		get_ip(records, row);
	if (records->newest_only && sample->branch_count)
		sample->branch_count = 1;
	if (sample->has & PEBT_HAS_DATA_ADDRESS)
		sample->data_address = locate(records, batch_get(batch, COLUMN_DATA_SLOT, row),
					      batch_get(batch, COLUMN_DATA_DISPLACEMENT, row),
					      &sample->data_mapping);
	get_frames(records, batch_get(batch, COLUMN_FRAME_COUNT, row));
	get_counters(records, batch_get(batch, COLUMN_READING_COUNT, row));
	sample->registers = get_registers(records, false, row);
	sample->user_registers = get_registers(records, true, row);
}

static void pass_over_sample(struct position *at, const struct batch *batch)
{
	size_t row = at->sample++;

	at->entry += batch_get(batch, COLUMN_DEPTH, row);
	at->frame += batch_get(batch, COLUMN_FRAME_COUNT, row);
	at->reading += batch_get(batch, COLUMN_READING_COUNT, row);
	at->register_value += bit_count(batch_get(batch, COLUMN_REGISTER_MASK, row)) +
			      bit_count(batch_get(batch, COLUMN_USER_REGISTER_MASK, row));
}

/*
 * Whether a gap record must be emitted here. Without one, the branches before and after the omitted
 * samples would seem to make a range.
 */
static bool opens_gap(struct records *records, size_t row)
{
	const struct batch *batch = records->batch;
	size_t context = batch_get(batch, COLUMN_CONTEXT, row);
	uint64_t key = thread_key(batch, context);
	uint32_t thread = key_table_find_words(&records->threads, &key, 1);
	bool had_gap = thread == KEY_NONE || records->has_gap.items[thread];

	if (thread != KEY_NONE)
		records->has_gap.items[thread] = !batch_keeps(batch, row);
	if (had_gap || batch_keeps(batch, row))
		return false;
	records->sideband = (struct pebt_sideband){ .size = sizeof(records->sideband),
						    .recording = batch->recording,
						    .type = PEBT_GAP,
						    .has = PEBT_HAS_EVENT | PEBT_HAS_THREAD,
						    .event = (uint32_t)(key >> 32),
						    .pid = (int32_t)batch_get(
							    batch, COLUMN_CONTEXT_PID, context),
						    .tid = (int32_t)key };
	return true;
}

bool records_next(struct records *records, struct pebt_record *record)
{
	const struct batch *batch = records->batch;
	struct position *at = &records->at;

	*record = (struct pebt_record){ 0 };
	while (!record->sample && !record->sideband) {
		if (at->sideband < batch_rows(batch, TABLE_SIDEBAND) &&
		    batch_get(batch, COLUMN_SIDE_POSITION, at->sideband) == at->sample) {
			records->sideband = batch_sideband(batch, at->sideband++);
			record->sideband = &records->sideband;
			break;
		}
		if (at->sample == batch_rows(batch, TABLE_SAMPLES))
			return false;
		if (records->threads.count && opens_gap(records, at->sample))
			record->sideband = &records->sideband;
		if (batch_keeps(batch, at->sample)) {
			get_sample(records, at->sample++);
			record->sample = &records->sample;
		} else {
			pass_over_sample(at, batch);
		}
	}
	return true;
}
