/* SPDX-License-Identifier: MIT */
#include "export/perf_script.h"

#include <inttypes.h>

#include "decode/script_line.h"
#include "export/replay.h"
#include "model/mappings.h"
#include "model/samples.h"

enum {
	ADDRESS_WIDTH = 16,
	MAX_ENTRY_SIZE = sizeof(" 0x/0x/P/X/A/65535/EXTEND_ABI/NON_SPEC_CORRECT_PATH ") +
			 2 * (size_t)ADDRESS_WIDTH,
};

struct script_writer {
	const struct catalog *catalog;
	unsigned fields;
	struct sink *sink;
	struct script_totals *totals;
	const char *first_event;
	struct buffer path;
};

/* The line must not start with a digit, and llvm-profgen wants its protection to be "r-xp". */
static bool put_mapping(void *context, const struct pebt_sideband *record)
{
	struct script_writer *writer = context;
	struct buffer *out = &writer->sink->bytes;
	const struct pebt_object *object;

	if (record->type != PEBT_MAP)
		return true;
	object = catalog_object(writer->catalog, record->object);
	if (!writer->totals->program && path_is_program(object->path))
		writer->totals->program = object->path;
	put_format(out,
		   "PERF_RECORD_MMAP2 %" PRId32 "/%" PRId32 ": [0x%" PRIx64 "(0x%" PRIx64
		   ") @ %#" PRIx64 " 00:00 0 0]: %s ",
		   record->pid, record->tid, record->start, record->length, record->offset,
		   record->protection & PROTECTION_EXECUTE ? "r-xp" : "rw-p");
	buffer_clear(&writer->path);
	put_mapped_path(&writer->path, object);
	put_shown(out, buffer_text(&writer->path));
	out->failed |= writer->path.failed;
	put_plain(out, "\n");
	return sink_pass_on(writer->sink);
}

static void put_head(struct buffer *out, const struct pebt_sample *sample,
		     const struct pebt_event *event, unsigned fields)
{
	if (script_has(fields, SCRIPT_COMM) && sample->comm) {
		put_shown(out, sample->comm);
		put_plain(out, " ");
	}
	if (script_has(fields, SCRIPT_PID) && sample->has & PEBT_HAS_THREAD)
		put_format(out, "%7" PRId32 "/%-7" PRId32 " ", sample->pid, sample->tid);
	if (script_has(fields, SCRIPT_CPU) && sample->has & PEBT_HAS_CPU)
		put_format(out, "[%03" PRIu32 "] ", sample->cpu);
	if (script_has(fields, SCRIPT_TIME) && sample->has & PEBT_HAS_TIME)
		put_format(out, "%5" PRIu64 ".%09" PRIu64 ": ", sample->time / NS_PER_SECOND,
			   sample->time % NS_PER_SECOND);
	if (script_has(fields, SCRIPT_PERIOD) && sample->has & PEBT_HAS_PERIOD)
		put_format(out, "%10" PRIu64 " ", sample->period);
	if (script_has(fields, SCRIPT_EVENT) && event->name) {
		put_shown(out, event->name);
		put_plain(out, ": ");
	}
}

static void put_padded(struct buffer *out, const char *before, uint64_t address)
{
	put_plain(out, before);
	buffer_put(out, "                ", ADDRESS_WIDTH - (bit_length(address | 1) + 3) / 4);
	put_bare_hex(out, address);
}

static uint8_t *store_text(uint8_t *to, const char *text)
{
	while (*text)
		*to++ = (uint8_t)*text++;
	return to;
}

static uint8_t *store_cycles(uint8_t *to, unsigned cycles)
{
	uint8_t *end = to + 1 + (cycles > 9) + (cycles > 99) + (cycles > 999) + (cycles > 9999);

	for (uint8_t *digit = end; digit > to; cycles /= 10)
		*--digit = (uint8_t)('0' + cycles % 10);
	return end;
}

