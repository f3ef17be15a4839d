// The two builds' listings of the function that a link means.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Sides } from "viewer/data/comparison/sides.js" */
/** @import { Build, Func } from "viewer/data/model.js" */
import { groupBy } from "viewer/base/collections.js";
import { withLine } from "viewer/data/aim.js";
import { align } from "viewer/data/comparison/alignment.js";
import { pairOff } from "viewer/data/comparison/counterparts.js";
import { functionsOf } from "viewer/data/comparison/sides.js";
import { loadListing } from "viewer/data/listing.js";
import { functionsNamed, parseAddress, partAt } from "viewer/data/names.js";

/** @typedef {Awaited<ReturnType<typeof loadBoth>>} Both */

/**
 * The names that `pebt diff` has for what the route names, which may be as the reader typed it. Those that changed
 * most come first, and then the hottest.
 * @param {Sides} sides
 * @param {Route} route
 */
function subjectsAt({ diff, base, new: fresh }, { compare = "", object }) {
	const profiles = [fresh.profile, base.profile];
	const exact = profiles.flatMap((profile) => functionsOf(profile, { function: compare, object: object ?? null }));
	const seen = (exact.length ? exact : profiles.flatMap((profile) => functionsNamed(profile, compare))).filter(
		({ subject }) => subject,
	);
	const inObject = seen.filter(
		({ subjectObject, objectName }) => object && [subjectObject, objectName].includes(object),
	);
	const groups = groupBy(inObject.length ? inObject : seen, (func) => `${func.subjectObject} ${func.subject}`);
	const rows = [...diff.regressions, ...diff.improvements, ...diff.compared];
	return [...groups.values()]
		.map(([func]) => ({ function: func.subject ?? compare, object: func.subjectObject ?? null }))
		.map((subject) => ({
			...subject,
			rank: rows.findIndex((row) => row.function === subject.function && row.object === subject.object),
		}))
		.sort((a, b) => Number(a.rank < 0) - Number(b.rank < 0) || a.rank - b.rank);
}

/**
 * Of several functions with one name, it takes the one that the route points into, or else the one that changed most.
 * @param {Sides} sides
 * @param {Route} route
 */
export async function loadBoth(sides, route) {
	const [subject = { function: "", object: null }, ...alike] = subjectsAt(sides, route);
	/** @type {Record<Build, Func[]>} */
	const functions = { base: functionsOf(sides.base.profile, subject), new: functionsOf(sides.new.profile, subject) };
	/** @type {Build} */
	const side = route.side === "base" ? "base" : "new";
	const address = parseAddress(route.start ?? route.address ?? route.compare);
	const wanted = functions[side].find((func) => address !== null && partAt(func, address));
	const all = await pairOff(sides, functions.base, functions.new, wanted);
	const shown =
		all.find((pair) => wanted && pair[side] === wanted) ??
		(await withLine(sides[side].profile, all, (pair) => pair[side], route.line)).at(0) ??
		all.at(0);
	const [base, fresh] = await Promise.all([
		shown?.base ? loadListing(sides.base, shown.base) : null,
		shown?.new ? loadListing(sides.new, shown.new) : null,
	]);
	const pairs = align(base?.instructions ?? [], fresh?.instructions ?? []);
	return { subject, alike, side, base, new: fresh, pairs, others: all.filter((pair) => pair !== shown) };
}
