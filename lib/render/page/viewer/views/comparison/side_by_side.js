// The two builds' code of one function, with like instructions on one row.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Pair } from "viewer/data/alignment.js" */
/** @import { Build, Func, Instruction, Listing, Scope } from "viewer/data/model.js" */
/** @import { Difference } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { html } from "viewer/base/dom.js";
import { fileName, hex } from "viewer/base/format.js";
import { amendRoute } from "viewer/base/route.js";
import { align } from "viewer/data/alignment.js";
import { hotFunctions } from "viewer/data/hot.js";
import { hottestOf, instructionAt, loadListing } from "viewer/data/listing.js";
import { functionsNamed, holds, originLabel, parseAddress } from "viewer/data/names.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { loadProfile, scopeOf } from "viewer/data/profile.js";
import { blockCountColumn, instructionText } from "viewer/views/code/instructions.js";
import { differenceTable, placeOfCause } from "viewer/views/comparison/differences.js";
import { countColumn, nameColumn } from "viewer/widgets/columns.js";
import { Grid } from "viewer/widgets/grid.js";
import { functionLink } from "viewer/widgets/links.js";
import { note } from "viewer/widgets/notes.js";

/**
 * The functions of one build that the route's name may mean, the hottest first. With --rename an
 * object has another name in the base, so the function's own name counts for more.
 * @param {Build} build
 * @param {Scope} scope
 * @param {Route} route
 */
async function loadSide(build, { event, profile }, route) {
	if (!hasPart(build, "index")) return { scope: scopeOf(profile, event.label, undefined), functions: [] };
	const scope = scopeOf(await loadProfile(build), event.label, undefined);
	const named = functionsNamed(scope.profile, route.compare ?? "").filter((func) => func.pack !== null);
	const inObject = named.filter(({ objectName }) => objectName === route.object);
	const candidates = inObject.length ? inObject : named.filter(({ isNamed }) => isNamed);
	const hot = hotFunctions(scope).map((row) => row.func);
	return { scope, functions: [...new Set([...hot.filter((func) => candidates.includes(func)), ...candidates])] };
}

/**
 * Among the other build's functions of that name, the one from the same source file. Without files,
 * the one in the same place in the order of addresses.
 * @param {Func} func
 * @param {Func[]} namesakes in its own build
 * @param {Func[]} others
 */
function counterpartOf(func, namesakes, others) {
	/** @param {Func} one */
	const fileOf = (one) => fileName(one.frame?.file ?? "");
	/** @param {Func[]} all */
	const inSameFile = (all) =>
		all.filter((one) => fileOf(one) === fileOf(func)).sort((a, b) => Number(a.start - b.start));
	const [ours, theirs] = [inSameFile(namesakes), inSameFile(others)];
	if (ours.length === theirs.length) return theirs[ours.indexOf(func)];
	return namesakes.length > 1 ? theirs[0] : (theirs[0] ?? others[0]);
}

/**
 * Static functions may share a name. The one is shown that the route points into; else the one with
 * the cause of the change; else the hottest.
 * @param {Scope} scope
 * @param {Route} route
 * @param {Difference[]} differences
 */
async function loadListings(scope, route, differences) {
	const [base, fresh] = await Promise.all([loadSide("base", scope, route), loadSide("new", scope, route)]);
	const cause = differences.find((row) => row.cause)?.cause;
	const { start, side } = route.start || route.address || !cause ? route : placeOfCause(cause);
	const address = parseAddress(start ?? route.address);
	const [own, other] = side === "base" || !fresh.functions.length ? [base, fresh] : [fresh, base];
	const func = own.functions.find((one) => address !== null && holds(one, address)) ?? own.functions.at(0);
	const counterpart = func && counterpartOf(func, own.functions, other.functions);
	const listings = await Promise.all([
		func ? loadListing(own.scope, func) : null,
		counterpart ? loadListing(other.scope, counterpart) : null,
	]);
	return own === base ? listings : listings.reverse();
}

/**
 * A side's count and code, and where that code is. The first two of both sides fit on a phone.
 * @param {Build} build
 * @param {Listing | null} listing
 * @returns {{ code: Column<Pair>[], places: Column<Pair>[] }}
 */
function sideColumns(build, listing) {
	if (!listing) return { code: [], places: [] };
	/** @type {<T>(value: (instruction: Instruction) => T) => (pair: Pair) => T | null} */
	const own = (value) => (pair) => pair[build] && value(pair[build]);
	const samples = own((instruction) => instruction.samples || null);
	const address = own((instruction) => hex(instruction.address));
	const source = own((instruction) => originLabel(instruction.frame));
	/** @param {Pair} pair */
	const link = (pair) =>
		functionLink(listing.func, { address: address(pair) ?? undefined, build: build === "base" ? build : undefined });
	return {
		code: [
			listing.blocks.length
				? blockCountColumn(build, (pair) => pair[build])
				: countColumn(build, samples, { heat: (pair) => pair[build]?.events ?? 0, hint: "samples" }),
			nameColumn(`${build} code`, own(instructionText), { cut: { narrowest: 15, widest: 48 }, style: build }),
		],
		places: [
			{ title: `in ${build}`, value: address, link },
			{ title: `${build} source`, value: source, style: "faint" },
		],
	};
}

/**
 * @param {Listing | null} base
 * @param {Listing | null} fresh
 * @param {Route} route
 */
function pairGrid(base, fresh, route) {
	const rows = align(base?.instructions ?? [], fresh?.instructions ?? []);
	const address = parseAddress(route.address);
	const wanted =
		fresh && ((address === null ? undefined : instructionAt(fresh, address)) ?? hottestOf(fresh.instructions));
	const sides = [sideColumns("base", base), sideColumns("new", fresh)];
	const grid = new Grid({
		label: "both builds",
		columns: [
			{ title: "", value: (pair) => (pair.isSame ? null : pair.base && pair.new ? "≠" : pair.new ? "+" : "−") },
			...sides.flatMap((side) => side.code),
			...sides.flatMap((side) => side.places),
		],
		rows,
		rowStyle: (pair) => (pair.isSame ? "" : "differs"),
		onRest: (pair) => pair.new && amendRoute({ address: hex(pair.new.address) }),
	});
	grid.select(wanted ? rows.find((pair) => pair.new === wanted) : undefined);
	return grid.element;
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showSideBySide(scope, route) {
	const { diff } = await loadPart("page", "comparison");
	/** @param {Difference} row */
	const isShown = (row) => row.function === route.compare && row.object === (route.object ?? row.object);
	// A blamed function has its verdict with all that it calls, and not by its own code.
	const blamed = [...diff.regressions, ...diff.improvements].filter((row) => row.blame && isShown(row));
	const differences = [...blamed, ...diff.compared.filter((row) => isShown(row) && row.metric !== blamed[0]?.metric)];
	const [base, fresh] = await loadListings(scope, route, differences);
	const func = (fresh ?? base)?.func;
	return html(
		"div",
		{ class: "fill" },
		html(
			"div",
			{ class: "title" },
			html("h1", {}, func?.label ?? route.compare ?? ""),
			html("span", { class: "faint" }, route.object ?? ""),
		),
		differences.length > 0 && differenceTable(scope.profile, differences),
		!base && note("It was not seen in the base."),
		!fresh && note("It was not seen in the new build."),
		func ? pairGrid(base, fresh, route) : null,
	);
}
