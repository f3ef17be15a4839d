/* SPDX-License-Identifier: MIT */
#include "render/page/charts.h"

#include <inttypes.h>

#include "render/text/prose.h"

enum {
	PLOT_HEIGHT = 90,
	TOP_MARGIN = 16,
	LABEL_HEIGHT = 20,
	TIMELINE_WIDTH = 960,
	BAR_WIDTH = 40,
	TIME_LABELS = 6,
};

static uint64_t greatest(const uint64_t *values, size_t count)
{
	uint64_t most = 1;

	for (size_t i = 0; i < count; i++)
		most = max_u64(most, values[i]);
	return most;
}

static void begin_chart(struct buffer *out, size_t width)
{
	put_format(out, "<svg class=chart role=img width=%zu viewBox=\"0 0 %zu %d\">\n", width,
		   width, TOP_MARGIN + PLOT_HEIGHT + LABEL_HEIGHT);
}

static void put_bar(struct buffer *out, double x, double width, uint64_t value, uint64_t most)
{
	double height = PLOT_HEIGHT * (double)value / (double)most;

	if (!value)
		return;
	height = height < 1 ? 1 : height;
	put_format(out, "<rect x=%.1f y=%.1f width=%.1f height=%.1f><title>", x,
		   TOP_MARGIN + PLOT_HEIGHT - height, width - 1, height);
	put_grouped(out, value);
	put_plain(out, "</title></rect>\n");
}

static void put_timeline(struct buffer *out, const struct timeline *timeline,
			 const struct event_timeline *event)
{
	double width = (double)TIMELINE_WIDTH / (double)timeline->bins;
	double duration = (double)timeline->bin_width * (double)timeline->bins / NS_PER_SECOND;
	uint64_t most = greatest(event->samples, timeline->bins);
	begin_chart(out, TIMELINE_WIDTH);
	for (size_t bin = 0; bin < timeline->bins; bin++) {
		put_bar(out, (double)bin * width, width, event->samples[bin], most);
		if (timeline->losses[bin])
			put_format(out,
				   "<rect class=loss x=%.1f y=4 width=%.1f height=6><title>%" PRIu64
				   " lost or throttled</title></rect>\n",
				   (double)bin * width, width - 1, timeline->losses[bin]);
	}
	for (int label = 0; label <= TIME_LABELS; label++)
		put_format(out, "<text x=%d y=%d text-anchor=%s>%.3g s</text>",
			   TIMELINE_WIDTH * label / TIME_LABELS,
			   TOP_MARGIN + PLOT_HEIGHT + LABEL_HEIGHT - 5,
			   !label                 ? "start"
			   : label == TIME_LABELS ? "end"
						  : "middle",
			   duration * label / TIME_LABELS);
	put_plain(out, "</svg>\n");
}

void charts_show_timelines(const struct document *document, const struct timeline *timeline)
{
	struct buffer *out = document_bytes(document);
	sort_list order = { 0 };
	bool has_losses = false;

	for (size_t bin = 0; bin < TIME_BINS; bin++)
		has_losses |= timeline->losses[bin] > 0;
	for (uint32_t kind = 0; kind < timeline->events.count; kind++)
		out->failed |= !array_append(
			&order, ((struct sort_item){
					.key = identities_event_order(timeline->identities, kind),
					.value = kind }));
	out->failed |= !sort_items(order.items, order.count);
	array_each (item, &order) {
		uint32_t kind = (uint32_t)item->value;
		const struct event_timeline *event = &timeline->events.items[kind];

		if (!event->has_samples)
			continue;
		begin_paragraph(document);
		put_name(document, event_label(identities_event(timeline->identities, kind)));
		if (event->timed) {
			put_plain(out, ": up to ");
			put_count(out, greatest(event->samples, TIME_BINS), "sample", "samples");
			put_format(out, " in %.3g ms.", (double)timeline->bin_width / NS_PER_MS);
			put_plain(out, has_losses ? " Red marks show losses and throttling." : "");
		} else {
			put_plain(out, ": its samples have no times.");
		}
		end_paragraph(document);
		if (event->timed)
			put_timeline(out, timeline, event);
		if (event->with_latency)
			charts_show_histogram(out, "Latencies of its memory accesses, in cycles",
					      event->latencies);
	}
	array_free(&order);
}

void charts_show_histogram(struct buffer *out, const char *caption, const uint64_t bins[POWER_BINS])
{
	size_t count = POWER_BINS;

	while (count && !bins[count - 1])
		count--;
	if (!count)
		return;
	put_format(out, "<figure><figcaption>%s</figcaption>\n", caption);
	begin_chart(out, count * BAR_WIDTH);
	for (size_t bin = 0; bin < count; bin++) {
		put_bar(out, (double)(bin * BAR_WIDTH), BAR_WIDTH, bins[bin],
			greatest(bins, count));
		put_format(out, "<text x=%zu y=%d>%u%s</text>", bin * BAR_WIDTH,
			   TOP_MARGIN + PLOT_HEIGHT + LABEL_HEIGHT - 5, 1U << bin % 10,
			   bin < 10 ? "" : "K");
	}
	put_plain(out, "</svg></figure>\n");
}
