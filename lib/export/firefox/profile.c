/* SPDX-License-Identifier: MIT */
#include "export/stacks.h"

#include <inttypes.h>

#include "export/firefox/shared.h"

/* The viewer upgrades older versions, so these need not follow its releases. */
enum {
	PROCESSED_VERSION = 70,
	GECKO_VERSION = 36
};

enum {
	GAPS_TO_WEIGH = 255
};

enum sample_column {
	SAMPLE_STACK,
	SAMPLE_TIME,
	SAMPLE_MILLISECONDS,
	SAMPLE_EVENTS
};

struct thread_writer {
	struct json *json;
	struct sink *sink;
	const struct sample_tracks *tracks;
	struct firefox_shared *shared;
	bool has_several_events;
	struct buffer text;
};

/* The format's times are in ms. This loses no digit. */
static void json_milliseconds(struct json *json, const char *key, uint64_t ns)
{
	char fraction[] = ".000000";

	json_number(json, key, ns / NS_PER_MS);
	if (ns % NS_PER_MS == 0)
		return;
	for (size_t digit = sizeof(fraction) - 2; digit > 0; digit--, ns /= 10)
		fraction[digit] = (char)('0' + ns % 10);
	put_plain(json->out, fraction);
}

static void json_empty_array(struct json *json, const char *key)
{
	json_open(json, key, '[');
	json_close(json, ']');
}

static const struct pebt_event *event_of(const struct thread_writer *writer,
					 const struct track *track)
{
	return identities_event(writer->tracks->stacks.ips.identities, track->event_kind);
}

static void put_column(struct thread_writer *writer, const struct track *track, const char *name,
		       enum sample_column column)
{
	struct json *json = writer->json;

	json_open(json, name, '[');
	for (size_t i = 0; i < track->samples.count && sink_pass_on(writer->sink); i++) {
		const struct timed_sample *sample = &track->samples.items[i];

		if (column == SAMPLE_STACK)
			json_number(json, NULL,
				    firefox_shared_stack(writer->shared, sample->stack));
		else if (column == SAMPLE_EVENTS)
			json_number(json, NULL, sample->events);
		else
			json_milliseconds(json, NULL,
					  column == SAMPLE_TIME ? sample->time : sample->events);
	}
	json_close(json, ']');
	json_break_line(json);
}

