// The two builds' listings of the function that a link means.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Counterparts } from "viewer/data/comparison/counterparts.js" */
/** @import { Sides } from "viewer/data/comparison/sides.js" */
/** @import { Build, Func, Profile } from "viewer/data/model.js" */
import { lineLabel } from "viewer/base/format.js";
import { align } from "viewer/data/comparison/alignment.js";
import { pairOff } from "viewer/data/comparison/counterparts.js";
import { functionsOf } from "viewer/data/comparison/sides.js";
import { loadInstructions, loadListing } from "viewer/data/listing.js";
import { framesOf, functionsNamed, parseAddress, partAt } from "viewer/data/names.js";

/**
 * The names that `pebt diff` has for what the route names, which may also be as the reader typed it.
 * @param {Sides} sides
 * @param {Route} route
 */
function subjectAt(sides, { compare = "", object }) {
	const profiles = [sides.new.profile, sides.base.profile];
	const exact = profiles.flatMap((profile) => functionsOf(profile, { function: compare, object: object ?? null }));
	const named = exact.length ? exact : profiles.flatMap((profile) => functionsNamed(profile, compare));
	const seen = named.filter(({ subject }) => subject);
	const func = seen.find(({ subjectObject, objectName }) => [subjectObject, objectName].includes(object)) ?? seen.at(0);
	return { function: func?.subject ?? compare, object: func?.subjectObject ?? object ?? null };
}

/**
 * @param {Profile} profile
 * @param {Counterparts[]} all
 * @param {string} line
 */
async function withLine(profile, all, line) {
	for (const pair of all) {
		const instructions = pair.new ? await loadInstructions(profile, pair.new) : [];
		if (instructions.some(({ frame }) => framesOf(frame).some((level) => lineLabel(level) === line))) return pair;
	}
	return undefined;
}

/**
 * Of several functions with one name, it takes the one that the route points into, or else the one that changed most.
 * @param {Sides} sides
 * @param {Route} route
 */
export async function loadBoth(sides, route) {
	const subject = subjectAt(sides, route);
	const { regressions, improvements } = sides.diff;
	const former = [...regressions, ...improvements].find(
		(row) => row.function === subject.function && row.object === subject.object,
	)?.blame?.former_name;
	/** @type {Record<Build, Func[]>} */
	const functions = {
		base: functionsOf(sides.base.profile, { ...subject, function: former ?? subject.function }),
		new: functionsOf(sides.new.profile, subject),
	};
	/** @type {Build} */
	const side = route.side === "base" ? "base" : "new";
	const address = parseAddress(route.start ?? route.address ?? route.compare);
	const wanted = functions[side].find((func) => address !== null && partAt(func, address));
	const all = await pairOff(sides, functions.base, functions.new, wanted);
	const chosen =
		all.find((pair) => wanted && pair[side] === wanted) ??
		(route.line && (await withLine(sides.new.profile, all, route.line)));
	const shown = chosen || all.at(0);
	const [base, fresh] = await Promise.all([
		shown?.base ? loadListing(sides.base, shown.base) : null,
		shown?.new ? loadListing(sides.new, shown.new) : null,
	]);
	const pairs = align(base?.instructions ?? [], fresh?.instructions ?? []);
	return { subject, side, base, new: fresh, pairs, others: all.filter((pair) => pair !== shown) };
}
