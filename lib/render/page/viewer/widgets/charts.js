// Bar charts: samples over time, and histograms of cycles.
/** @import { Event, Overview } from "viewer/data/schema.js" */
import { maximum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { counted, whole } from "viewer/base/format.js";

const TIME_LABELS = 4;

/**
 * @param {string} caption
 * @param {{ value: number, title: string, isLoss?: boolean }[]} bars
 * @param {string[]} labels
 * @param {string} style
 */
function chart(caption, bars, labels, style) {
	const most = maximum(bars, (bar) => bar.value) || 1;
	return html(
		"figure",
		{ class: `chart ${style}` },
		html("figcaption", {}, caption),
		html(
			"div",
			{ class: "bars", role: "img", "aria-label": caption },
			...bars.map(({ value, title, isLoss }) =>
				html(
					"div",
					{ class: isLoss ? "loss" : null, title },
					value > 0 && html("i", { style: `height: ${(100 * value) / most}%` }),
				),
			),
		),
		html("div", { class: "axis" }, ...labels.map((label) => html("span", {}, label))),
	);
}

/** @param {number} nanoseconds */
function duration(nanoseconds) {
	const [unit, scale] = nanoseconds < 1e9 ? ["ms", 1e6] : ["s", 1e9];
	return `${Number((nanoseconds / scale).toPrecision(3))} ${unit}`;
}

/**
 * @param {Overview} overview
 * @param {Event} event
 */
export function timeline({ binWidth, losses }, event) {
	const bars = event.timeline.map((value, bin) => ({
		value,
		isLoss: losses[bin] > 0,
		title: `${duration(bin * binWidth)}: ${counted(value, "sample")}${losses[bin] ? `, ${whole(losses[bin])} lost or throttled` : ""}`,
	}));
	const labels = Array.from({ length: TIME_LABELS + 1 }, (_, label) =>
		duration((binWidth * bars.length * label) / TIME_LABELS),
	);
	const most = counted(
		maximum(bars, (bar) => bar.value),
		"sample",
	);
	const marks = bars.some((bar) => bar.isLoss) ? " Red marks show losses and throttling." : "";
	return chart(
		`${event.label}, all threads: up to ${most} in ${duration(binWidth)}.${marks}`,
		bars,
		labels,
		"timeline",
	);
}

/**
 * @param {string} caption
 * @param {number[]} bins bin n holds 2^n up to twice that. It may have holes
 */
export function histogram(caption, bins) {
	const counts = Array.from(bins, (count) => count ?? 0);
	counts.length = counts.findLastIndex(Boolean) + 1;
	const labels = counts.map((_, bin) => (bin < 10 ? String(2 ** bin) : `${2 ** (bin - 10)}K`));
	const bars = counts.map((value, bin) => ({ value, title: `${whole(value)} from ${labels[bin]} cycles on` }));
	return counts.length > 0 && chart(caption, bars, labels, "histogram");
}
