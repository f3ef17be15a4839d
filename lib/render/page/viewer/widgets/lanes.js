// Lanes of bars over time. A drag along them chooses an interval, and so do the keys.
/** @import { Interval } from "viewer/data/model.js" */
import { clamp, maximum } from "viewer/base/collections.js";
import { html, onKeys, svg } from "viewer/base/dom.js";
import { duration } from "viewer/base/format.js";

const TIME_LABELS = 4;
/** A key moves by this part of the whole time. */
const KEY_STEP = 1 / 40;

/**
 * @param {{ label: string, bins: number[] }} lane
 * @param {number} most the value that fills it
 */
function drawLane({ label, bins }, most) {
	const outline = bins.map((value) => `V${(1 - value / most).toFixed(3)}h1`).join("");
	return html(
		"div",
		{ class: "lane" },
		html("span", {}, label),
		svg(
			"svg",
			{ viewBox: `0 0 ${bins.length} 1`, preserveAspectRatio: "none" },
			svg("path", { d: `M0 1${outline}V1z` }),
		),
	);
}

/**
 * @param {object} options
 * @param {{ label: string, bins: number[] }[]} options.lanes
 * @param {number} options.binWidth
 * @param {number[]} options.losses by bin
 * @param {Interval | null} options.chosen
 * @param {(interval: Interval | null) => void} options.onChoose
 */
export function lanesChart({ lanes, binWidth, losses, chosen, onChoose }) {
	const count = losses.length;
	const step = Math.max(1, Math.round(count * KEY_STEP));
	const most = maximum(lanes, ({ bins }) => maximum(bins, Number)) || 1;
	const band = html("div", { class: "chosen" });
	const marks = losses.flatMap((lost, bin) =>
		lost ? [html("i", { class: "loss", style: `left: ${(100 * bin) / count}%; width: ${100 / count}%` })] : [],
	);
	const element = html(
		"div",
		{ class: "lanes main", tabindex: 0, role: "group", "aria-label": "timeline" },
		...lanes.map((lane) => drawLane(lane, most)),
		...marks,
		band,
	);
	let [first, end] = chosen ? [chosen.start / binWidth, chosen.end / binWidth] : [0, 0];
	let isMoved = false;
	/** @type {number | null} */
	let anchor = null;

	function drawBand() {
		band.hidden = first === end;
		band.style.left = `${(100 * first) / count}%`;
		band.style.width = `${(100 * (end - first)) / count}%`;
	}

	/**
	 * @param {number} from
	 * @param {number} width
	 */
	function move(from, width) {
		first = clamp(from, 0, count - Math.min(width, count));
		end = Math.min(first + width, count);
		isMoved = true;
		drawBand();
	}

	function choose() {
		if (isMoved) onChoose(first < end ? { start: first * binWidth, end: end * binWidth } : null);
		isMoved = false;
	}

	/** @param {PointerEvent} event */
	function edgeAt({ clientX }) {
		const { left, width } = element.getBoundingClientRect();
		return clamp(Math.round(((clientX - left) / width) * count), 0, count);
	}

	element.addEventListener("pointerdown", (event) => {
		if (event.button) return;
		element.setPointerCapture(event.pointerId);
		anchor = edgeAt(event);
		move(anchor, 0);
	});
	element.addEventListener("pointermove", (event) => {
		if (anchor !== null) move(Math.min(anchor, edgeAt(event)), Math.abs(edgeAt(event) - anchor));
	});
	element.addEventListener("lostpointercapture", () => {
		anchor = null;
		choose();
	});
	onKeys(element, {
		ArrowLeft: ({ shiftKey }) =>
			shiftKey ? move(first, Math.max(end - first - step, step)) : move(first - step, end - first || step),
		ArrowRight: ({ shiftKey }) =>
			shiftKey || first === end ? move(first, end - first + step) : move(first + step, end - first),
		Escape: () => move(0, 0),
	});
	element.addEventListener("keyup", choose);
	drawBand();
	const labels = Array.from({ length: TIME_LABELS + 1 }, (_, label) =>
		html("span", {}, duration((binWidth * count * label) / TIME_LABELS)),
	);
	return html("figure", { class: "chart timeline" }, element, html("div", { class: "axis" }, ...labels));
}
