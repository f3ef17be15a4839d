// One function: its code, and its callers and callees. A narrow screen shows one pane at a time.
/** @import { Child } from "viewer/base/dom.js" */
/** @import { Route } from "viewer/base/route.js" */
/** @import { HotFunction } from "viewer/data/hot.js" */
/** @import { Func, Scope } from "viewer/data/model.js" */
import { html } from "viewer/base/dom.js";
import { counted, hex, lineLabel, percent } from "viewer/base/format.js";
import { linkWith } from "viewer/base/route.js";
import { callsOf } from "viewer/data/calls.js";
import { hotFunctions } from "viewer/data/hot.js";
import { loadListing } from "viewer/data/listing.js";
import { functionsNamed } from "viewer/data/names.js";
import { hasPart } from "viewer/data/parts.js";
import { loadSource } from "viewer/data/source.js";
import { callsPane } from "viewer/views/code/calls.js";
import { codePanes } from "viewer/views/code/panes.js";
import { histogram } from "viewer/widgets/charts.js";
import { functionLink, sideBySideLink } from "viewer/widgets/links.js";
import { allThreadsNote, note } from "viewer/widgets/notes.js";
import { tabs } from "viewer/widgets/tabs.js";

const NAMESAKES_SHOWN = 5;
const ADDRESS_KINDS = { link: "link address", offset: "file offset", runtime: "run-time address" };

/**
 * @param {Scope} scope
 * @param {Func} func
 * @param {HotFunction | undefined} row
 */
function heading({ profile, event, events }, func, row) {
	const hot = row?.hot;
	const which = { start: hex(func.start), side: profile.build };
	const facts = [
		events > 0 && `${percent((hot?.events ?? 0) / events)} of ${event.label}`,
		hot && profile.hasChains && `${percent(hot.totalEvents / events)} with its callees`,
		hot && counted(hot.samples, "sample"),
		func.objectName,
		func.size !== null && `${ADDRESS_KINDS[func.addressKind]} ${hex(func.start)}`,
		func.size !== null && counted(func.size, "byte"),
		lineLabel(func.frame),
		event.isSoftwareMade && "software-made branches",
		event.modelsPrediction && "modelled mispredicts",
	];
	return html(
		"div",
		{ class: "title" },
		html("h1", { title: func.name }, func.label),
		html("span", { class: "faint" }, facts.filter(Boolean).join(" · ")),
		hasPart("base", "index") && html("a", { href: sideBySideLink(func.name, func.objectName, which) }, "Both builds"),
	);
}

/** @param {Func[]} others */
function namesakesNote(others) {
	const links = others
		.slice(0, NAMESAKES_SHOWN)
		.flatMap((func) => [" ", html("a", { href: functionLink(func) }, `${func.label} (${func.objectName})`)]);
	return others.length > 0 && note(`This is the hottest of ${others.length + 1} with that name. Also:`, ...links);
}

/**
 * @param {Record<string, Child[]>} contents by the name of a pane; one with none is left out
 * @param {Route} route
 */
function arrange(contents, route) {
	const names = Object.keys(contents).filter((name) => contents[name].some(Boolean));
	const current =
		names.find((name) => name === route.pane) ?? (names.includes("instructions") ? "instructions" : names[0]);
	const switcher = tabs(
		"Pane",
		names.map((name) => ({ title: name, href: linkWith({ pane: name }), isCurrent: name === current })),
	);
	// The selection moves without a new drawing, so the links must catch up with it.
	switcher.addEventListener("click", () => {
		for (const [position, name] of names.entries())
			switcher.children[position].setAttribute("href", linkWith({ pane: name }));
	});
	const panes = names.map((name) =>
		html("div", { class: `pane ${name}-pane${name === current ? " current" : ""}` }, ...contents[name]),
	);
	return [html("div", { class: "tools narrow-only" }, switcher), html("div", { class: "panes" }, ...panes)];
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showFunction(scope, route) {
	const ranked = new Map(hotFunctions(scope).map((row, rank) => [row.func, { row, rank }]));
	const [func, ...others] = functionsNamed(scope.profile, route.function ?? "")
		.filter(
			({ objectName, start }) =>
				(route.object ?? objectName) === objectName && (route.start ?? hex(start)) === hex(start),
		)
		.sort((a, b) => (ranked.get(a)?.rank ?? ranked.size) - (ranked.get(b)?.rank ?? ranked.size));
	if (!func) return note(`No function "${route.function}" was seen in this trace. Press / to search.`);
	const [listing, { callers, callees }] = await Promise.all([loadListing(scope, func), callsOf(scope, func)]);
	const code = listing.instructions.length
		? codePanes(scope, listing, await loadSource(scope.profile, listing), route)
		: { instructions: [note("Nothing was seen to run in it, so the page lacks its code.")] };
	const contents = {
		...code,
		calls: [
			callsPane(scope, callers, "caller"),
			callsPane(scope, callees, "callee"),
			histogram("Cycles between taken branches", listing.cycles),
		],
	};
	return html(
		"div",
		{ class: "fill" },
		heading(scope, func, ranked.get(func)?.row),
		namesakesNote(others),
		scope.event.hasBranches && allThreadsNote(scope, "The counts of blocks and branches"),
		...arrange(contents, route),
	);
}
