// A line through a series of values, with a mark at each.
import { html, svg } from "viewer/base/dom.js";
import { mean } from "viewer/base/format.js";

/** With more points, only those that have a style get a mark. */
const MOST_MARKS = 100;

/** @typedef {{ x: number, value: number, title: string, style: string | null, startsAfresh: boolean }} Point */

/**
 * @param {string} caption
 * @param {Point[]} points whose `x` is from 0 to 1
 * @param {number} leastRange as a fraction of the values, so that a change of no account looks like none
 * @param {string[]} labels of the two ends
 */
export function plot(caption, points, leastRange, labels) {
	const values = points.map(({ value }) => value);
	const [least, most] = [Math.min(...values), Math.max(...values)];
	const margin = Math.max(0, leastRange * most - (most - least)) / 2;
	const [low, high] = [Math.max(0, least - margin), most + margin];
	/** @param {Point} point */
	const depthOf = ({ value }) => (high - value) / (high - low || 1);
	const line = points.map(
		(point, number) => `${number && !point.startsAfresh ? "L" : "M"}${point.x} ${depthOf(point)}`,
	);
	const marks = points
		.filter(({ style }) => style || points.length <= MOST_MARKS)
		.map((point) =>
			html("i", {
				class: point.style,
				title: point.title,
				style: `left: ${100 * point.x}%; top: ${100 * depthOf(point)}%`,
			}),
		);
	return html(
		"figure",
		{ class: "chart plot" },
		html("div", { class: "scale" }, html("span", {}, mean(high)), html("span", {}, mean(low))),
		html(
			"div",
			{ class: "field", role: "img", "aria-label": caption },
			svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, svg("path", { d: line.join("") })),
			...marks,
		),
		html("div", { class: "axis" }, ...labels.map((label) => html("span", {}, label))),
	);
}
