// Which function of the base is which of the new build. `pebt diff` goes by names, so one of its rows may stand
// for static functions of several files, for a function's clones, or for all the unnamed code of an object.
/** @import { Func, Scope } from "viewer/data/model.js" */
/** @import { Sides } from "viewer/data/comparison/sides.js" */
import { countsOf, likeness } from "viewer/base/collections.js";
import { fileName } from "viewer/base/format.js";
import { shapeOf } from "viewer/data/comparison/alignment.js";
import { hotBy } from "viewer/data/hot.js";
import { loadInstructions } from "viewer/data/listing.js";

/** Of each build. Every two of them are compared. */
const MOST_CANDIDATES = 300;
/** The part of their instructions that two functions with no name must have in common. */
const LEAST_LIKENESS = 0.5;

/** @typedef {{ base: Func | null, new: Func | null, change: number }} Counterparts */
/** @typedef {{ func: Func, events: number, position: number, shapes: Map<string, number> }} Candidate */

/**
 * @param {Scope} scope
 * @param {Func[]} functions
 * @param {Func | undefined} wanted which is kept however cold it is
 * @returns {Promise<Candidate[]>}
 */
function candidatesOf({ profile, tallies }, functions, wanted) {
	const hot = hotBy(tallies, ({ func }) => func);
	const ranked = functions
		.toSorted((a, b) => Number(a.start - b.start))
		.map((func, rank) => ({ func, events: hot.get(func)?.events ?? 0, position: rank / functions.length }))
		.sort((a, b) => Number(b.func === wanted) - Number(a.func === wanted) || b.events - a.events);
	return Promise.all(
		ranked.slice(0, MOST_CANDIDATES).map(async (candidate) => {
			const instructions = await loadInstructions(profile, candidate.func);
			return { ...candidate, shapes: countsOf(instructions.map(shapeOf)) };
		}),
	);
}

/**
 * Above 0 if they may be one function. The source file counts most, then the name, then the code, and last the
 * order in the object.
 * @param {Candidate} a
 * @param {Candidate} b
 * @param {boolean} areAlone
 */
function scoreOf(a, b, areAlone) {
	const code = likeness(a.shapes, b.shapes);
	const nearness = (1 - Math.abs(a.position - b.position)) / 1000;
	if (!a.func.isNamed) return code < LEAST_LIKENESS ? 0 : code + nearness;
	const [file, other] = [a, b].map(({ func }) => fileName(func.frame?.file ?? ""));
	if (file && other && file !== other && !areAlone) return 0;
	return 1 + 4 * Number(file === other) + 2 * Number(a.func.name === b.func.name) + code + nearness;
}

/**
 * Those whose own work changed most are first.
 * @param {Sides} sides
 * @param {Func[]} base
 * @param {Func[]} fresh
 * @param {Func} [wanted]
 * @returns {Promise<Counterparts[]>}
 */
export async function pairOff(sides, base, fresh, wanted) {
	const [olds, news] = await Promise.all([
		candidatesOf(sides.base, base, wanted),
		candidatesOf(sides.new, fresh, wanted),
	]);
	const areAlone = olds.length === 1 && news.length === 1;
	const scored = olds.flatMap((a) => news.map((b) => ({ a, b, score: scoreOf(a, b, areAlone) })));
	const unpaired = new Set([...olds, ...news]);
	/** @type {Counterparts[]} */
	const pairs = [];
	for (const { a, b } of scored.filter(({ score }) => score > 0).sort((x, y) => y.score - x.score)) {
		if (!unpaired.has(a) || !unpaired.has(b)) continue;
		unpaired.delete(a);
		unpaired.delete(b);
		pairs.push({ base: a.func, new: b.func, change: b.events - a.events });
	}
	for (const { func, events } of olds.filter((a) => unpaired.has(a)))
		pairs.push({ base: func, new: null, change: -events });
	for (const { func, events } of news.filter((b) => unpaired.has(b)))
		pairs.push({ base: null, new: func, change: events });
	return pairs.sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}
