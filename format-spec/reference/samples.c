/* SPDX-License-Identifier: MIT */
#include "samples.h"

#include <stdio.h>

#include "fail.h"
#include "print.h"

enum {
	MOST_LIST_ITEMS = 8192,
	MASK_BITS = 64
};
enum ip_base {
	BASE_SITE,
	BASE_NEWEST_TARGET,
	BASE_NEWEST_SOURCE,
	BASE_OLDEST_SOURCE,
	BASE_COUNT
};

static const uint64_t defined_bits = (POWER_OF_2(HAS_BIT_COUNT) - 1) & ~POWER_OF_2(3);

/* Indexed by the bit of chas. */
static const struct {
	const char *name;
	bool lanes_by_context;
} number_columns[HAS_BIT_COUNT] = {
	[0] = { "time", true },   [5] = { "peri", true },   [6] = { "hwix", true },
	[8] = { "padr", true },   [9] = { "dsrc", false },  [10] = { "rsrc", false },
	[11] = { "dlat", false }, [12] = { "ilat", false }, [13] = { "rlat", false },
	[14] = { "tran", false }, [15] = { "cmsk", false }, [16] = { "tsct", true },
	[17] = { "rept", false }, [18] = { "dpsz", false }, [19] = { "cpsz", false },
	[20] = { "cgrp", true },  [21] = { "tena", true },  [22] = { "trun", true },
	[23] = { "regn", false }, [24] = { "call", false },
};

/* Each step of the decoding fills in a few fields of all the samples. */
struct decoder {
	const struct tables *tables;
	const struct addresses *addresses;
	struct table table;
	const uint64_t *sctx;
	struct sample *samples;
};

static const struct context *read_contexts(const struct tables *tables)
{
	struct table table = table_of(tables, TABLE_CONTEXTS);
	const uint64_t *cevt = integers_below(table, "cevt", NULL, tables->description.event_count);
	const uint64_t *chas = integers_32(table, "chas", NULL);
	const uint64_t *cpid = integers_32(table, "cpid", NULL);
	const uint64_t *ctid = integers_32(table, "ctid", NULL);
	const uint64_t *ccpu = integers_32(table, "ccpu", NULL);
	const uint64_t *ccom = integers_below(table, "ccom", NULL, tables->rows[TABLE_STRINGS] + 1);
	struct context *contexts = arena_array(tables->arena, table.rows, sizeof(*contexts));

	for (size_t row = 0; row < table.rows; row++) {
		contexts[row] = (struct context){
			.event = (size_t)cevt[row],
			.has = chas[row] & defined_bits,
			.cpu = has_bit(chas[row], HAS_CPU) ? ccpu[row] : 0,
			.pid = has_bit(chas[row], HAS_THREAD) ? cpid[row] : 0,
			.tid = has_bit(chas[row], HAS_THREAD) ? ctid[row] : 0,
			.thread_name = tables->strings[ccom[row]],
		};
	}
	return contexts;
}

static void read_numbers(const struct decoder *decoder, unsigned bit)
{
	const uint64_t *lanes = number_columns[bit].lanes_by_context ? decoder->sctx : NULL;
	const uint64_t *numbers = integers(decoder->table, number_columns[bit].name, lanes);

	for (size_t row = 0; row < decoder->table.rows; row++)
		if (has_bit(decoder->samples[row].context->has, bit))
			decoder->samples[row].numbers[bit] = numbers[row];
}

static void read_data_addresses(const struct decoder *decoder)
{
	const uint64_t *dslt = integers(decoder->table, "dslt", NULL);
	const uint64_t *ddsp = integers(decoder->table, "ddsp", dslt);
	size_t slot_count = decoder->tables->rows[TABLE_SLOTS];

	for (size_t row = 0; row < decoder->table.rows; row++) {
		struct sample *sample = &decoder->samples[row];

		if (has_bit(sample->context->has, HAS_DATA_ADDRESS)) {
			sample->data.slot = checked_index("dslt", dslt[row], slot_count + 1);
			sample->data.displacement = ddsp[row];
		}
	}
}

static void read_stacks(const struct decoder *decoder)
{
	const uint64_t *dept = integers_below(decoder->table, "dept", NULL, MOST_LIST_ITEMS + 1);
	uint64_t total = 0;

	for (size_t row = 0; row < decoder->table.rows; row++)
		total += dept[row];
	if (total > MOST_ENTRIES)
		fail("the chunk has more than 2^23 branch entries");

	struct arena *arena = decoder->tables->arena;
	struct stack *stacks = arena_array(arena, decoder->table.rows, sizeof(*stacks));
	size_t stack_count = 0;

	for (size_t row = 0; row < decoder->table.rows; row++) {
		/* A sample with no entries takes no place in a group. */
		if (dept[row] == 0)
			continue;

		struct sample *sample = &decoder->samples[row];
		struct stack *stack = &stacks[stack_count++];

		stack->depth = (size_t)dept[row];
		stack->pid = sample->context->pid;
		stack->entries = arena_array(arena, stack->depth, sizeof(*stack->entries));
		sample->entry_count = stack->depth;
		sample->entries = stack->entries;
	}
	walk_stacks(decoder->tables, decoder->addresses, stacks, stack_count, (size_t)total);
}