/* Periods may vary, so a sample weighs its period. The only other units are ms and bytes. */
static void put_samples(struct thread_writer *writer, const struct track *track)
{
	bool is_clock = event_is_clock(event_of(writer, track));

	json_open(writer->json, "samples", '{');
	put_column(writer, track, "stack", SAMPLE_STACK);
	put_column(writer, track, "time", SAMPLE_TIME);
	put_column(writer, track, "weight", is_clock ? SAMPLE_MILLISECONDS : SAMPLE_EVENTS);
	/* With this, the graph shows a thread as idle between distant samples. */
	if (is_clock)
		put_column(writer, track, "threadCPUDelta", SAMPLE_EVENTS);
	json_string(writer->json, "weightType", is_clock ? "tracing-ms" : "samples");
	json_number(writer->json, "length", track->samples.count);
	json_close(writer->json, '}');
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

/* Writes what has been put in `text`. */
static void take_text(struct thread_writer *writer, const char *key)
{
	json_string(writer->json, key, buffer_text(&writer->text));
	writer->json->out->failed |= writer->text.failed;
	buffer_clear(&writer->text);
}

/* `first` is the first track of its process, and `copy` counts the earlier ones of its thread. */
static void put_identity(struct thread_writer *writer, const struct track *track,
			 const struct track *first, size_t copy)
{
	struct buffer *text = &writer->text;

	put_shown(text, track->comm ? track->comm : "[unknown]");
	if (writer->has_several_events) {
		put_plain(text, " (");
		put_shown(text, event_label(event_of(writer, track)));
		put_plain(text, ")");
	}
	take_text(writer, "name");
	json_shown(writer->json, "processName", first->comm ? first->comm : "[unknown]");
	put_id(text, track, track->pid);
	take_text(writer, "pid");
	put_id(text, track, track->tid);
	if (copy)
		put_format(text, "/%zu", copy);
	take_text(writer, "tid");
	/* The viewer labels a main thread's track with the process's name alone. */
	json_bool(writer->json, "isMainThread",
		  track->has_ids && track->pid == track->tid && !writer->has_several_events);
}

/* What the viewer needs of each thread, and a trace does not have. */
static void put_defaults(struct json *json)
{
	static const char *const markers[] = { "data",    "name",  "startTime",
					       "endTime", "phase", "category" };

	json_string(json, "processType", "default");
	json_number(json, "processStartupTime", 0);
	json_null(json, "processShutdownTime");
	json_number(json, "registerTime", 0);
	json_null(json, "unregisterTime");
	json_empty_array(json, "pausedRanges");
	json_open(json, "markers", '{');
	for (size_t i = 0; i < COUNT_OF(markers); i++)
		json_empty_array(json, markers[i]);
	json_number(json, "length", 0);
	json_close(json, '}');
	json_break_line(json);
}

static void put_threads(struct thread_writer *writer)
{
	const struct track *first = writer->tracks->tracks.items;
	struct json *json = writer->json;
	size_t copy = 0;

	array_each (track, &writer->tracks->tracks)
		writer->has_several_events |= track->event_kind != first->event_kind;
	json_open(json, "threads", '[');
	array_each (track, &writer->tracks->tracks) {
		if (track != first)
			json_break_line(json);
		if (!is_same_process(track, first))
			first = track;
		copy = track != first && track->tid == track[-1].tid ? copy + 1 : 0;
		json_open(json, NULL, '{');
		put_identity(writer, track, first, copy);
		put_defaults(json);
		put_samples(writer, track);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static int compare_gaps(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The viewer draws a sample this wide: the median time from one to the next, in ns. */
static uint64_t usual_interval(const struct track *track)
{
	uint64_t gaps[GAPS_TO_WEIGH];
	size_t count = 0, stride = track->samples.count / GAPS_TO_WEIGH + 1;

	for (size_t i = 1; i < track->samples.count; i += stride)
		gaps[count++] = track->samples.items[i].time - track->samples.items[i - 1].time;
	qsort(gaps, count, sizeof(*gaps), compare_gaps);
	return count && gaps[count / 2] ? gaps[count / 2] : NS_PER_MS;
}

static void put_categories(struct json *json)
{
	/* The first grey one is the viewer's default. */
	static const struct {
		const char *name, *colour;
	} categories[CATEGORY_COUNT] = {
		[CATEGORY_OTHER] = { .name = "Other", .colour = "grey" },
		[CATEGORY_PROGRAM] = { .name = "Program", .colour = "yellow" },
		[CATEGORY_SYSTEM_LIBRARY] = { .name = "System library", .colour = "lightblue" },
		[CATEGORY_GENERATED] = { .name = "Generated code", .colour = "green" },
		[CATEGORY_KERNEL] = { .name = "Kernel", .colour = "orange" },
	};

	json_open(json, "categories", '[');
	for (size_t i = 0; i < COUNT_OF(categories); i++) {
		json_open(json, NULL, '{');
		json_string(json, "name", categories[i].name);
		json_string(json, "color", categories[i].colour);
		json_open(json, "subcategories", '[');
		json_string(json, NULL, "Other");
		json_close(json, ']');
		json_close(json, '}');
	}
	json_close(json, ']');
}

static const char *weight_meaning(const struct pebt_event *event)
{
	if (event_has_software_branches(event))
		return "software-made; the call tree's \"samples\" are events";
	return event_is_clock(event) ? "the call tree shows its time"
				     : "the call tree's \"samples\" are events";
}

static bool has_track(const struct sample_tracks *tracks, uint32_t event_kind)
{
	array_each (track, &tracks->tracks)
		if (track->event_kind == event_kind)
			return true;
	return false;
}

static void put_events(struct json *json, const struct sample_tracks *tracks)
{
	const struct identities *identities = tracks->stacks.ips.identities;

	json_open(json, NULL, '{');
	json_string(json, "label", "Events");
	json_open(json, "entries", '[');
	for (uint32_t kind = 0; kind < identities->events.count; kind++) {
		if (!has_track(tracks, kind))
			continue;
		json_open(json, NULL, '{');
		json_string(json, "label", event_label(identities_event(identities, kind)));
		json_string(json, "format", "string");
		json_string(json, "value", weight_meaning(identities_event(identities, kind)));
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_meta(struct json *json, const struct sample_tracks *tracks)
{
	const struct track *busiest = tracks->tracks.items;
	const struct pebt_recording *recording;

	array_each (track, &tracks->tracks)
		if (track->samples.count > busiest->samples.count)
			busiest = track;
	recording = catalog_recording(tracks->stacks.ips.identities->catalog, busiest->recording);
	json_number(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_number(json, "version", GECKO_VERSION);
	json_string(json, "product", busiest->comm ? busiest->comm : "pebt");
	json_string(json, "importedFrom", "pebt " PACKAGE_VERSION);
	if (recording->command)
		json_string(json, "arguments", recording->command);
	if (recording->cpu->brand)
		json_string(json, "CPUName", recording->cpu->brand);
	json_milliseconds(json, "startTime", recording->start_time);
	json_milliseconds(json, "interval", usual_interval(busiest));
	json_number(json, "stackwalk", tracks->stacks.tree.with_callers > 0);
	json_open(json, "initialSelectedThreads", '[');
	json_number(json, NULL, (uint64_t)(busiest - tracks->tracks.items));
	json_close(json, ']');
	json_number(json, "processType", 0);
	/* Since it is symbolicated, the viewer sends no addresses to a symbol server. */
	json_bool(json, "symbolicated", true);
	json_bool(json, "usesOnlyOneStackType", true);
	json_bool(json, "sourceCodeIsNotOnSearchfox", true);
	json_empty_array(json, "markerSchema");
	json_open(json, "sampleUnits", '{');
	json_string(json, "time", "ms");
	json_string(json, "eventDelay", "ms");
	json_string(json, "threadCPUDelta", "ns");
	json_close(json, '}');
	json_break_line(json);
	put_categories(json);
	json_break_line(json);
	json_open(json, "extra", '[');
	put_events(json, tracks);
	json_close(json, ']');
}

void write_firefox_profile(struct sample_tracks *tracks, struct sink *sink)
{
	struct json json = { .out = &sink->bytes };
	struct firefox_shared shared;
	struct thread_writer writer = {
		.json = &json, .sink = sink, .tracks = tracks, .shared = &shared
	};

	firefox_shared_init(&shared, &tracks->stacks);
	json_open(&json, NULL, '{');
	json_open(&json, "meta", '{');
	put_meta(&json, tracks);
	json_close(&json, '}');
	json_break_line(&json);
	put_threads(&writer);
	json_break_line(&json);
	firefox_shared_finish(&shared, &json, sink);
	json_close(&json, '}');
	json_end_line(&json);
	buffer_free(&writer.text);
}
