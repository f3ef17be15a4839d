/* SPDX-License-Identifier: MIT */
/* The file that GCC's auto-profile.cc reads. Each GCC takes one version of it, and no other. */
#include "export/gcc/source_profile.h"

#define MAGIC 0x67636461U /* "gcda" */
#define TAG_SUMMARY 0xa8000000U
#define TAG_NAMES 0xaa000000U
#define TAG_FUNCTIONS 0xac000000U
#define TAG_MODULES 0xae000000U
#define NO_FILE UINT32_MAX

enum {
	WORD = 4,
	INDIRECT_CALL_HISTOGRAM = 7,
	PARTS_OF_WHOLE = 1000000,
};

enum version {
	PADDED_NAMES = 1,
	PLAIN_NAMES,
	WITH_SUMMARY,
};

struct gcov_writer {
	const struct source_profile *source;
	struct sink *sink;
	enum version version;
	/* The numbers of each kind of key, by the number of what they belong to. */
	sort_list instances, positions, targets;
};

static void put_word(const struct gcov_writer *writer, uint64_t word)
{
	buffer_put_le(&writer->sink->bytes, word, WORD);
}

static void put_counter(const struct gcov_writer *writer, uint64_t counter)
{
	buffer_put_le(&writer->sink->bytes, counter, sizeof(counter));
}

static uint64_t count_of(const struct gcov_writer *writer, const struct weighted_keys *table,
			 size_t number)
{
	return count_at_period(table->weights.items[number], writer->source->period);
}

/* GCC passes over a section's length. */
static void begin_section(const struct gcov_writer *writer, uint32_t tag)
{
	put_word(writer, tag);
	put_word(writer, 0);
}

/* The first word of each key is its owner. */
static bool sort_by_owner(const struct weighted_keys *table, size_t key_size, sort_list *order)
{
	const uint64_t *words = key_table_keys(&table->keys);

	if (!array_resize(order, table->keys.count))
		return false;
	for (size_t i = 0; i < order->count; i++)
		order->items[i] = (struct sort_item){ .key = words[i * key_size / sizeof(*words)],
						      .value = i };
	return sort_items(order->items, order->count);
}

static struct index_range owned_by(const sort_list *order, uint64_t owner)
{
	return (struct index_range){ .first = sort_list_from(order, owner),
				     .end = sort_list_from(order, owner + 1) };
}

/* GCC takes code for hot if its count is among those that make up some part of the whole. */
static bool put_summary(const struct gcov_writer *writer)
{
	static const uint32_t cutoffs[] = { 10000,  100000, 200000, 300000, 400000, 500000,
					    600000, 700000, 800000, 900000, 950000, 990000,
					    999000, 999900, 999990, 999999 };
	const struct source_profile *source = writer->source;
	struct index_range functions = owned_by(&writer->instances, KEY_NONE);
	uint64_t total = 0, most_entries = 0, sum = 0;
	sort_list counts = { 0 };
	bool ok = array_resize(&counts, source->positions.keys.count);
	size_t taken = 0;

	for (size_t i = 0; ok && i < counts.count; i++) {
		uint64_t count = count_of(writer, &source->positions, i);

		counts.items[i] = (struct sort_item){ .key = ~count, .value = count };
		total = saturating_add(total, count);
	}
	for (size_t i = 0; i < source->instances.keys.count; i++)
		most_entries = max_u64(most_entries, count_of(writer, &source->instances, i));
	ok = ok && sort_items(counts.items, counts.count);
	put_word(writer, TAG_SUMMARY);
	put_counter(writer, total);
	put_counter(writer, ok && counts.count ? counts.items->value : 0);
	put_counter(writer, most_entries);
	put_counter(writer, counts.count);
	put_counter(writer, functions.end - functions.first);
	put_counter(writer, COUNT_OF(cutoffs));
	for (size_t i = 0; ok && i < COUNT_OF(cutoffs); i++) {
		while (taken < counts.count &&
		       (double)sum * PARTS_OF_WHOLE < (double)total * cutoffs[i])
			sum = saturating_add(sum, counts.items[taken++].value);
		put_word(writer, cutoffs[i]);
		put_counter(writer, taken ? counts.items[taken - 1].value : 0);
		put_counter(writer, taken);
	}
	array_free(&counts);
	return ok;
}

