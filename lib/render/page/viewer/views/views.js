// The views, and which of them a link means.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile, Scope } from "viewer/data/model.js" */
import { hasPart } from "viewer/data/parts.js";
import { showBranches } from "viewer/views/branches.js";
import { showFunction } from "viewer/views/code/function.js";
import { showComparison } from "viewer/views/comparison/overview.js";
import { showSideBySide } from "viewer/views/comparison/side_by_side.js";
import { showFlames } from "viewer/views/flames.js";
import { showHot } from "viewer/views/hot.js";
import { showLoops } from "viewer/views/loops.js";
import { memoryGroupings, showMemory } from "viewer/views/memory.js";
import { showSummary } from "viewer/views/summary.js";
import { showTrace } from "viewer/views/trace.js";

/**
 * @typedef {object} View
 * @property {string} name of its tab, in links
 * @property {string} title
 * @property {(scope: Scope, route: Route) => HTMLElement | Promise<HTMLElement>} show
 */

/**
 * Those that have something to show. The page opens on the first.
 * @param {Profile} profile
 * @returns {View[]}
 */
export function viewsOf(profile) {
	const { build } = profile;
	return [
		hasPart("page", "comparison") && { name: "comparison", title: "Comparison", show: showComparison },
		{ name: "summary", title: "Summary", show: showSummary },
		(profile.tallies.length > 0 || profile.flow.length > 0) && { name: "hot", title: "Functions", show: showHot },
		(profile.hasChains || profile.contexts.length > 0) && { name: "flames", title: "Flame graph", show: showFlames },
		hasPart(build, "branches") && { name: "branches", title: "Branches", show: showBranches },
		hasPart(build, "loops") && { name: "loops", title: "Loops", show: showLoops },
		memoryGroupings(profile).length > 0 && { name: "memory", title: "Memory", show: showMemory },
		{ name: "trace", title: "Trace", show: showTrace },
	].filter((view) => view !== false);
}

/**
 * @param {Profile} profile
 * @param {Route} route
 * @returns {View}
 */
export function viewAt(profile, route) {
	const views = viewsOf(profile);
	if (route.function) return { name: "hot", title: route.function, show: showFunction };
	if (route.compare && hasPart("page", "comparison"))
		return { name: "comparison", title: route.compare, show: showSideBySide };
	return views.find((view) => view.name === route.view) ?? views[0];
}
