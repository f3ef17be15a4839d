// A bar chart of cycles, in bins of powers of two.
import { maximum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { whole } from "viewer/base/format.js";

/**
 * @param {string} caption
 * @param {number[]} bins bin n holds 2^n up to twice that. It may have holes
 */
export function histogram(caption, bins) {
	const counts = Array.from(bins, (count) => count ?? 0);
	counts.length = counts.findLastIndex(Boolean) + 1;
	const labels = counts.map((_, bin) => (bin < 10 ? String(2 ** bin) : `${2 ** (bin - 10)}K`));
	const most = maximum(counts, Number);
	const bars = counts.map((count, bin) =>
		html(
			"div",
			{ title: `${whole(count)} from ${labels[bin]} cycles on` },
			count > 0 && html("i", { style: `height: ${(100 * count) / most}%` }),
		),
	);
	return (
		counts.length > 0 &&
		html(
			"figure",
			{ class: "chart histogram" },
			html("figcaption", {}, caption),
			html("div", { class: "bars", role: "img", "aria-label": caption }, ...bars),
			html("div", { class: "axis" }, ...labels.map((label) => html("span", {}, label))),
		)
	);
}
