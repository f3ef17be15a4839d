// How the differences of `pebt diff` read.
/** @import { Child } from "viewer/base/dom.js" */
/** @import { Route } from "viewer/base/route.js" */
/** @import { Code, Profile } from "viewer/data/model.js" */
/** @import { Cause, Diff, Difference, Subject } from "viewer/data/schema.js" */
import { groupBy } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { changeText, decimal, lineLabel, mean, milliseconds } from "viewer/base/format.js";
import { eventOf, functionsOf } from "viewer/data/comparison/sides.js";
import { sideBySideLink } from "viewer/widgets/links.js";

/** @typedef {[Profile, ...Code[]]} Builds the new one, and the base unless it has nothing to show */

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

/**
 * The short form of a name that `pebt diff` gives whole.
 * @param {Code[]} builds
 * @param {Pick<Subject, "function" | "object">} subject
 */
export function labelOf(builds, subject) {
	const func = builds.flatMap((code) => functionsOf(code, subject)).at(0);
	return func?.isNamed ? func.label : subject.function;
}

/**
 * What keeps a link on the event and the benchmark that a difference was measured in.
 * @param {Profile} profile
 * @param {Pick<Subject, "event"> & Partial<Difference>} difference
 * @returns {Route}
 */
export function contextOf(profile, difference) {
	return {
		event: profile.events.length > 1 ? eventOf(profile, difference)?.label : undefined,
		benchmark: difference.blame?.measured_in ?? undefined,
	};
}

/**
 * With no lines, `pebt diff` cannot tell two functions of one name and code apart, so the view must choose.
 * @param {Profile} profile
 * @param {Cause} cause
 * @returns {Route}
 */
function placeOfCause(profile, cause) {
	if (!cause.file && functionsOf(profile, cause).filter(({ isNamed }) => isNamed).length > 1) return {};
	return { address: cause.addr, side: cause.new ? undefined : "base" };
}

/**
 * To the line that is to blame, or else to the code with most of the change.
 * @param {Profile} profile
 * @param {Difference} difference
 */
export function differenceLink(profile, difference) {
	const { blame, cause } = difference;
	const line = lineLabel(blame);
	const place = line ? { line } : cause ? placeOfCause(profile, cause) : {};
	return sideBySideLink(difference, { ...place, ...contextOf(profile, difference) });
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
	return profile.events.filter(({ isExact }) => !isExact).length > 1 && !eventOf(profile, difference)?.isExact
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
	return isTime(profile, difference) ? milliseconds(value) : mean(value);
}

/**
 * It names the user's own line where a library's code was inlined.
 * @param {Profile} profile
 * @param {Difference} difference
 */
function causeText(profile, difference) {
	const { cause } = difference;
	if (!cause) return [];
	const line = lineLabel({ file: cause.own_file, line: cause.own_line }) ?? lineLabel(cause);
	const func = cause.function === difference.function ? "" : ` in ${labelOf([profile], cause)}`;
	// The cause of a change of share is given in events.
	const metric = difference.metric === "share" ? "events" : difference.metric;
	const [from, to] = [cause.base, cause.new].map((value) => valueText(profile, { ...difference, metric }, value));
	const href = sideBySideLink(cause, { ...placeOfCause(profile, cause), ...contextOf(profile, difference) });
	return [
		html("a", { href }, `${cause.kind} at ${line ?? cause.addr}${func}`),
		`, from ${from} to ${to}`,
		cause.loop && `; its loop's trips went from ${decimal(cause.loop.base_trips)} to ${decimal(cause.loop.new_trips)}`,
	];
}

/**
 * @param {string[]} titles of all columns but the first
 * @param {Child[][]} rows each a heading, and then its cells
 */
export function figuresTable(titles, rows) {
	const head = html("tr", {}, ...["", ...titles].map((title) => html("th", { scope: "col" }, title)));
	const body = rows.map(([heading, ...cells]) => html("tr", {}, html("th", { scope: "row" }, heading), ...cells));
	return html("div", { class: "differences" }, html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
}

/**
 * @param {Profile} profile
 * @param {Difference[]} differences of one function, or of the whole program
 */
export function differenceTable(profile, differences) {
	const titles = ["base", "new", "change", "interval", differences.some(({ cause }) => cause) ? "most of it in" : ""];
	const rows = differences.map((difference) => {
		const { change, change_low: low, change_high: high, verdict } = difference;
		return [
			metricText(profile, difference),
			html("td", {}, valueText(profile, difference, difference.base)),
			html("td", {}, valueText(profile, difference, difference.new)),
			html("td", { class: verdict }, changeText(change)),
			html(
				"td",
				{ class: "faint" },
				change === null ? "" : low === high ? "exact" : `${changeText(low)} to ${changeText(high)}`,
			),
			html("td", {}, ...causeText(profile, difference)),
		];
	});
	return figuresTable(titles, rows);
}