static struct address ip_at_site(const struct decoder *decoder, uint64_t ipst)
{
	size_t site = checked_index("ipst", ipst, decoder->tables->rows[TABLE_SITES] + 1);

	return site == 0 ? (struct address){ 0, 0 } : decoder->addresses->sites[site - 1];
}

static struct address ip_near_entry(const struct sample *sample, uint64_t ipbs, uint64_t ipds)
{
	size_t base = checked_index("ipbs", ipbs, BASE_COUNT);

	if (sample->entry_count == 0)
		fail("ipbs refers to a branch entry of a sample that has none");

	size_t entry = base == BASE_OLDEST_SOURCE ? 0 : sample->entry_count - 1;
	const struct node *node = sample->entries[entry].node;
	struct address ip = base == BASE_NEWEST_TARGET ? node->target : node->source;

	ip.displacement += unzigzag(ipds);
	return ip;
}

static void read_ips(const struct decoder *decoder)
{
	const uint64_t *ipbs = integers(decoder->table, "ipbs", NULL);
	const uint64_t *ipds = integers(decoder->table, "ipds", NULL);
	const uint64_t *ipst = integers(decoder->table, "ipst", NULL);

	for (size_t row = 0; row < decoder->table.rows; row++) {
		struct sample *sample = &decoder->samples[row];

		if (!has_bit(sample->context->has, HAS_IP))
			continue;
		if (ipbs[row] == BASE_SITE)
			sample->ip = ip_at_site(decoder, ipst[row]);
		else
			sample->ip = ip_near_entry(sample, ipbs[row], ipds[row]);
	}
}

static void read_frames(const struct decoder *decoder)
{
	const struct tables *tables = decoder->tables;
	const uint64_t *fcnt = integers_below(decoder->table, "fcnt", NULL, MOST_LIST_ITEMS + 1);
	const uint64_t *fsit = integers_below(table_of(tables, TABLE_FRAMES), "fsit", NULL,
					      tables->rows[TABLE_SITES]);
	struct queue queue = queue_of(tables, TABLE_FRAMES);

	for (size_t row = 0; row < decoder->table.rows; row++) {
		struct sample *sample = &decoder->samples[row];

		sample->frame_count = (size_t)fcnt[row];
		sample->frame_sites = fsit + queue_take(&queue, sample->frame_count);
	}
	queue_expect_end(&queue);
}

static const struct reading *read_readings_table(const struct tables *tables)
{
	struct table instances = table_of(tables, TABLE_INSTANCES);
	struct table table = table_of(tables, TABLE_READINGS);
	size_t event_count = tables->description.event_count;
	const uint64_t *ievt = integers_below(instances, "ievt", NULL, event_count);
	const uint64_t *iids = integers(instances, "iids", NULL);
	const uint64_t *kins = integers_below(table, "kins", NULL, instances.rows);
	const uint64_t *kval = integers(table, "kval", kins);
	const uint64_t *klos = integers(table, "klos", kins);
	struct reading *readings = arena_array(tables->arena, table.rows, sizeof(*readings));

	for (size_t row = 0; row < table.rows; row++) {
		readings[row] = (struct reading){
			.event = ievt[kins[row]],
			.counter_id = iids[kins[row]],
			.value = kval[row],
			.lost = klos[row],
		};
	}
	return readings;
}

static void read_readings(const struct decoder *decoder)
{
	const uint64_t *kcnt = integers_below(decoder->table, "kcnt", NULL, MOST_LIST_ITEMS + 1);
	const struct reading *readings = read_readings_table(decoder->tables);
	struct queue queue = queue_of(decoder->tables, TABLE_READINGS);

	for (size_t row = 0; row < decoder->table.rows; row++) {
		struct sample *sample = &decoder->samples[row];

		sample->reading_count = (size_t)kcnt[row];
		sample->readings = readings + queue_take(&queue, sample->reading_count);
	}
	queue_expect_end(&queue);
}

static void read_register_masks(const struct decoder *decoder, size_t set, const char *abi_column,
				const char *mask_column)
{
	const uint64_t *abis = integers(decoder->table, abi_column, NULL);
	const uint64_t *masks = integers(decoder->table, mask_column, decoder->sctx);

	for (size_t row = 0; row < decoder->table.rows; row++) {
		struct registers *registers = &decoder->samples[row].registers[set];

		registers->abi = abis[row];
		registers->mask = masks[row];
		for (unsigned bit = 0; bit < MASK_BITS; bit++)
			registers->count += has_bit(masks[row], bit);
	}
}

