/* SPDX-License-Identifier: MIT */
#include "export/firefox/profile.h"

#include "export/firefox/threads.h"

/* The viewer upgrades older versions, so these need not follow its releases. */
enum {
	PROCESSED_VERSION = 70,
	GECKO_VERSION = 36
};

enum {
	GAPS_TO_WEIGH = 255
};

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

static void put_categories(struct buffer *out)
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

	put_plain(out, "\"categories\":[");
	for (size_t i = 0; i < COUNT_OF(categories); i++)
		put_format(out,
			   "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
			   i ? "," : "", categories[i].name, categories[i].colour);
	put_plain(out, "],\n");
}

static void put_fact(struct buffer *out, const char *key, const char *text)
{
	if (!text)
		return;
	put_format(out, "\"%s\":", key);
	put_json_string(out, text);
	put_plain(out, ",");
}

static const char *weight_meaning(const struct pebt_event *event)
{
	if (event_has_software_branches(event))
		return "software-made; the call tree's \\\"samples\\\" are events";
	return event_is_clock(event) ? "the call tree shows its time"
				     : "the call tree's \\\"samples\\\" are events";
}

static bool has_track(const struct sample_tracks *tracks, uint32_t event_kind)
{
	array_each (track, &tracks->tracks)
		if (track->event_kind == event_kind)
			return true;
	return false;
}

static void put_events(struct buffer *out, const struct sample_tracks *tracks)
{
	const struct identities *identities = tracks->stacks.ips.identities;
	const char *separator = "";

	put_plain(out, "\"extra\":[{\"label\":\"Events\",\"entries\":[");
	for (uint32_t kind = 0; kind < identities->events.count; kind++) {
		const struct pebt_event *event = identities_event(identities, kind);

		if (!has_track(tracks, kind))
			continue;
		put_format(out, "%s{", separator);
		put_fact(out, "label", event_label(event));
		put_format(out, "\"format\":\"string\",\"value\":\"%s\"}", weight_meaning(event));
		separator = ",";
	}
	put_plain(out, "]}]");
}

static void put_meta(struct buffer *out, const struct sample_tracks *tracks)
{
	const struct track *busiest = tracks->tracks.items;
	const struct pebt_recording *recording;

	array_each (track, &tracks->tracks)
		if (track->samples.count > busiest->samples.count)
			busiest = track;
	recording = catalog_recording(tracks->stacks.ips.identities->catalog, busiest->recording);
	put_format(out, "\"meta\":{\"preprocessedProfileVersion\":%d,\"version\":%d,",
		   PROCESSED_VERSION, GECKO_VERSION);
	put_fact(out, "product", busiest->comm ? busiest->comm : "pebt");
	put_fact(out, "importedFrom", "pebt " PACKAGE_VERSION);
	put_fact(out, "arguments", recording->command);
	put_fact(out, "CPUName", recording->cpu->brand);
	put_plain(out, "\"startTime\":");
	put_milliseconds(out, recording->start_time);
	put_plain(out, ",\"interval\":");
	put_milliseconds(out, usual_interval(busiest));
	/* Since it is symbolicated, the viewer sends no addresses to a symbol server. */
	put_format(out,
		   ",\"stackwalk\":%d,\"initialSelectedThreads\":[%td],\"processType\":0,"
		   "\"symbolicated\":true,\"usesOnlyOneStackType\":true,"
		   "\"sourceCodeIsNotOnSearchfox\":true,\"markerSchema\":[],\"sampleUnits\":"
		   "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"},\n",
		   tracks->stacks.tree.with_callers > 0, busiest - tracks->tracks.items);
	put_categories(out);
	put_events(out, tracks);
	put_plain(out, "}");
}

void write_firefox_profile(struct sample_tracks *tracks, struct sink *sink)
{
	struct firefox_shared shared;

	firefox_shared_init(&shared, &tracks->stacks);
	put_plain(&sink->bytes, "{");
	put_meta(&sink->bytes, tracks);
	put_plain(&sink->bytes, ",\n");
	put_firefox_threads(sink, tracks, &shared);
	put_plain(&sink->bytes, ",\n");
	put_firefox_shared(sink, &shared);
	put_plain(&sink->bytes, "}\n");
	firefox_shared_free(&shared);
}
