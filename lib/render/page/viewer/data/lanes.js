// What each thread had in each bin of time.
/** @import { Scope, Thread } from "viewer/data/model.js" */
/** @import { Times } from "viewer/data/schema.js" */
import { entry, sum } from "viewer/base/collections.js";
import { eachSlice } from "viewer/data/scope.js";

/** @typedef {{ thread: Thread, bins: number[] }} Lane */

/**
 * A sample of time stands for the time before it, of which one thread cannot have more than a bin's width.
 * @param {number[]} bins
 * @param {number} binWidth
 */
function spreadBack(bins, binWidth) {
	for (let bin = bins.length - 1; bin >= 0; bin--) {
		if (bin && bins[bin] > binWidth) bins[bin - 1] += bins[bin] - binWidth;
		bins[bin] = Math.min(bins[bin], binWidth);
	}
}

/**
 * Of the scope's event. Its thread is first, and then the busiest: another may be what it waits for.
 * @param {Scope} scope
 * @param {Times} times
 * @returns {Lane[]}
 */
export function lanesOf({ profile, event, thread }, times) {
	const { binWidth, losses } = times;
	/** @type {Map<Thread, number[]>} */
	const lanes = new Map();
	eachSlice(profile, times, (tally, bin, _, events) => {
		if (tally.event === event.number) entry(lanes, tally.thread, () => losses.map(() => 0))[bin] += events;
	});
	for (const [{ id }, own] of lanes) {
		// The idle threads of all CPUs have the id 0.
		if (event.unit === "ns" && Number(id) > 0 && profile.overview.cpus.length === 1) spreadBack(own, binWidth);
	}
	return [...lanes]
		.map(([owner, own]) => ({ thread: owner, bins: own, total: sum(own, Number) }))
		.sort((a, b) => Number(b.thread === thread) - Number(a.thread === thread) || b.total - a.total);
}
