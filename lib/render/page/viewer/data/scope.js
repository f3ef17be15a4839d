// The samples that the reader has chosen: by event, thread and time.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Interval, Profile, Scope, Tally } from "viewer/data/model.js" */
/** @import { Event, Times } from "viewer/data/schema.js" */
import { entry, sum } from "viewer/base/collections.js";
import { hasPart, loadPart } from "viewer/data/parts.js";

/**
 * @param {Pick<Scope, "profile" | "event" | "thread" | "interval">} choice
 * @param {Tally[]} all
 * @returns {Scope}
 */
export function scopeOf({ profile, event, thread, interval }, all) {
	const chosen = all.filter((tally) => tally.event === event.number && (!thread || tally.thread === thread));
	const tallies = chosen.filter((tally) => !tally.stack.isContext);
	const contexts = chosen.filter((tally) => tally.stack.isContext);
	const events = sum(tallies.length ? tallies : contexts, (tally) => tally.events);
	return { profile, event, thread, interval, tallies, contexts, events };
}

/**
 * As links have it, and as --time takes it.
 * @param {Interval} interval
 */
export function intervalText({ start, end }) {
	return `${(start / 1e9).toFixed(6)}-${(end / 1e9).toFixed(6)}`.replace(/\.?0+(?=-|$)/g, "");
}

/**
 * @param {Profile} profile
 * @param {Times} times
 * @param {(tally: Tally, bin: number, samples: number, events: number) => void} visit
 */
export function eachSlice({ storedTallies }, { slices: { bin = [], samples = [], events }, lengths }, visit) {
	let slice = 0;
	for (const [row, length] of lengths.entries()) {
		const tally = storedTallies[row];
		for (const end = slice + length; slice < end; slice++) {
			if (tally)
				visit(tally, bin[slice], samples[slice], events?.[slice] ?? samples[slice] * (tally.events / tally.samples));
		}
	}
}

/**
 * The whole bins that a text such as "1.5-2" touches, with their tallies.
 * @param {Profile} profile
 * @param {string} text
 */
async function within(profile, text) {
	const match = /^(\d+\.?\d*)-(\d+\.?\d*)s?$/.exec(text);
	if (!match || !hasPart(profile.build, "times")) return null;
	const times = await loadPart(profile.build, "times");
	const { binWidth, losses } = times;
	const [from, to] = [match[1], match[2]].map((seconds) => Math.round(1e9 * Number(seconds)) / binWidth);
	const [first, end] = [Math.floor(from), Math.min(Math.ceil(to), losses.length)];
	if (first >= end) return null;

	/** @type {Map<Tally, Tally>} */
	const parts = new Map();
	eachSlice(profile, times, (whole, bin, samples, events) => {
		if (bin < first || bin >= end) return;
		const part = entry(parts, whole, () => ({ ...whole, samples: 0, events: 0 }));
		part.samples += samples;
		part.events += events;
	});
	return { interval: { start: first * binWidth, end: end * binWidth }, tallies: [...parts.values()] };
}

/**
 * What the profile lacks gives way to the first of `events`, to all threads or to the whole time.
 * @param {Profile} profile
 * @param {Event[]} events
 * @param {Route} route
 */
export async function scopeAt(profile, events, route) {
	const event = events.find(({ label }) => label === route.event) ?? events[0];
	const thread = profile.storedTallies.find((tally) => tally?.thread.id === (route.thread ?? ""))?.thread ?? null;
	const timed = route.time && !event.isExact ? await within(profile, route.time) : null;
	return scopeOf(
		{ profile, event, thread, interval: timed?.interval ?? null },
		timed?.tallies ?? profile.storedTallies,
	);
}

/**
 * The threads that have samples of the scope's event, the busiest first, and the chosen one.
 * @param {Scope} scope
 */
export function threadsOf({ profile, event, thread }) {
	const events = new Map(thread ? [[thread, 0]] : []);
	for (const tally of profile.tallies) {
		if (tally.event === event.number) events.set(tally.thread, (events.get(tally.thread) ?? 0) + tally.events);
	}
	return [...events].sort((a, b) => b[1] - a[1]).map(([busy]) => busy);
}

/**
 * The event whose branches and blocks go with the scope's counts.
 * @param {Scope} scope
 */
export function flowEventOf({ profile, event }) {
	return (event.isCost && profile.events.find(({ isExact, hasBranches }) => isExact && hasBranches)) || event;
}

/**
 * Whether it knows what each call cost.
 * @param {Scope} scope
 */
export function hasTotals({ profile, tallies, contexts }) {
	return profile.hasChains || (contexts.length > 0 && tallies.length > 0);
}
