// The views, and which of them a link means.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile, Scope, Tally } from "viewer/data/model.js" */
/** @import { Event } from "viewer/data/schema.js" */
import { comparedEvents } from "viewer/data/comparison/sides.js";
import { hasPart } from "viewer/data/parts.js";
import { showBranches } from "viewer/views/branches.js";
import { showFunction } from "viewer/views/code/function.js";
import { showDifference } from "viewer/views/comparison/flames.js";
import { showComparison } from "viewer/views/comparison/overview.js";
import { showSideBySide } from "viewer/views/comparison/side_by_side.js";
import { showFlames } from "viewer/views/flames.js";
import { showHistory } from "viewer/views/history.js";
import { showHot } from "viewer/views/hot.js";
import { showLoops } from "viewer/views/loops.js";
import { memoryGroupings, showMemory } from "viewer/views/memory.js";
import { showSummary } from "viewer/views/summary.js";
import { showTimeline } from "viewer/views/timeline.js";
import { showTrace } from "viewer/views/trace.js";

/**
 * @typedef {object} View
 * @property {string} name of its tab, in links
 * @property {string} title
 * @property {(scope: Scope, route: Route) => HTMLElement | Promise<HTMLElement>} show
 * @property {(profile: Profile) => Event[] | Promise<Event[]>} events those for which it has something to show
 * @property {("build" | "event" | "samples")[]} menus the choices that it heeds; "samples" is a thread and a time
 */

/** @type {View["menus"]} */
const ALL_MENUS = ["build", "event", "samples"];

/**
 * @param {(event: Event) => boolean} test
 * @returns {View["events"]}
 */
const eventsThat = (test) => (profile) => profile.events.filter(test);

/**
 * @param {Profile} profile
 * @param {(tally: Tally) => unknown} test
 */
function eventsWith({ events, storedTallies }, test) {
	return events.filter(({ number }) => storedTallies.some((tally) => tally.event === number && test(tally)));
}

/** @type {Record<string, Pick<View, "events" | "menus">>} */
const SUBJECTS = {
	anything: { events: eventsThat(() => true), menus: ALL_MENUS },
	code: {
		events: (profile) => [
			...new Set([
				...eventsWith(profile, ({ stack }) => !stack.isContext),
				...profile.events.filter((event) => event.hasBranches),
			]),
		],
		menus: ALL_MENUS,
	},
	chains: { events: (profile) => eventsWith(profile, ({ stack }) => stack.caller), menus: ALL_MENUS },
	times: { events: eventsThat((event) => !event.isExact), menus: ALL_MENUS },
	branches: { events: eventsThat((event) => event.hasBranches), menus: ALL_MENUS },
	accesses: { events: eventsThat((event) => event.hasAccesses), menus: ALL_MENUS },
	verdict: { events: comparedEvents, menus: [] },
	bothBuilds: { events: comparedEvents, menus: ["event"] },
};

/**
 * Those that have something to show. The page opens on the first.
 * @param {Profile} profile
 * @returns {View[]}
 */
export function viewsOf(profile) {
	const { build } = profile;
	const hasSamples = profile.tallies.length > 0;
	/** @type {(View | false)[]} */
	const views = [
		hasPart("page", "comparison") && {
			name: "comparison",
			title: "Comparison",
			show: showComparison,
			...SUBJECTS.verdict,
		},
		hasPart("base", "index") &&
			hasSamples && { name: "difference", title: "Difference", show: showDifference, ...SUBJECTS.bothBuilds },
		hasPart("page", "history") && {
			name: "history",
			title: "History",
			show: showHistory,
			...SUBJECTS.anything,
			menus: [],
		},
		{ name: "summary", title: "Summary", show: showSummary, ...SUBJECTS.anything },
		(hasSamples || profile.flow.length > 0) && { name: "hot", title: "Functions", show: showHot, ...SUBJECTS.code },
		(profile.hasChains || profile.contexts.length > 0) && {
			name: "flames",
			title: "Flame graph",
			show: showFlames,
			...SUBJECTS.chains,
		},
		hasPart(build, "times") && { name: "timeline", title: "Timeline", show: showTimeline, ...SUBJECTS.times },
		hasPart(build, "branches") && { name: "branches", title: "Branches", show: showBranches, ...SUBJECTS.branches },
		hasPart(build, "loops") && { name: "loops", title: "Loops", show: showLoops, ...SUBJECTS.branches },
		memoryGroupings(profile).length > 0 && { name: "memory", title: "Memory", show: showMemory, ...SUBJECTS.accesses },
		{ name: "trace", title: "Trace", show: showTrace, ...SUBJECTS.anything, menus: ["build"] },
	];
	return views.filter((view) => view !== false);
}

/**
 * @param {Profile} profile
 * @param {Route} route
 * @returns {View}
 */
export function viewAt(profile, route) {
	const views = viewsOf(profile);
	if (route.function) return { name: "hot", title: route.function, show: showFunction, ...SUBJECTS.code };
	if (route.compare && hasPart("page", "comparison"))
		return { name: "comparison", title: route.compare, show: showSideBySide, ...SUBJECTS.bothBuilds };
	return views.find((view) => view.name === route.view) ?? views[0];
}