static uint8_t *store_entry(uint8_t *to, const struct pebt_branch *branch)
{
	uint64_t flags = branch->flags, speculation = flags >> SPECULATION_SHIFT & 3;
	const uint8_t marks[] = { '/', (uint8_t) "-MPM"[flags & 3],
				  '/', flags & PEBT_BRANCH_IN_TRANSACTION ? 'X' : '-',
				  '/', flags & PEBT_BRANCH_ABORT ? 'A' : '-',
				  '/' };

	to = store_hex((uint8_t *)memcpy(to, " 0x", 4) + 3, branch->from);
	to = store_hex((uint8_t *)memcpy(to, "/0x", 4) + 3, branch->to);
	to = store_cycles((uint8_t *)memcpy(to, marks, sizeof(marks)) + sizeof(marks),
			  PEBT_BRANCH_CYCLES(flags));
	*to++ = '/';
	to = store_text(to, script_type_names[PEBT_BRANCH_TYPE(flags)]);
	*to++ = '/';
	to = store_text(to, script_speculation_names[speculation]);
	*to++ = ' ';
	return to;
}

static void put_stack(struct buffer *out, const struct pebt_sample *sample)
{
	uint8_t *to = buffer_extend(out, (size_t)sample->branch_count * MAX_ENTRY_SIZE + 1);

	if (!to)
		return;
	for (size_t i = 0; i < sample->branch_count; i++)
		to = store_entry(to, &sample->branches[i]);
	*to++ = '\n';
	out->size = (size_t)(to - out->data);
}

/*
 * Returns false if the chain has no addresses. The text has no field for the IP, so the IP replaces
 * the first frame.
 */
static bool put_chain(struct buffer *out, const struct pebt_sample *sample, bool has_head)
{
	bool is_first = true;

	for (size_t i = 0; i < sample->frame_count; i++) {
		uint64_t address = sample->frames[i].address;

		if (address >= FIRST_CONTEXT_MARKER)
			continue;
		if (is_first && sample->has & PEBT_HAS_IP)
			address = sample->ip;
		put_padded(out, is_first && has_head ? "\n\t" : "\t", address);
		put_plain(out, "\n");
		is_first = false;
	}
	return !is_first;
}

static void add_to_totals(struct script_writer *writer, const struct pebt_sample *sample,
			  const struct pebt_event *event)
{
	struct script_totals *totals = writer->totals;

	if (!totals->samples++)
		writer->first_event = event_label(event);
	totals->entries += sample->branch_count;
	totals->mixes_events |= event_label(event) != writer->first_event &&
				strcmp(event_label(event), writer->first_event) != 0;
	totals->has_single_branches |= event->branch_source == PEBT_BRANCHES_TRACE;
}

static bool put_sample(void *context, const struct pebt_sample *sample)
{
	struct script_writer *writer = context;
	const struct pebt_event *event =
		catalog_recording(writer->catalog, sample->recording)->events[sample->event];
	struct buffer *out = &writer->sink->bytes;
	size_t start;

	if (!(sample->has & PEBT_HAS_IP) && !sample->branch_count) {
		writer->totals->empty++;
		return true;
	}
	add_to_totals(writer, sample, event);
	/* llvm-profgen reads no period, so one that varies must pass for a repeat count. */
	if (!writer->fields && event->frequency && sample->branch_count && sample->period)
		put_format(out, "%" PRIu64 "\n", sample_weight(sample));
	else if (sample->has & PEBT_HAS_REPEAT)
		put_format(out, "%" PRIu64 "\n", sample->repeat);
	start = out->size;
	put_head(out, sample, event, writer->fields);
	if (!put_chain(out, sample, out->size > start) && sample->has & PEBT_HAS_IP)
		put_padded(out, " ", sample->ip);
	put_stack(out, sample);
	return sink_pass_on(writer->sink);
}

int write_perf_script(struct pebt_query *query, unsigned fields, struct sink *sink,
		      struct script_totals *totals, struct pebt_error *err)
{
	struct script_writer writer = {
		.catalog = query_catalog(query), .fields = fields, .sink = sink, .totals = totals
	};
	const struct replay_target target = { .put_sample = put_sample,
					      .put_sideband = put_mapping,
					      .begin_batch = NULL,
					      .context = &writer,
					      .has_one_process = !script_has(fields, SCRIPT_PID) };
	int ret = replay_inputs(query, &target, err);

	buffer_free(&writer.path);
	return ret;
}
