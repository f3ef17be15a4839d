/* SPDX-License-Identifier: MIT */
#include "export/perf_data.h"

#include "base/error.h"
#include "base/sink.h"
#include "decode/perf_events.h"
#include "export/perf_records.h"
#include "export/replay.h"
#include "format/read/catalog.h"
#include "model/events.h"
#include "model/samples.h"
#include "program/stacks/readings.h"
#include "query/naming/identity.h"

/* An event's id in the file is its index plus 1. */
struct perf_file_event {
	const struct pebt_event *event;
	struct perf_layout layout;
};

/* The container around the records, which go straight to the sink: a file, or for a pipe a stream.
 */
struct perf_file {
	struct sink *sink;
	const struct catalog *catalog;

	ARRAY(struct perf_file_event) events;
	ARRAY(bool) is_mapped, is_kernel;       /* by object */
	const struct pebt_recording *recording; /* the first, which the header describes */
	uint64_t data_offset;
	struct buffer scratch;
};

enum {
	ATTR_SIZE = 128,
	ATTR_ENTRY_SIZE = ATTR_SIZE + SECTION_ENTRY_SIZE,
	/* Where they fit, the events lie before the records, so that a reader need not seek. */
	SPARE_EVENTS = 8,
	ATTR_MAPPINGS_AND_NAMES = 1 << 8 | 1 << 9 | 1 << 13 | 1 << 23 | 1 << 24,
	MAX_TEXT_SIZE = 4000,
};

static const uint8_t features[] = { FEATURE_BUILD_ID,     FEATURE_HOSTNAME,  FEATURE_OS_RELEASE,
				    FEATURE_ARCHITECTURE, FEATURE_CPU_COUNT, FEATURE_CPU_BRAND,
				    FEATURE_CPU_ID,       FEATURE_COMMAND,   FEATURE_EVENT_NAMES };

static bool is_piped(const struct perf_file *file)
{
	return !file->sink->output.destination;
}

static void put_zeros(struct buffer *out, size_t size)
{
	uint8_t *to = buffer_extend(out, size);

	if (to)
		memset(to, 0, size);
}

static uint64_t attr_flags(const struct pebt_event *event)
{
	uint32_t levels = event->privilege ? event->privilege : UINT32_MAX;

	return ATTR_SAMPLE_ID_ALL | ATTR_MAPPINGS_AND_NAMES |
	       (event->frequency ? ATTR_FREQUENCY : 0U) |
	       (event->precision & 3) << ATTR_PRECISION_SHIFT |
	       (levels & PEBT_COUNTS_USER ? 0U : ATTR_EXCLUDE_USER) |
	       (levels & PEBT_COUNTS_KERNEL ? 0U : ATTR_EXCLUDE_KERNEL) |
	       (levels & PEBT_COUNTS_HYPERVISOR ? 0U : ATTR_EXCLUDE_HYPERVISOR);
}

static void put_attr(struct buffer *out, const struct perf_file_event *described)
{
	const struct pebt_event *event = described->event;
	const struct perf_layout *layout = &described->layout;
	/* perf refuses a tracepoint whose description is missing. */
	bool is_raw =
		event->type == EVENT_TYPE_TRACEPOINT || event->type == PEBT_EVENT_TYPE_UNKNOWN;
	uint64_t filter = event->branch_filter ? event->branch_filter : BRANCH_FILTER_ANY;
	const uint64_t words[ATTR_SIZE / sizeof(uint64_t)] = {
		pack_pair(ATTR_SIZE, is_raw ? EVENT_TYPE_RAW : event->type),
		event->config,
		event->frequency ? event->frequency : max_u64(event->period, 1),
		layout->sample_type,
		READ_ID,
		attr_flags(event),
		[7] = event->config1,
		event->config2,
		layout->sample_type & SAMPLE_BRANCH_STACK
			? (filter & (BRANCH_FILTER_HW_INDEX - 1)) | layout->branch_filter
			: 0,
		layout->user_register_mask,
		[12] = layout->register_mask,
	};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		buffer_put_le(out, words[i], sizeof(*words));
}