static void put_names(const struct gcov_writer *writer)
{
	begin_section(writer, TAG_NAMES);
	if (writer->version == WITH_SUMMARY)
		put_word(writer, 0); /* source files */
	put_word(writer, writer->source->names.strings.count);
	array_each (name, &writer->source->names.strings) {
		size_t length = strlen(*name),
		       nuls = writer->version == PADDED_NAMES ? WORD - length % WORD : 1;

		put_word(writer, (length + nuls) / (writer->version == PADDED_NAMES ? WORD : 1));
		buffer_put(&writer->sink->bytes, *name, length);
		buffer_put_le(&writer->sink->bytes, 0, nuls);
		if (writer->version == WITH_SUMMARY)
			put_word(writer, NO_FILE);
	}
}

static void put_position(const struct gcov_writer *writer, uint64_t number)
{
	const struct source_profile *source = writer->source;
	const struct position *positions = key_table_keys(&source->positions.keys);
	const struct call_target *targets = key_table_keys(&source->targets.keys);
	struct index_range own = owned_by(&writer->targets, number);

	put_word(writer, positions[number].location);
	put_word(writer, own.end - own.first);
	put_counter(writer, count_of(writer, &source->positions, number));
	for (size_t i = own.first; i < own.end; i++) {
		put_word(writer, INDIRECT_CALL_HISTOGRAM);
		put_counter(writer, targets[writer->targets.items[i].value].name);
		put_counter(writer,
			    count_of(writer, &source->targets, writer->targets.items[i].value));
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than MAX_SCOPE_DEPTH. */
static void put_instance(const struct gcov_writer *writer, uint64_t number)
{
	const struct instance *instance =
		(const struct instance *)key_table_keys(&writer->source->instances.keys) + number;
	struct index_range positions = owned_by(&writer->positions, number),
			   inlined = owned_by(&writer->instances, number);

	if (instance->parent != KEY_NONE) {
		put_word(writer, instance->location);
	} else {
		put_counter(writer, count_of(writer, &writer->source->instances, number));
		if (writer->version == WITH_SUMMARY)
			put_counter(writer, 0); /* the time at which it first ran */
	}
	put_word(writer, instance->name);
	put_word(writer, positions.end - positions.first);
	put_word(writer, inlined.end - inlined.first);
	for (size_t i = positions.first; i < positions.end; i++)
		put_position(writer, writer->positions.items[i].value);
	for (size_t i = inlined.first; i < inlined.end; i++)
		put_instance(writer, writer->instances.items[i].value);
	sink_pass_on(writer->sink);
}

static bool put_file(const struct gcov_writer *writer)
{
	struct index_range functions = owned_by(&writer->instances, KEY_NONE);

	put_word(writer, MAGIC);
	put_word(writer, writer->version);
	put_word(writer, 0);
	if (writer->version == WITH_SUMMARY && !put_summary(writer))
		return false;
	put_names(writer);
	begin_section(writer, TAG_FUNCTIONS);
	put_word(writer, functions.end - functions.first);
	for (size_t i = functions.first; i < functions.end; i++)
		put_instance(writer, writer->instances.items[i].value);
	begin_section(writer, TAG_MODULES);
	put_word(writer, 0);
	return true;
}

bool write_gcov_file(const struct source_profile *source, struct sink *sink)
{
	struct gcov_writer writer = { .source = source,
				      .sink = sink,
				      .version = source->gcc_version >= 16   ? WITH_SUMMARY
						 : source->gcc_version >= 12 ? PLAIN_NAMES
									     : PADDED_NAMES };
	bool ok = sort_by_owner(&source->instances, sizeof(struct instance), &writer.instances) &&
		  sort_by_owner(&source->positions, sizeof(struct position), &writer.positions) &&
		  sort_by_owner(&source->targets, sizeof(struct call_target), &writer.targets) &&
		  put_file(&writer);

	array_free(&writer.instances);
	array_free(&writer.positions);
	array_free(&writer.targets);
	return ok;
}
