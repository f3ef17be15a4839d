// The two builds' code of one function, with like instructions on one row.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Pair } from "viewer/data/alignment.js" */
/** @import { Build, Instruction, Listing, Scope } from "viewer/data/model.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { html } from "viewer/base/dom.js";
import { hex } from "viewer/base/format.js";
import { amendRoute } from "viewer/base/route.js";
import { align } from "viewer/data/alignment.js";
import { hottestOf, instructionAt, loadListing } from "viewer/data/listing.js";
import { functionsNamed, originLabel, parseAddress } from "viewer/data/names.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { loadProfile, scopeOf } from "viewer/data/profile.js";
import { blockCountColumn, instructionText } from "viewer/views/code/instructions.js";
import { differenceTable } from "viewer/views/comparison/differences.js";
import { countColumn, nameColumn } from "viewer/widgets/columns.js";
import { Grid } from "viewer/widgets/grid.js";
import { functionLink } from "viewer/widgets/links.js";
import { note } from "viewer/widgets/notes.js";

/**
 * With --rename an object has another name in the base, so the function's own name counts for more.
 * @param {Build} build
 * @param {Scope} scope
 * @param {Route} route
 */
async function loadSide(build, scope, route) {
	if (!hasPart(build, "index")) return null;
	const profile = await loadProfile(build);
	const named = functionsNamed(profile, route.compare ?? "").filter((func) => func.pack !== null);
	const func = named.find(({ objectName }) => objectName === route.object) ?? named.find(({ isNamed }) => isNamed);
	return func ? loadListing(scopeOf(profile, scope.event.label, undefined), func) : null;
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
	const [{ diff }, base, fresh] = await Promise.all([
		loadPart("page", "comparison"),
		loadSide("base", scope, route),
		loadSide("new", scope, route),
	]);
	const differences = diff.compared.filter(
		(row) => row.function === route.compare && row.object === (route.object ?? row.object),
	);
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
		!base && note(hasPart("base", "index") ? "It was not seen in the base." : "The page lacks the base's code."),
		!fresh && note("It was not seen in the new build."),
		func ? pairGrid(base, fresh, route) : null,
	);
}
