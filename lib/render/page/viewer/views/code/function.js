// One function: its code, loops, callers and callees. A narrow screen shows one pane at a time.
/** @import { Child } from "viewer/base/dom.js" */
/** @import { Route } from "viewer/base/route.js" */
/** @import { Func, Scope } from "viewer/data/model.js" */
/** @import { Found } from "viewer/data/search.js" */
import { html } from "viewer/base/dom.js";
import { counted, hex, lineLabel, percent } from "viewer/base/format.js";
import { linkWith } from "viewer/base/route.js";
import { aimOf, withLine } from "viewer/data/aim.js";
import { callsOf } from "viewer/data/calls.js";
import { hotFunctions } from "viewer/data/hot.js";
import { hottestOf, loadListing } from "viewer/data/listing.js";
import { homeOf, parseAddress } from "viewer/data/names.js";
import { hasPart } from "viewer/data/parts.js";
import { flowEventOf, hasTotals } from "viewer/data/scope.js";
import { meaningsOf } from "viewer/data/search.js";
import { loadSource } from "viewer/data/source.js";
import { callsPane } from "viewer/views/code/calls.js";
import { loopsPane } from "viewer/views/code/loops.js";
import { codePanes } from "viewer/views/code/panes.js";
import { histogram } from "viewer/widgets/histogram.js";
import { bothBuildsLink, functionLink } from "viewer/widgets/links.js";
import { note, wholeRunNote } from "viewer/widgets/notes.js";
import { splitter } from "viewer/widgets/splitter.js";
import { tabs } from "viewer/widgets/tabs.js";

const NAMESAKES_SHOWN = 5;
const ADDRESS_KINDS = { link: "link address", offset: "file offset", runtime: "run-time address" };

/** @typedef {Pick<Found, "func" | "inlined">} Meaning */

/**
 * @param {Scope} scope
 * @param {Func} func
 * @param {HTMLElement} switcher
 */
function heading(scope, func, switcher) {
	const { profile, event, events } = scope;
	const hot = hotFunctions(scope).find((row) => row.func === func)?.hot;
	const facts = [
		events > 0 && `${percent((hot?.events ?? 0) / events)} of ${event.label}`,
		hot && hasTotals(scope) && `${percent(hot.totalEvents / events)} with its callees`,
		hot && !event.isExact && counted(hot.samples, "sample"),
		func.objectName,
		func.size !== null && `${ADDRESS_KINDS[func.addressKind]} ${hex(func.start)}`,
		func.size !== null && counted(func.size, "byte"),
		lineLabel(func.frame),
	];
	return html(
		"div",
		{ class: "title" },
		html("h1", { title: func.name }, func.label),
		html("span", { class: "faint" }, facts.filter(Boolean).join(" · ")),
		hasPart("base", "index") && html("a", { href: bothBuildsLink(func, profile.build) }, "Both builds"),
		switcher,
	);
}

/** @param {Meaning[]} meanings the first of which is shown */
function namesakesNote([{ func, inlined }, ...others]) {
	const links = others
		.slice(0, NAMESAKES_SHOWN)
		.flatMap((other) => [
			" ",
			html(
				"a",
				{ href: functionLink(other.func, { inlined: other.inlined?.label }) },
				`${other.func.label} (${homeOf(other.func)})`,
			),
		]);
	const rank = `the hottest of ${others.length + 1}`;
	if (inlined)
		return note(`${inlined.label} is inlined in ${func.label}${others.length ? `, ${rank}. Also:` : "."}`, ...links);
	return others.length > 0 && note(`This is ${rank} with that name. Also:`, ...links);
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
	for (const [position, name] of names.entries()) {
		const link = switcher.children[position];
		link.classList.add(`${name}-tab`);
		// The selection moves without a new drawing, so the link must catch up with it.
		link.addEventListener("click", () => link.setAttribute("href", linkWith({ pane: name })));
	}
	const panes = names.flatMap((name) => [
		html("div", { class: `pane ${name}-pane${name === current ? " current" : ""}` }, ...contents[name]),
		name === "source" && splitter(),
	]);
	return { switcher, panes: html("div", { class: "panes" }, ...panes) };
}

/**
 * A link from another build's page may have an object or a start that is gone.
 * @param {Scope} scope
 * @param {Route} route
 */
async function choose(scope, { function: name = "", object, start, line }) {
	const all = await meaningsOf(scope, name);
	const inObject = all.filter(({ func }) => (object ?? func.objectName) === func.objectName);
	const exact = inObject.filter(({ func }) => (start ?? hex(func.start)) === hex(func.start));
	const place = inObject.length ? `at ${start}` : `in ${object}`;
	return {
		meanings:
			[await withLine(scope.profile, exact, ({ func }) => func, line), exact, inObject].find((some) => some.length) ??
			all,
		remark: !exact.length && note(`None of that name is ${place}; the link may be for another build.`),
	};
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showFunction(scope, route) {
	const { meanings, remark } = await choose(scope, route);
	if (!meanings.length) return note(`No function "${route.function}" was seen in this trace. Press / to search.`);
	const [{ func, inlined }] = meanings;
	const [listing, { callers, callees }] = await Promise.all([loadListing(scope, func), callsOf(scope, func)]);
	const isByAddress = ![null, func.start].includes(parseAddress(route.function)) && !route.line;
	const aim = aimOf(listing, { inlined: inlined?.name, address: isByAddress ? route.function : undefined, ...route });
	const code = listing.instructions.length
		? codePanes(scope, listing, await loadSource(scope.profile, listing), hottestOf(aim.instructions))
		: { instructions: [note("Nothing was seen to run in it, so the page lacks its code.")] };
	const calls = [
		loopsPane(scope, listing),
		callsPane(scope, callers, "caller"),
		callsPane(scope, callees, "callee"),
		histogram("Cycles between taken branches", listing.cycles),
	];
	const { switcher, panes } = arrange({ ...code, calls }, route);
	return html(
		"div",
		{ class: "fill" },
		heading(scope, func, switcher),
		remark,
		namesakesNote(meanings),
		aim.remark && note(aim.remark),
		flowEventOf(scope).hasBranches && wholeRunNote(scope, "The counts of blocks and branches"),
		panes,
	);
}
