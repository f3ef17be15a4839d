// The samples of the two builds, weighed as `pebt diff` weighs them.
/** @import { Build, Code, Func, Profile, Scope } from "viewer/data/model.js" */
/** @import { Diff, Event, Subject } from "viewer/data/schema.js" */
import { entry, groupBy } from "viewer/base/collections.js";
import { hasPart, loadPart, rowsOf } from "viewer/data/parts.js";
import { loadProfile, regionKey } from "viewer/data/profile.js";
import { scopeOf } from "viewer/data/scope.js";

/**
 * @typedef {object} Sides
 * @property {Diff} diff
 * @property {Scope} base
 * @property {Scope} new
 * @property {string} basis what their amounts are for, such as "for one run"
 * @property {string | null} remark if the benchmark that was asked for is not there
 */

/**
 * The event that has the counts of a row of the comparison. A cost is both a metric and an event.
 * @param {Profile} profile
 * @param {Pick<Subject, "event"> & { metric?: string }} row
 */
export function eventOf({ events }, { event, metric }) {
	return events.find(({ isCost, name }) => isCost && name === metric) ?? events.find(({ name }) => name === event);
}

/**
 * With the one first that the verdict is about.
 * @param {Profile} profile
 */
export async function comparedEvents(profile) {
	const { diff } = await loadPart("page", "comparison");
	const judged = [...diff.regressions, ...diff.improvements, ...diff.compared].find((row) => !row.is_evidence);
	const first = judged && eventOf(profile, judged);
	return [...new Set([first ?? profile.events[0], ...profile.events])];
}

/**
 * @param {Profile} profile
 * @param {Event} event
 * @param {(region: string) => number} weightOf
 */
function weighed(profile, event, weightOf) {
	const tallies = profile.storedTallies.flatMap((tally) => {
		const weight = tally.event === event.number ? weightOf(tally.region) : 0;
		return weight ? [{ ...tally, events: tally.events * weight }] : [];
	});
	return scopeOf({ profile, event, thread: null, interval: null }, tallies);
}

/**
 * @param {Diff} diff
 * @param {Build} build
 * @param {Scope} chosen
 * @param {number | null} benchmark
 */
async function loadSide(diff, build, chosen, benchmark) {
	const profile = hasPart(build, "index") ? await loadProfile(build) : null;
	const event = profile?.events.find(({ label }) => label === chosen.event.label);
	if (!profile || !event)
		return weighed(profile ?? { ...chosen.profile, functions: [] }, { ...chosen.event, number: -1 }, () => 0);
	const all = rowsOf(profile.overview.weights ?? {});
	const weights = new Map(
		all.filter((row) => row.benchmark === benchmark).map((row) => [regionKey(row.recording, row.region), row.weight]),
	);
	return weighed(profile, event, (region) => (all.length ? (weights.get(region) ?? 0) : 1 / diff[build].length));
}

/**
 * Of all threads and the whole time, since those of two runs do not correspond.
 * @param {Scope} scope
 * @param {string | undefined} name of a benchmark
 * @returns {Promise<Sides>}
 */
export async function loadSides(scope, name) {
	const { diff, isSuite } = await loadPart("page", "comparison");
	const position = diff.benchmarks.findIndex((benchmark) => benchmark.name === name);
	const benchmark = position < 0 ? null : position;
	const [base, fresh] = await Promise.all([
		loadSide(diff, "base", scope, benchmark),
		loadSide(diff, "new", scope, benchmark),
	]);

	const basis =
		benchmark !== null
			? `for one iteration of ${name}`
			: isSuite
				? "for one iteration of each benchmark"
				: "for one run";
	return {
		diff,
		base,
		new: fresh,
		basis,
		remark: name && benchmark === null ? `There is no benchmark ${name} here.` : null,
	};
}

/** @type {Map<Func[], Map<Func["subject"], Func[]>>} */
const bySubject = new Map();

/**
 * Those that a row of the comparison stands for.
 * @param {Code} code
 * @param {Pick<Subject, "function" | "object">} row
 */
export function functionsOf({ functions }, row) {
	const named = entry(bySubject, functions, () => groupBy(functions, (func) => func.subject)).get(row.function) ?? [];
	return named.filter((func) => func.subjectObject === (row.object ?? func.subjectObject));
}
