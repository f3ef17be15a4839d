// The flame graph of the call chains, with inlined functions.
/** @import { Route } from "viewer/base/route.js" */
/** @import { CallNode } from "viewer/data/call_tree.js" */
/** @import { Scope } from "viewer/data/model.js" */
import { html, setChildren } from "viewer/base/dom.js";
import { amount, percent } from "viewer/base/format.js";
import { amendRoute, linkWith } from "viewer/base/route.js";
import { callTree } from "viewer/data/call_tree.js";
import { flameGraph } from "viewer/widgets/flame_graph.js";
import { functionLink, placeLink } from "viewer/widgets/links.js";
import { noneNote } from "viewer/widgets/notes.js";
import { tabs } from "viewer/widgets/tabs.js";

/** No name has one, since control characters are shown by their numbers. */
const SEPARATOR = "\n";

/** @param {CallNode} node */
function codeLink({ step }) {
	return step && (step.isInlined ? placeLink(step.place) : functionLink(step.place.func));
}

/**
 * @param {Scope} scope
 * @param {CallNode} node
 */
function describe(scope, node) {
	const func = node.step?.place.func;
	return [
		html("b", {}, percent(node.events / scope.events)),
		html("span", {}, amount(node.events, scope.event.unit)),
		func
			? html("a", { href: codeLink(node) }, node.label)
			: html("span", { class: "faint" }, "Click a box to zoom in, and again for its code."),
		func ? html("span", { class: "faint" }, node.step?.isInlined ? `inlined in ${func.label}` : func.objectName) : null,
	];
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export function showFlames(scope, route) {
	if (!scope.events) return noneNote(scope, "call chains");
	const isInverted = Boolean(route.inverted);
	const root = callTree(scope.contexts.length ? scope.contexts : scope.tallies, isInverted);
	const details = html("div", { class: "details", role: "status" });
	const filter = html("input", {
		type: "search",
		placeholder: "Highlight",
		"aria-label": "Highlight functions",
		value: route.filter,
	});
	const graph = flameGraph({
		root,
		zoomed: root.descend(route.zoom?.split(SEPARATOR) ?? []),
		onPoint: (node) => setChildren(details, describe(scope, node)),
		onZoom: (node) => location.assign(linkWith({ zoom: node.lineage.map(({ label }) => label).join(SEPARATOR) })),
		onOpen: (node) => location.assign(codeLink(node) ?? location.hash),
	});
	filter.addEventListener("input", () => {
		amendRoute({ filter: filter.value });
		graph.highlight(filter.value);
	});
	graph.highlight(filter.value);
	const directions = tabs("Direction", [
		{ title: "callers first", href: linkWith({ inverted: undefined, zoom: undefined }), isCurrent: !isInverted },
		{ title: "inverted", href: linkWith({ inverted: "yes", zoom: undefined }), isCurrent: isInverted },
	]);
	return html("div", { class: "fill" }, html("div", { class: "tools" }, directions, filter), graph.element, details);
}
