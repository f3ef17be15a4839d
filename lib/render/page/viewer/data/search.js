// Finds real and inlined functions by name, and code by address.
/** @import { Func, Name, Profile, Scope } from "viewer/data/model.js" */
import { entry, groupBy } from "viewer/base/collections.js";
import { hotFunctions } from "viewer/data/hot.js";
import { extendsName, framesOf, functionHas, functionsNamed, isCalled, nameHas, wordsOf } from "viewer/data/names.js";
import { loadPart, rowsOf } from "viewer/data/parts.js";

/**
 * A real function, or one that was inlined into it.
 * @typedef {{ func: Func, inlined: Name | null, share: number }} Found
 */

/**
 * @param {Profile} profile
 * @returns {Promise<Found[]>}
 */
async function loadInlinings({ build, functions, names }) {
	const rows = rowsOf((await loadPart(build, "inlinings")).inlinings);
	return rows.map((row) => ({ func: functions[row.function], inlined: names[row.inlined], share: 0 }));
}

/**
 * @param {Scope} scope
 * @param {Found[]} inlinings
 */
function addShares({ tallies, events }, inlinings) {
	const byFunction = groupBy(inlinings, ({ func }) => func);
	/** @type {Map<Func, Map<Name | null, Found>>} */
	const byName = new Map();
	for (const { stack, events: own } of tallies) {
		const { func, frame } = stack.place;
		const inside = entry(byName, func, () => new Map(byFunction.get(func)?.map((found) => [found.inlined, found])));
		for (const inlined of new Set(framesOf(frame).map((level) => level.inlined))) {
			const found = inside.get(inlined);
			if (found) found.share += own / events;
		}
	}
}

/**
 * All that were seen, under any event, with their shares of this one's samples. The hottest are first.
 * @param {Scope} scope
 * @returns {Promise<Found[]>}
 */
export async function allFunctions(scope) {
	const shares = new Map(
		hotFunctions(scope).map(({ func, hot }) => [func, hot?.events ? hot.events / scope.events : 0]),
	);
	for (const func of scope.profile.functions) {
		if (func.pack !== null && !shares.has(func)) shares.set(func, 0);
	}
	const inlinings = await loadInlinings(scope.profile);
	addShares(scope, inlinings);
	return [...[...shares].map(([func, share]) => ({ func, inlined: null, share })), ...inlinings].sort(
		(a, b) => b.share - a.share,
	);
}

/**
 * Those that have all the words in their names or their object's, or hold the address. Any whose own name was
 * typed come first.
 * @param {Found[]} all
 * @param {string} query
 */
export function search(all, query) {
	const words = wordsOf(query);
	/** @param {Found} found */
	const isMeant = ({ func, inlined }) =>
		Number(isCalled(inlined ?? func, query) || extendsName(inlined ?? func, query));
	return all
		.filter(({ func, inlined }) =>
			words.every((word) =>
				inlined ? nameHas(inlined, word) : functionHas(func, word) || func.objectName.toLowerCase().includes(word),
			),
		)
		.sort((a, b) => isMeant(b) - isMeant(a));
}

/**
 * What a link's name means, the hottest first. It means an inlined function only if no real one has it.
 * @param {Scope} scope
 * @param {string} name
 * @returns {Promise<Pick<Found, "func" | "inlined">[]>}
 */
export async function meaningsOf(scope, name) {
	const real = new Set(functionsNamed(scope.profile, name));
	if (real.size) {
		const hot = real.size > 1 ? hotFunctions(scope).map(({ func }) => func) : [];
		return [...new Set([...hot.filter((func) => real.has(func)), ...real])].map((func) => ({ func, inlined: null }));
	}
	return (await allFunctions(scope)).filter(
		({ inlined }) => inlined && (isCalled(inlined, name) || extendsName(inlined, name)),
	);
}