static void put_padded(struct buffer *out, const char *text)
{
	size_t start = out->size;

	buffer_put(out, text, strnlen(text, MAX_TEXT_SIZE));
	perf_end_string(out, start);
}

/* NULL puts nothing. */
static void put_string(struct buffer *out, const char *text)
{
	if (!text)
		return;
	buffer_put_le(out, (strnlen(text, MAX_TEXT_SIZE) | 7) + 1, sizeof(uint32_t));
	put_padded(out, text);
}

static void put_build_id(const struct perf_file *file, struct buffer *out, uint32_t number)
{
	const struct pebt_object *object = catalog_object(file->catalog, number);
	size_t start, size = object->build_id.size;

	if (!size || size > PERF_BUILD_ID_SIZE)
		return;
	start = perf_record_begin(out, RECORD_BUILD_ID,
				  MISC_BUILD_ID_SIZE |
					  (file->is_kernel.items[number] ? PEBT_PRIVILEGE_KERNEL
									 : PEBT_PRIVILEGE_USER));
	buffer_put_le(out, UINT32_MAX, sizeof(uint32_t));
	buffer_put(out, object->build_id.data, size);
	put_zeros(out, PERF_BUILD_ID_SIZE - size);
	buffer_put_le(out, size, sizeof(uint32_t));
	put_plain(out, object->path);
	perf_end_string(out, start);
	perf_record_end(out, start);
}

static void put_event_names(const struct perf_file *file, struct buffer *out)
{
	buffer_put_le(out, pack_pair(ATTR_SIZE, (uint32_t)file->events.count), sizeof(uint64_t));
	for (size_t i = 0; i < file->events.count; i++) {
		put_attr(out, &file->events.items[i]);
		buffer_put_le(out, 1, sizeof(uint32_t));
		put_string(out, event_label(file->events.items[i].event));
		buffer_put_le(out, i + 1, sizeof(uint64_t));
	}
}

/* Puts nothing where nothing is known. */
static void put_feature(const struct perf_file *file, struct buffer *out, unsigned feature)
{
	const struct pebt_recording *recording = file->recording;
	const char *const texts[FEATURE_EVENT_NAMES + 1] = {
		[FEATURE_HOSTNAME] = recording->host,
		[FEATURE_OS_RELEASE] = recording->kernel,
		[FEATURE_ARCHITECTURE] = recording->cpu->architecture,
		[FEATURE_CPU_BRAND] = recording->cpu->brand,
		[FEATURE_CPU_ID] = recording->cpu->identifier,
		[FEATURE_COMMAND] = recording->command,
	};
	uint32_t cpus = (uint32_t)recording->cpu->count.value;

	if (feature == FEATURE_COMMAND && recording->command)
		buffer_put_le(out, 1, sizeof(uint32_t));
	put_string(out, texts[feature]);
	if (feature == FEATURE_CPU_COUNT && cpus)
		buffer_put_le(out, pack_pair(cpus, cpus), sizeof(uint64_t));
	if (feature == FEATURE_EVENT_NAMES && !is_piped(file))
		put_event_names(file, out);
	for (uint32_t object = 1; feature == FEATURE_BUILD_ID && object < file->is_mapped.count;
	     object++)
		if (file->is_mapped.items[object])
			put_build_id(file, out, object);
}

static void begin_stream(struct perf_file *file)
{
	struct buffer *out = &file->sink->bytes;

	put_plain(out, PERF_MAGIC);
	buffer_put_le(out, PERF_PIPED_HEADER_SIZE, sizeof(uint64_t));
	for (size_t i = 0; i < COUNT_OF(features); i++) {
		size_t start = perf_record_begin(out, RECORD_FEATURE, 0), body;

		buffer_put_le(out, features[i], sizeof(uint64_t));
		body = out->size;
		put_feature(file, out, features[i]);
		if (out->size == body) {
			out->size = start;
			continue;
		}
		perf_end_string(out, start);
		perf_record_end(out, start);
	}
}

