// The flame graph of the difference between the builds, and the lines of the function that is chosen in it.
/** @import { Route } from "viewer/base/route.js" */
/** @import { CallNode } from "viewer/data/call_tree.js" */
/** @import { Sides } from "viewer/data/comparison/sides.js" */
/** @import { Build, Func, Scope } from "viewer/data/model.js" */
import { entry, greatest } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { amount, changeText, hex, lineLabel } from "viewer/base/format.js";
import { linkWith } from "viewer/base/route.js";
import { lineChanges } from "viewer/data/comparison/lines.js";
import { loadBoth } from "viewer/data/comparison/listings.js";
import { loadSides } from "viewer/data/comparison/sides.js";
import { lineColumns } from "viewer/views/comparison/lines.js";
import { flameView } from "viewer/widgets/flame_view.js";
import { Grid } from "viewer/widgets/grid.js";
import { bothBuildsLink } from "viewer/widgets/links.js";
import { noneNote, note } from "viewer/widgets/notes.js";

/** A change in samples gets a colour only past this many standard errors. */
const DEVIATIONS = 3;
/** In percent of the colour: for the least change, and for a doubling or more. */
const [PALEST, DEEPEST] = [10, 55];

/**
 * @param {CallNode} node
 * @param {boolean} isExact
 */
function changeOf(node, isExact) {
	const [base, fresh] = [node.tallyOf("base"), node.tallyOf("new")];
	const rise = fresh.events - base.events;
	const error = isExact
		? 0
		: Math.hypot(...[base, fresh].map(({ events, samples }) => events / Math.sqrt(samples || 1)));
	const size = Math.abs(rise) / Math.max(base.events, fresh.events);
	return {
		base: base.events,
		new: fresh.events,
		text: changeText(base.events ? rise / base.events : null),
		rise,
		size,
		isClear: Math.abs(rise) > DEVIATIONS * error && size >= 0.001,
	};
}

/**
 * @param {CallNode} node
 * @param {boolean} isExact
 */
function lookOf(node, isExact) {
	const { text, rise, size, isClear } = changeOf(node, isExact);
	const depth = PALEST + (DEEPEST - PALEST) * Math.min(2 * size, 1);
	return {
		text: isClear ? `${node.label} ${text}` : node.label,
		title: `${node.label} ${text}`,
		colour: isClear
			? `color-mix(in srgb, var(${rise > 0 ? "--bad" : "--link"}) ${depth}%, var(--paper))`
			: "var(--line)",
	};
}

/**
 * The zoomed function; or else the one of the user's whose own work changed most.
 * @param {CallNode} zoomed
 * @returns {{ func: Func, build: Build } | undefined}
 */
function functionToList({ step, paths }) {
	if (step) return { func: step.place.func, build: paths[0].build };
	/** @type {Map<string, { func: Func, build: Build, rise: number }>} */
	const changes = new Map();
	for (const { steps, build, events } of paths) {
		const own = steps.findLast(({ isInlined, place }) => !isInlined && place.func.frame?.isOwn);
		if (own)
			entry(changes, own.key, () => ({ func: own.place.func, build, rise: 0 })).rise +=
				build === "new" ? events : -events;
	}
	return greatest(changes.values(), ({ rise }) => Math.abs(rise));
}

/**
 * @param {Sides} sides
 * @param {CallNode} zoomed
 * @param {Route} route
 */
async function linesBelow(sides, zoomed, { benchmark }) {
	const chosen = functionToList(zoomed);
	if (!chosen) return [];
	const start = zoomed.step ? hex(chosen.func.start) : undefined;
	const both = await loadBoth(sides, {
		compare: chosen.func.subject ?? undefined,
		object: chosen.func.subjectObject ?? undefined,
		start,
		side: chosen.build,
	});
	const rows = await lineChanges(sides, both.pairs);
	const func = (both.new ?? both.base)?.func;
	if (!func || !rows.length) return [];
	const columns = lineColumns(sides.new.event, ({ frame, isGone }) => {
		const [owner, build] =
			isGone && both.base ? [both.base.func, /** @type {const} */ ("base")] : [func, /** @type {const} */ ("new")];
		return bothBuildsLink(owner, build, { line: lineLabel(frame) ?? undefined, benchmark });
	});
	const grid = new Grid({ label: "lines", columns, rows }).element;
	grid.classList.add("lines");
	return [html("h2", { class: "caption" }, `The lines of ${func.label}, for all its callers`), grid];
}

/**
 * @param {Sides} sides
 * @param {Route} route
 */
function benchmarkMenu({ diff }, { benchmark = "" }) {
	const options = ["", ...diff.benchmarks.map(({ name }) => name)].map((name) =>
		html("option", { value: name, selected: name === benchmark ? "" : null }, name || "All benchmarks"),
	);
	const menu = html("select", { "aria-label": "benchmark" }, ...options);
	menu.addEventListener("change", () => location.assign(linkWith({ benchmark: menu.value, zoom: undefined })));
	return diff.benchmarks.length > 0 && menu;
}

/**
 * A box is as wide as both builds' work in it together, so what is gone shows as well as what is new.
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showDifference(scope, route) {
	const { isExact } = scope.event;
	const sides = await loadSides(scope, route.benchmark);
	if (!sides.base.events && !sides.new.events) return noneNote(scope, "samples to compare");
	const legend = `Red grew and blue shrank, ${sides.basis}.${isExact ? "" : " Grey may be chance."}`;
	const { content, zoomed } = flameView([sides.new, sides.base], route, {
		tools: [benchmarkMenu(sides, route), html("span", { class: "faint" }, legend)],
		lookOf: (node) => lookOf(node, isExact),
		amountsOf(node) {
			const change = changeOf(node, isExact);
			return [
				html("b", {}, change.text),
				html("span", {}, `from ${amount(change.base, scope.event)} to ${amount(change.new, scope.event)}`),
			];
		},
		linkOf: ({ step, paths }) =>
			step &&
			bothBuildsLink(step.place.func, paths[0].build, {
				inlined: step.isInlined ? step.name.name : undefined,
				benchmark: route.benchmark,
			}),
	});
	return html(
		"div",
		{ class: "fill" },
		sides.remark && note(sides.remark),
		sides.diff.doubt && note(sides.diff.doubt),
		...content,
		...(await linesBelow(sides, zoomed, route)),
	);
}
