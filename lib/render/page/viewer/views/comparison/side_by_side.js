// The two builds' code of one function: its lines, and its instructions with like ones on one row.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Pair } from "viewer/data/comparison/alignment.js" */
/** @import { Counterparts } from "viewer/data/comparison/counterparts.js" */
/** @import { Both } from "viewer/data/comparison/listings.js" */
/** @import { Sides } from "viewer/data/comparison/sides.js" */
/** @import { Build, Instruction, Listing, Scope } from "viewer/data/model.js" */
/** @import { Event, Subject } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { greatest } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { hex, mean } from "viewer/base/format.js";
import { amendRoute } from "viewer/base/route.js";
import { aimOf } from "viewer/data/aim.js";
import { lineChanges } from "viewer/data/comparison/lines.js";
import { loadBoth } from "viewer/data/comparison/listings.js";
import { loadSides } from "viewer/data/comparison/sides.js";
import { framesOf, homeOf, originLabel, partAt } from "viewer/data/names.js";
import { blockCountColumn, instructionText } from "viewer/views/code/instructions.js";
import { labelOf } from "viewer/views/comparison/differences.js";
import { lineColumns } from "viewer/views/comparison/lines.js";
import { functionTotals } from "viewer/views/comparison/totals.js";
import { countColumn, nameColumn } from "viewer/widgets/columns.js";
import { Grid } from "viewer/widgets/grid.js";
import { bothBuildsLink, functionLink, sideBySideLink } from "viewer/widgets/links.js";
import { note } from "viewer/widgets/notes.js";

const OTHERS_SHOWN = 4;

/**
 * @param {Build} build
 * @param {Event} event
 * @param {Listing} listing
 * @returns {Column<Pair>}
 */
function amountColumn(build, event, listing) {
	if (!event.isExact && listing.blocks.length) return blockCountColumn(build, (pair) => pair[build]);
	return countColumn(build, (pair) => (event.isExact ? pair[build]?.totalEvents : pair[build]?.samples) || null, {
		format: mean,
		heat: (pair) => pair[build]?.totalEvents ?? 0,
		hint: event.isExact ? `${event.label}, with all that it calls` : `samples of ${event.label}`,
	});
}

/**
 * A side's count and code, and where that code is. The first two of both sides fit on a phone.
 * @param {Build} build
 * @param {Event} event
 * @param {Listing | null} listing
 * @returns {{ code: Column<Pair>[], places: Column<Pair>[] }}
 */
function sideColumns(build, event, listing) {
	if (!listing) return { code: [], places: [] };
	/** @type {<T>(value: (instruction: Instruction) => T) => (pair: Pair) => T | null} */
	const own = (value) => (pair) => pair[build] && value(pair[build]);
	const place = own(({ address }) => `${hex(address)}${partAt(listing.func, address)?.isCold ? " cold" : ""}`);
	const link = own(({ address }) =>
		functionLink(listing.func, { address: hex(address), build: build === "base" ? build : undefined }),
	);
	return {
		code: [
			amountColumn(build, event, listing),
			nameColumn(`${build} code`, own(instructionText), { cut: { narrowest: 15, widest: 48 }, style: build }),
		],
		places: [
			{ title: `in ${build}`, value: place, link },
			{ title: `${build} source`, value: own(({ frame }) => originLabel(frame)), style: "faint" },
		],
	};
}

/** @param {Pair} pair */
function changeOfPair(pair) {
	return (pair.new?.totalEvents ?? 0) - (pair.base?.totalEvents ?? 0);
}

/**
 * The one whose samples changed most, and among equals whose runs did.
 * @param {Pair[]} pairs
 */
function mostChanged(pairs) {
	/** @param {Pair} pair */
	const runs = (pair) => Math.abs((pair.new?.block?.weight ?? 0) - (pair.base?.block?.weight ?? 0));
	return pairs.some(changeOfPair) ? greatest(pairs, (pair) => Math.abs(changeOfPair(pair))) : greatest(pairs, runs);
}

/**
 * @param {Sides} sides
 * @param {Both} both
 * @param {Route} route
 */
