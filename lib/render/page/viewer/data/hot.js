// Adds up samples by function, line or anything else, as `pebt hot` does.
/** @import { Func, Place, Scope, Stack, Tally } from "viewer/data/model.js" */
import { entry, ratio, sum } from "viewer/base/collections.js";

/**
 * @typedef {object} Hot
 * @property {number} samples
 * @property {number} events its own
 * @property {number} totalEvents with those of all that it calls, each sample once
 * @property {Stack} stack the one that gave it the most
 * @property {number} most how much that was
 * @property {Tally | null} lastTally
 */

/**
 * @template Key
 * @param {Tally[]} tallies
 * @param {(place: Place, tally: Tally) => Key} keyOf
 */
export function hotBy(tallies, keyOf) {
	/** @type {Map<Key, Hot>} */
	const rows = new Map();
	for (const tally of tallies) {
		for (let /** @type {Stack | null} */ level = tally.stack; level; level = level.caller) {
			const stack = level;
			const row = entry(rows, keyOf(stack.place, tally), () => ({
				samples: 0,
				events: 0,
				totalEvents: 0,
				stack,
				most: 0,
				lastTally: null,
			}));
			if (row.lastTally === tally) continue;
			row.lastTally = tally;
			// The tallies of its instructions have a context's own work.
			if (stack.isContext) continue;
			row.totalEvents += tally.events;
			if (stack !== tally.stack) continue;
			row.samples += tally.samples;
			row.events += tally.events;
			if (tally.events > row.most) [row.stack, row.most] = [stack, tally.events];
		}
	}
	return rows;
}

/**
 * @typedef {object} HotFunction
 * @property {Func} func
 * @property {Hot | undefined} hot
 * @property {number | null} run its share of the instructions in the branch stacks
 * @property {number | null} mispredicts
 */

/**
 * Every function that was seen, the hottest first. Branches are not split by thread or time, so the
 * functions of one thread or interval are those of its samples alone.
 * @param {Scope} scope
 * @returns {HotFunction[]}
 */
export function hotFunctions({ profile, event, thread, interval, tallies, contexts }) {
	const hot = hotBy(tallies.length ? [...tallies, ...contexts] : [], (place) => place.func);
	const totals = thread || interval ? [] : profile.flow.filter((row) => row.event === event.number);
	const flow = new Map(totals.map((row) => [profile.functions[row.function], row]));
	const instructions = sum(totals, (row) => row.instructions);
	return [...new Set([...hot.keys(), ...flow.keys()])]
		.map((func) => ({
			func,
			hot: hot.get(func),
			run: ratio(flow.get(func)?.instructions ?? 0, instructions),
			mispredicts: flow.get(func)?.mispredicts ?? null,
		}))
		.sort((a, b) => (b.hot?.events ?? 0) - (a.hot?.events ?? 0) || (b.run ?? 0) - (a.run ?? 0));
}