static void put_event_records(struct perf_file *file)
{
	const struct perf_file_event *event = &file->events.items[file->events.count - 1];
	struct buffer *out = &file->sink->bytes;
	size_t start = perf_record_begin(out, RECORD_ATTR, 0);

	put_attr(out, event);
	buffer_put_le(out, file->events.count, sizeof(uint64_t));
	perf_record_end(out, start);
	start = perf_record_begin(out, RECORD_EVENT_UPDATE, 0);
	buffer_put_le(out, EVENT_UPDATE_NAME, sizeof(uint64_t));
	buffer_put_le(out, file->events.count, sizeof(uint64_t));
	put_padded(out, event_label(event->event));
	perf_record_end(out, start);
}

static uint64_t size_of_events(size_t count)
{
	return count * (ATTR_ENTRY_SIZE + sizeof(uint64_t));
}

/* These give false when memory runs out. The first event must come before any record. */
static bool perf_file_add_event(struct perf_file *file, const struct pebt_recording *recording,
				struct perf_file_event event)
{
	if (!file->recording) {
		file->recording = recording;
		file->data_offset =
			PERF_HEADER_SIZE + size_of_events(recording->event_count + SPARE_EVENTS);
		if (is_piped(file))
			begin_stream(file);
		else
			put_zeros(&file->sink->bytes, file->data_offset);
	}
	if (!array_append(&file->events, event))
		return false;
	if (is_piped(file))
		put_event_records(file);
	return true;
}

static bool perf_file_add_object(struct perf_file *file, uint32_t object, bool is_kernel)
{
	if (!array_extend(&file->is_mapped, object + 1) ||
	    !array_extend(&file->is_kernel, object + 1))
		return false;
	file->is_kernel.items[object] = is_kernel;
	if (is_piped(file) && !file->is_mapped.items[object])
		put_build_id(file, &file->sink->bytes, object);
	file->is_mapped.items[object] = true;
	return true;
}

static void put_section_entry(struct buffer *out, uint64_t offset, uint64_t size)
{
	buffer_put_le(out, offset, sizeof(offset));
	buffer_put_le(out, size, sizeof(size));
}

/*
 * Writes the feature sections and their table, after the records. Returns the header's feature
 * bits.
 */
static uint64_t put_features(struct perf_file *file)
{
	size_t ends[COUNT_OF(features) + 1] = { 0 };
	uint64_t bits = 0, base;

	for (size_t i = 0; i < COUNT_OF(features); i++) {
		put_feature(file, &file->scratch, features[i]);
		ends[i + 1] = file->scratch.size;
		bits |= (uint64_t)(ends[i + 1] > ends[i]) << features[i];
	}
	base = sink_offset(file->sink) + (uint64_t)bit_count(bits) * SECTION_ENTRY_SIZE;
	for (size_t i = 0; i < COUNT_OF(features); i++)
		if (ends[i + 1] > ends[i])
			put_section_entry(&file->sink->bytes, base + ends[i],
					  ends[i + 1] - ends[i]);
	buffer_put(&file->sink->bytes, file->scratch.data, file->scratch.size);
	file->sink->bytes.failed |= file->scratch.failed;
	buffer_clear(&file->scratch);
	return bits;
}

/* Writes the events' ids and then their attributes, for placing at file offset `offset`. */
static void put_events(const struct perf_file *file, struct buffer *out, uint64_t offset)
{
	for (size_t i = 0; i < file->events.count; i++)
		buffer_put_le(out, i + 1, sizeof(uint64_t));
	for (size_t i = 0; i < file->events.count; i++) {
		put_attr(out, &file->events.items[i]);
		put_section_entry(out, offset + i * sizeof(uint64_t), sizeof(uint64_t));
	}
}