async function codeGrids(sides, { base, new: fresh, pairs, side }, route) {
	const { event } = sides.new;
	const lines = await lineChanges(sides, pairs);
	/** @param {Pair | undefined} pair */
	function keep(pair) {
		const instruction = pair?.new ?? pair?.base;
		if (instruction)
			amendRoute({
				address: hex(instruction.address),
				side: pair?.new ? undefined : "base",
				line: undefined,
				inlined: undefined,
				start: undefined,
			});
	}
	const columns = [sideColumns("base", event, base), sideColumns("new", event, fresh)];
	/** @type {Grid<Pair>} */
	const pairGrid = new Grid({
		label: "both builds",
		columns: [
			{ title: "", value: (pair) => (pair.isSame ? null : pair.base && pair.new ? "≠" : pair.new ? "+" : "−") },
			...columns.flatMap(({ code }) => code),
			...columns.flatMap(({ places }) => places),
		],
		rows: pairs,
		rowStyle: (pair) => (pair.isSame ? "" : "differs"),
		onMove: (pair) => follow(pair),
		onRest: keep,
	});
	const lineGrid = new Grid({
		label: "lines",
		columns: lineColumns(event),
		rows: lines,
		onMove: (line) => pairGrid.select(mostChanged(line.pairs)),
		onRest: (line) => keep(mostChanged(line.pairs)),
	});
	/** @param {Pair | undefined} pair */
	const follow = (pair) =>
		lineGrid.select(
			greatest(
				lines.filter((line) => pair && line.pairs.includes(pair)),
				({ frame }) => framesOf(frame).length,
			),
		);
	const listing = side === "base" ? base : fresh;
	const aim = listing && (route.address || route.line || route.inlined) ? aimOf(listing, route) : null;
	const aimed = new Set(aim?.instructions);
	const first = mostChanged(aim ? pairs.filter((pair) => pair[side] && aimed.has(pair[side])) : pairs);
	pairGrid.select(first);
	follow(first);
	pairGrid.element.classList.add("main");
	lineGrid.element.classList.add("lines");
	return [aim?.remark ? note(aim.remark) : null, lines.length > 0 && lineGrid.element, pairGrid.element];
}

/**
 * @param {Counterparts[]} others
 * @param {boolean} isNamed
 * @param {Route} route
 */
function othersNote(others, isNamed, { benchmark }) {
	const links = others.slice(0, OTHERS_SHOWN).flatMap((pair) => {
		const func = pair.new ?? pair.base;
		const text = `${isNamed && func ? `${func.label} (${homeOf(func)})` : func?.name}${pair.new ? "" : " of the base"}`;
		return func ? [" ", html("a", { href: bothBuildsLink(func, pair.new ? "new" : "base", { benchmark }) }, text)] : [];
	});
	const reason = isNamed
		? `The verdict is of ${others.length + 1} functions of this name together.`
		: "Functions with no name are paired by their code, and the verdict is of all of them together.";
	return others.length > 0 && note(`${reason} Others, by their change:`, ...links);
}

/**
 * @param {Sides} sides
 * @param {Pick<Subject, "function" | "object">[]} alike
 * @param {Route} route
 */
function alikeNote(sides, alike, { benchmark }) {
	const links = alike
		.slice(0, OTHERS_SHOWN)
		.flatMap((subject) => [
			" ",
			html(
				"a",
				{ href: sideBySideLink(subject, { benchmark }) },
				`${labelOf([sides.new.profile, sides.base.profile], subject)} (${subject.object})`,
			),
		]);
	return alike.length > 0 && note("That name also fits:", ...links);
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showSideBySide(scope, route) {
	const sides = await loadSides(scope, route.benchmark);
	const both = await loadBoth(sides, route);
	const func = (both.new ?? both.base)?.func;
	if (!func) return note(`No function "${route.compare}" was seen in either build. Press / to search.`);
	const former = both.base && both.base.func.name !== func.name ? `was ${both.base.func.label} · ` : "";
	const lack = func.isNamed ? "It was not seen in" : "No code like it was seen in";
	return html(
		"div",
		{ class: "fill" },
		html(
			"div",
			{ class: "title" },
			html("h1", { title: func.name }, func.label),
			html("span", { class: "faint" }, `${former}${homeOf(func)} · ${scope.event.label}, ${sides.basis}`),
		),
		functionTotals(sides, both),
		sides.remark && note(sides.remark),
		alikeNote(sides, both.alike, route),
		othersNote(both.others, func.isNamed, route),
		!both.base && note(`${lack} the base.`),
		!both.new && note(`${lack} the new build.`),
		...(await codeGrids(sides, both, route)),
	);
}
