// The two builds' code of one function, with like instructions on one row.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Pair } from "viewer/data/alignment.js" */
/** @import { Build, Instruction, Listing, Scope } from "viewer/data/model.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { html } from "viewer/base/dom.js";
import { hex, lineLabel } from "viewer/base/format.js";
import { amendRoute } from "viewer/base/route.js";
import { align } from "viewer/data/alignment.js";
import { hottestOf, instructionAt, loadListing } from "viewer/data/listing.js";
import { functionsNamed, parseAddress } from "viewer/data/names.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { loadProfile, scopeOf } from "viewer/data/profile.js";
import { blockCountColumn, instructionText } from "viewer/views/code/instructions.js";
import { differenceTable } from "viewer/views/comparison/differences.js";
import { addressColumn, countColumn, nameColumn } from "viewer/widgets/columns.js";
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
 * @param {Build} build
 * @param {Listing | null} listing
 * @returns {Column<Pair>[]}
 */
function sideColumns(build, listing) {
	if (!listing) return [];
	/** @template T @param {(instruction: Instruction) => T} value @returns {(pair: Pair) => T | null} */
	const own = (value) => (pair) => pair[build] && value(pair[build]);
	const link = own(({ address }) =>
		functionLink(listing.func, { address: hex(address), build: build === "base" ? build : undefined }),
	);
	return [
		listing.blocks.length
			? blockCountColumn(`${build} count`, (pair) => pair[build])
			: countColumn(
					`${build} samples`,
					own(({ samples }) => samples || null),
					{ heat: (pair) => pair[build]?.events ?? 0 },
				),
		{ ...addressColumn(own(({ address }) => address)), link },
		nameColumn(`${build} code`, own(instructionText), { widest: 36, style: build }),
		{ title: "source", value: own(({ frame }) => lineLabel(frame)), style: "faint" },
	];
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
	const grid = new Grid({
		label: "both builds",
		columns: [
			{ title: "", value: (pair) => (pair.isSame ? null : pair.base && pair.new ? "≠" : pair.new ? "+" : "−") },
			...sideColumns("base", base),
			...sideColumns("new", fresh),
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