/* No column holds the lanes of rval: they follow from the masks. */
static const uint64_t *register_lanes(const struct decoder *decoder)
{
	struct queue queue = queue_of(decoder->tables, TABLE_REGISTERS);
	uint64_t *lanes = arena_array(decoder->tables->arena, queue.rows, sizeof(*lanes));

	for (size_t row = 0; row < decoder->table.rows; row++)
		for (size_t set = 0; set < REGISTER_SETS; set++)
			for (unsigned bit = 0; bit < MASK_BITS; bit++)
				if (has_bit(decoder->samples[row].registers[set].mask, bit))
					lanes[queue_take(&queue, 1)] = set * MASK_BITS + bit;
	queue_expect_end(&queue);
	return lanes;
}

static void read_registers(const struct decoder *decoder)
{
	read_register_masks(decoder, REGISTERS_AT_EVENT, "rabi", "rmsk");
	read_register_masks(decoder, REGISTERS_AT_KERNEL_ENTRY, "uabi", "umsk");

	struct table table = table_of(decoder->tables, TABLE_REGISTERS);
	const uint64_t *rval = integers(table, "rval", register_lanes(decoder));
	struct queue queue = queue_of(decoder->tables, TABLE_REGISTERS);

	for (size_t row = 0; row < decoder->table.rows; row++) {
		for (size_t set = 0; set < REGISTER_SETS; set++) {
			struct registers *registers = &decoder->samples[row].registers[set];

			registers->values = rval + queue_take(&queue, registers->count);
		}
	}
}

const struct sample *samples_read(const struct tables *tables, const struct addresses *addresses)
{
	struct table table = table_of(tables, TABLE_SAMPLES);
	const struct context *contexts = read_contexts(tables);
	const uint64_t *mode = integers_below(table, "mode", NULL, POWER_OF_2(33));
	struct decoder decoder = {
		.tables = tables,
		.addresses = addresses,
		.table = table,
		.sctx = integers_below(table, "sctx", NULL, tables->rows[TABLE_CONTEXTS]),
		.samples = arena_array(tables->arena, table.rows, sizeof(struct sample)),
	};

	for (size_t row = 0; row < table.rows; row++) {
		decoder.samples[row].context = &contexts[decoder.sctx[row]];
		decoder.samples[row].mode = mode[row];
	}
	for (unsigned bit = 0; bit < HAS_BIT_COUNT; bit++)
		if (number_columns[bit].name)
			read_numbers(&decoder, bit);
	read_data_addresses(&decoder);
	read_stacks(&decoder);
	read_ips(&decoder); /* after the stacks, which an IP may be based on */
	read_frames(&decoder);
	read_readings(&decoder);
	read_registers(&decoder);
	return decoder.samples;
}

static void print_registers(const char *keyword, const struct registers *registers)
{
	printf(" %s", keyword);
	print_number(registers->abi);
	print_number(registers->mask);
	for (size_t i = 0; i < registers->count; i++)
		print_number(registers->values[i]);
}

static void print_lists(const struct sample *sample, const struct addresses *addresses)
{
	uint64_t pid = sample->context->pid;

	for (size_t i = sample->entry_count; i-- > 0;) {
		printf(" b");
		address_print(addresses, sample->entries[i].node->source, pid);
		address_print(addresses, sample->entries[i].node->target, pid);
		print_number(sample->entries[i].flags);
	}
	for (size_t i = 0; i < sample->frame_count; i++) {
		printf(" f");
		address_print(addresses, addresses->sites[sample->frame_sites[i]], pid);
	}
	for (size_t i = 0; i < sample->reading_count; i++) {
		printf(" k");
		print_number(sample->readings[i].event);
		print_number(sample->readings[i].counter_id);
		print_number(sample->readings[i].value);
		print_number(sample->readings[i].lost);
	}
	print_registers("r", &sample->registers[REGISTERS_AT_EVENT]);
	print_registers("u", &sample->registers[REGISTERS_AT_KERNEL_ENTRY]);
}

void sample_print(const struct sample *sample, const struct addresses *addresses)
{
	const struct context *context = sample->context;

	printf("sample");
	print_number(context->event);
	print_number(context->has);
	print_number(sample->mode / 2); /* privilege */
	print_number(sample->mode % 2); /* whether the IP is exact */
	print_number(context->cpu);
	print_number(context->pid);
	print_number(context->tid);
	print_text(context->thread_name);
	print_number(sample->numbers[HAS_TIME]);
	address_print(addresses, sample->ip, context->pid);
	print_number(sample->numbers[HAS_PERIOD]);
	print_number(sample->numbers[HAS_LBR_INDEX]);
	address_print(addresses, sample->data, context->pid);
	for (unsigned bit = HAS_PHYSICAL_ADDRESS; bit < HAS_REGION; bit++)
		print_number(sample->numbers[bit]);
	if (has_bit(context->has, HAS_REGION) || has_bit(context->has, HAS_CALLS)) {
		printf(" x");
		print_number(sample->numbers[HAS_REGION]); /* as stored, even if it names none */
		print_number(sample->numbers[HAS_CALLS]);
	}
	print_lists(sample, addresses);
	putchar('\n');
}