/* At least one event must have been added. The caller still has to finish the sink. */
static int perf_file_finish(struct perf_file *file, struct pebt_error *err)
{
	uint64_t data_size = sink_offset(file->sink) - file->data_offset, bits, events;
	bool events_fit =
		PERF_HEADER_SIZE + size_of_events(file->events.count) <= file->data_offset;
	struct buffer *header = &file->scratch;
	int ret;

	if (is_piped(file))
		return 0;
	bits = put_features(file);
	events = events_fit ? PERF_HEADER_SIZE : sink_offset(file->sink);
	put_plain(header, PERF_MAGIC);
	buffer_put_le(header, PERF_HEADER_SIZE, sizeof(uint64_t));
	buffer_put_le(header, ATTR_ENTRY_SIZE, sizeof(uint64_t));
	put_section_entry(header, events + file->events.count * sizeof(uint64_t),
			  file->events.count * ATTR_ENTRY_SIZE);
	put_section_entry(header, file->data_offset, data_size);
	put_section_entry(header, 0, 0);
	buffer_put_le(header, bits, sizeof(bits));
	put_zeros(header, 3 * sizeof(bits));
	put_events(file, events_fit ? header : &file->sink->bytes, events);
	ret = header->failed ? error_no_memory(err) : sink_flush(file->sink, err);
	return ret < 0 ? ret
		       : output_rewrite(&file->sink->output, 0, header->data, header->size, err);
}

static void perf_file_free(struct perf_file *file)
{
	array_free(&file->events);
	array_free(&file->is_mapped);
	array_free(&file->is_kernel);
	buffer_free(&file->scratch);
}

enum {
	MAX_EVENTS = 4096
};

struct data_writer {
	struct perf_file file;
	struct perf_data_totals *totals;
	struct identities identities;
	struct readings readings;

	/* perf wants one layout for all of an event's samples, so an event may become several. */
	struct key_table layouts;
	uint32_t recording;
	u32_array latest_ids; /* by event of that recording; 0 before its first sample */
	int result;
	struct pebt_error *err;
};

static bool is_same(const struct perf_layout *a, const struct perf_layout *b)
{
	return a->sample_type == b->sample_type && a->branch_filter == b->branch_filter &&
	       a->register_mask == b->register_mask &&
	       a->user_register_mask == b->user_register_mask;
}

static int add_layout(struct data_writer *writer, const struct pebt_sample *sample,
		      struct perf_layout layout)
{
	const struct pebt_recording *recording =
		catalog_recording(writer->file.catalog, sample->recording);
	const uint64_t key[] = { identities_event_kind(&writer->identities, sample->recording,
						       sample->event),
				 layout.sample_type, layout.branch_filter, layout.register_mask,
				 layout.user_register_mask };
	uint32_t number = key_table_add(&writer->layouts, &key);

	if (number == MAX_EVENTS)
		return error_set(
			writer->err, PEBT_ELIMIT,
			"the samples have over %d layouts, and perf needs an event for each",
			MAX_EVENTS);
	if (*key == KEY_NONE || number == KEY_NONE ||
	    (number == writer->file.events.count &&
	     !perf_file_add_event(
		     &writer->file, recording,
		     (struct perf_file_event){ .event = recording->events[sample->event],
					       .layout = layout })))
		return error_no_memory(writer->err);
	writer->latest_ids.items[sample->event] = number + 1;
	return 0;
}

/* Gives 0 on failure. */
static uint32_t id_for(struct data_writer *writer, const struct pebt_sample *sample)
{
	const struct pebt_event *event =
		catalog_recording(writer->file.catalog, sample->recording)->events[sample->event];
	struct perf_layout latest, needed;
	uint32_t id;

	if (writer->recording != sample->recording)
		writer->latest_ids.count = 0;
	writer->recording = sample->recording;
	if (!array_extend(&writer->latest_ids, sample->event + 1)) {
		writer->result = error_no_memory(writer->err);
		return 0;
	}
	id = writer->latest_ids.items[sample->event];
	latest = id ? writer->file.events.items[id - 1].layout : perf_layout_of(event);
	needed = perf_layout_for(sample, latest);
	if (!id || !is_same(&latest, &needed))
		writer->result = add_layout(writer, sample, needed);
	return writer->result < 0 ? 0 : writer->latest_ids.items[sample->event];
}

