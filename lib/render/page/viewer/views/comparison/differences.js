// How the differences of `pebt diff` read.
/** @import { Profile } from "viewer/data/model.js" */
/** @import { Diff, Difference, Subject } from "viewer/data/schema.js" */
import { groupBy } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { decimal, hex, lineLabel, milliseconds, whole } from "viewer/base/format.js";
import { sideBySideLink } from "viewer/widgets/links.js";

const MEANS = ["cycles", "latency"];
const RATES = ["share", "mispredict-rate"];

/**
 * One entry for each function, however many of its metrics changed. The greatest impact is first.
 * @param {Diff} diff
 */
export function changedFunctions({ regressions, improvements }) {
	const ofFunctions = [...regressions, ...improvements].filter((difference) => difference.object !== null);
	return [...groupBy(ofFunctions, subjectKey).values()];
}

/** @param {Subject} subject */
export function subjectKey(subject) {
	return `${subject.object}\n${subject.function}`;
}

/** @param {NonNullable<Difference["cause"]>} cause */
export function placeOfCause(cause) {
	return { start: cause.addr, side: cause.new ? "new" : "base" };
}

/** @param {number | null} change as a fraction of the base; null from a base of 0 */
export function changeText(change) {
	return change === null ? "from 0" : `${change < 0 ? "" : "+"}${(100 * change).toFixed(1)}%`;
}

/**
 * @param {Profile} profile
 * @param {Difference} difference
 */
function isTime(profile, { metric, event }) {
	return metric === "events" && profile.events.some(({ name, unit }) => name === event && unit === "ns");
}

/**
 * @param {Profile} profile
 * @param {Difference} difference
 */
export function metricText(profile, difference) {
	const name = isTime(profile, difference) ? "time" : difference.metric.replaceAll("-", " ");
	return profile.events.length > 1 && difference.change_low !== difference.change_high
		? `${name} (${difference.event})`
		: name;
}

/**
 * @param {Profile} profile
 * @param {Difference} difference
 * @param {number | null} value
 */
export function valueText(profile, difference, value) {
	if (value === null) return "none";
	if (RATES.includes(difference.metric)) return `${(100 * value).toFixed(2)}%`;
	if (MEANS.includes(difference.metric)) return value.toFixed(2);
	return isTime(profile, difference) ? milliseconds(value) : whole(value);
}

/**
 * @param {Profile} profile
 * @param {Difference} difference
 */
function causeText(profile, difference) {
	const { cause } = difference;
	if (!cause) return [];
	const where =
		cause.offset === null
			? cause.addr
			: `${cause.function === difference.function ? "" : cause.function}+${hex(BigInt(cause.offset))}`;
	// The cause of a change of share is given in events.
	const metric = difference.metric === "share" ? "events" : difference.metric;
	const [from, to] = [cause.base, cause.new].map((value) => valueText(profile, { ...difference, metric }, value));
	const href = sideBySideLink(cause.function, cause.object, cause.new ? { address: cause.addr } : placeOfCause(cause));
	return [
		html("a", { href }, `${cause.kind} ${where}${cause.file ? ` at ${lineLabel(cause)}` : ""}`),
		`, from ${from} to ${to}`,
		cause.loop && `; its loop's trips went from ${decimal(cause.loop.base_trips)} to ${decimal(cause.loop.new_trips)}`,
	];
}

/**
 * @param {Profile} profile
 * @param {Difference[]} differences of one function, or of the whole program
 */
export function differenceTable(profile, differences) {
	const titles = ["", "base", "new", "change", "interval", "most of it in"];
	const rows = differences.map((difference) => {
		const { change, change_low: low, change_high: high, verdict } = difference;
		return html(
			"tr",
			{},
			html("th", { scope: "row" }, metricText(profile, difference)),
			html("td", {}, valueText(profile, difference, difference.base)),
			html("td", {}, valueText(profile, difference, difference.new)),
			html("td", { class: verdict }, changeText(change)),
			html(
				"td",
				{ class: "faint" },
				change === null ? "" : low === high ? "exact" : `${changeText(low)} to ${changeText(high)}`,
			),
			html("td", {}, ...causeText(profile, difference)),
		);
	});
	const head = html("tr", {}, ...titles.map((title) => html("th", { scope: "col" }, title)));
	return html("div", { class: "differences" }, html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows)));
}
