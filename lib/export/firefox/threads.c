/* SPDX-License-Identifier: MIT */
#include "export/firefox/threads.h"

#include <inttypes.h>

enum sample_column {
	SAMPLE_STACK,
	SAMPLE_TIME,
	SAMPLE_MILLISECONDS,
	SAMPLE_EVENTS
};

struct thread_writer {
	struct sink *sink;
	const struct sample_tracks *tracks;
	struct firefox_shared *shared;
	bool has_several_events;
	struct buffer text;
};

void put_milliseconds(struct buffer *out, uint64_t ns)
{
	put_decimal(out, ns / NS_PER_MS);
	if (ns % NS_PER_MS)
		put_format(out, ".%06" PRIu64, ns % NS_PER_MS);
}

static const struct pebt_event *event_of(const struct thread_writer *writer,
					 const struct track *track)
{
	return identities_event(writer->tracks->stacks.ips.identities, track->event_kind);
}

static void put_column(struct thread_writer *writer, const struct track *track, const char *name,
		       enum sample_column column)
{
	struct buffer *out = &writer->sink->bytes;

	put_format(out, "\"%s\":[", name);
	for (size_t i = 0; i < track->samples.count && sink_pass_on(writer->sink); i++) {
		const struct timed_sample *sample = &track->samples.items[i];

		put_plain(out, i ? "," : "");
		if (column == SAMPLE_STACK)
			put_decimal(out, firefox_shared_stack(writer->shared, sample->stack));
		else if (column == SAMPLE_EVENTS)
			put_decimal(out, sample->events);
		else
			put_milliseconds(out,
					 column == SAMPLE_TIME ? sample->time : sample->events);
	}
	put_plain(out, "],\n");
}

/* Periods may vary, so a sample weighs its period. The only other units are ms and bytes. */
static void put_samples(struct thread_writer *writer, const struct track *track)
{
	bool is_clock = event_is_clock(event_of(writer, track));

	put_plain(&writer->sink->bytes, "\"samples\":{");
	put_column(writer, track, "stack", SAMPLE_STACK);
	put_column(writer, track, "time", SAMPLE_TIME);
	put_column(writer, track, "weight", is_clock ? SAMPLE_MILLISECONDS : SAMPLE_EVENTS);
	/* With this, the graph shows a thread as idle between distant samples. */
	if (is_clock)
		put_column(writer, track, "threadCPUDelta", SAMPLE_EVENTS);
	put_format(&writer->sink->bytes, "\"weightType\":\"%s\",\"length\":%zu}",
		   is_clock ? "tracing-ms" : "samples", track->samples.count);
}

static bool is_same_process(const struct track *a, const struct track *b)
{
	return a->recording == b->recording && a->has_ids == b->has_ids && a->pid == b->pid;
}

/* Other recordings may have the same ids, so theirs get the recording's number. */
static void put_id(struct buffer *out, const struct track *track, int32_t id)
{
	if (track->has_ids)
		put_signed(out, id);
	else
		put_plain(out, "unknown");
	if (track->recording)
		put_format(out, ".%" PRIu32, track->recording);
}

static void put_name(struct thread_writer *writer, const struct track *track, bool with_event)
{
	struct buffer *text = &writer->text;

	buffer_clear(text);
	put_shown(text, track->comm ? track->comm : "[unknown]");
	if (with_event) {
		put_plain(text, " (");
		put_shown(text, event_label(event_of(writer, track)));
		put_plain(text, ")");
	}
	buffer_put_string(text, "");
	writer->sink->bytes.failed |= text->failed;
	put_json_string(&writer->sink->bytes, text->failed ? "" : (const char *)text->data);
}

/* `first` is the first track of its process, and `copy` counts the earlier ones of its thread. */
static void put_thread(struct thread_writer *writer, const struct track *track,
		       const struct track *first, size_t copy)
{
	struct buffer *out = &writer->sink->bytes;
	/* The viewer labels a main thread's track with the process's name alone. */
	bool is_main = track->has_ids && track->pid == track->tid && !writer->has_several_events;

	put_plain(out, "{\"name\":");
	put_name(writer, track, writer->has_several_events);
	put_plain(out, ",\"processName\":");
	put_name(writer, first, false);
	put_plain(out, ",\"pid\":\"");
	put_id(out, track, track->pid);
	put_plain(out, "\",\"tid\":\"");
	put_id(out, track, track->tid);
	if (copy)
		put_format(out, "/%zu", copy);
	put_format(out,
		   "\",\"isMainThread\":%s,\"processType\":\"default\",\"processStartupTime\":0,"
		   "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
		   "\"pausedRanges\":[],\"markers\":{\"data\":[],\"name\":[],\"startTime\":[],"
		   "\"endTime\":[],\"phase\":[],\"category\":[],\"length\":0},\n",
		   is_main ? "true" : "false");
	put_samples(writer, track);
	put_plain(out, "}");
}

void put_firefox_threads(struct sink *sink, const struct sample_tracks *tracks,
			 struct firefox_shared *shared)
{
	struct thread_writer writer = { .sink = sink, .tracks = tracks, .shared = shared };
	const struct track *first = tracks->tracks.items;
	size_t copy = 0;

	array_each (track, &tracks->tracks)
		writer.has_several_events |= track->event_kind != first->event_kind;
	put_plain(&sink->bytes, "\"threads\":[");
	array_each (track, &tracks->tracks) {
		if (!is_same_process(track, first))
			first = track;
		copy = track != first && track->tid == track[-1].tid ? copy + 1 : 0;
		put_plain(&sink->bytes, track == tracks->tracks.items ? "" : ",\n");
		put_thread(&writer, track, first, copy);
	}
	put_plain(&sink->bytes, "]");
	buffer_free(&writer.text);
}