static bool put_one(struct data_writer *writer, const struct pebt_sample *sample)
{
	uint32_t id = id_for(writer, sample);

	if (id && !perf_put_sample(&writer->file.sink->bytes, sample,
				   &writer->file.events.items[id - 1].layout, id))
		writer->totals->too_large++;
	return id && sink_pass_on(writer->file.sink);
}

/*
 * Writes a group's sample as one sample for each event that has risen. That is how perf shows it,
 * and other viewers would not show it at all.
 */
static bool put_group(struct data_writer *writer, struct pebt_sample sample)
{
	bool ok = readings_take(&writer->readings,
				catalog_recording(writer->file.catalog, sample.recording), &sample);

	if (!ok)
		writer->result = error_no_memory(writer->err);
	writer->totals->grouped++;
	for (size_t i = 0; ok && i < sample.counter_count; i++) {
		sample.event = (uint32_t)sample.counters[i].event;
		sample.period = writer->readings.rises.items[i];
		ok = !sample.period || put_one(writer, &sample);
	}
	return ok;
}

static bool put_sample(void *context, const struct pebt_sample *given)
{
	struct data_writer *writer = context;
	struct pebt_sample sample = *given;

	writer->totals->samples++;
	writer->totals->entries += sample.branch_count;
	writer->totals->repeated += sample_repeats(given) != 1;
	sample.period = sample_weight(given);
	if (!sample.privilege)
		sample.privilege =
			sample.ip >= KERNEL_HALF ? PEBT_PRIVILEGE_KERNEL : PEBT_PRIVILEGE_USER;
	return sample.counter_count ? put_group(writer, sample) : put_one(writer, &sample);
}

static bool put_sideband(void *context, const struct pebt_sideband *record)
{
	struct data_writer *writer = context;
	struct perf_file *file = &writer->file;
	bool is_mapping = record->type == PEBT_MAP;
	uint32_t id = record->has & PEBT_HAS_EVENT && record->recording == writer->recording &&
				      record->event < writer->latest_ids.count
			      ? writer->latest_ids.items[record->event]
			      : 0;

	if (is_mapping &&
	    !perf_file_add_object(file, record->object, record->flags & PEBT_SIDEBAND_KERNEL))
		writer->result = error_no_memory(writer->err);
	id = id ? id : 1;
	perf_put_sideband(&file->sink->bytes, record,
			  is_mapping ? catalog_object(file->catalog, record->object) : NULL,
			  &file->events.items[id - 1].layout, id);
	return writer->result == 0 && sink_pass_on(file->sink);
}

/*
 * perf sorts two rounds at a time, so two rounds end between recordings. They may share pids and
 * times, and must not mix.
 */
static bool begin_batch(void *context, const struct pebt_sample *first, bool is_new_recording)
{
	struct data_writer *writer = context;
	struct buffer *out = &writer->file.sink->bytes;

	for (int rounds = 1 + is_new_recording; writer->file.events.count && rounds; rounds--)
		perf_record_end(out, perf_record_begin(out, RECORD_FINISHED_ROUND, 0));
	return !first || id_for(writer, first);
}

int write_perf_data(struct pebt_query *query, struct sink *sink, struct perf_data_totals *totals,
		    struct pebt_error *err)
{
	struct data_writer writer = { .file = { .sink = sink, .catalog = query_catalog(query) },
				      .totals = totals,
				      .identities = { .catalog = query_catalog(query) },
				      .readings = { .never_scales = !query_has_selection(query) },
				      .err = err };
	/* With a selection, drop the recorded side-band: it may reveal what was left out. */
	const struct replay_target target = { .put_sample = put_sample,
					      .put_sideband = put_sideband,
					      .begin_batch = begin_batch,
					      .context = &writer,
					      .takes_sideband = !query_has_selection(query) };
	int ret = replay_inputs(query, &target, err);

	if (ret == 0)
		ret = writer.result;
	if (ret == 0 && totals->samples)
		ret = perf_file_finish(&writer.file, err);
	perf_file_free(&writer.file);
	identities_free(&writer.identities);
	readings_free(&writer.readings);
	key_table_free(&writer.layouts);
	array_free(&writer.latest_ids);
	return ret;
}
