/* SPDX-License-Identifier: MIT */
#include "export/perf_data.h"

#include "base/error.h"
#include "export/perf_file.h"
#include "export/perf_records.h"
#include "export/replay.h"
#include "model/samples.h"
#include "program/stacks/readings.h"
#include "query/naming/identity.h"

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
