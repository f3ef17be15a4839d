// A flame graph with its tools and its line of details. The link keeps its direction, zoom and highlight.
/** @import { Child } from "viewer/base/dom.js" */
/** @import { Route } from "viewer/base/route.js" */
/** @import { CallNode } from "viewer/data/call_tree.js" */
/** @import { Scope } from "viewer/data/model.js" */
import { html, setChildren } from "viewer/base/dom.js";
import { lineLabel } from "viewer/base/format.js";
import { amendRoute, linkWith } from "viewer/base/route.js";
import { callTree } from "viewer/data/call_tree.js";
import { homeOf } from "viewer/data/names.js";
import { flameGraph } from "viewer/widgets/flame_graph.js";
import { note } from "viewer/widgets/notes.js";
import { tabs } from "viewer/widgets/tabs.js";

/** No name has one, since control characters are shown by their numbers. */
const SEPARATOR = "\n";

/**
 * @typedef {object} FlameOptions
 * @property {(node: CallNode) => { text: string, title: string, colour: string }} lookOf
 * @property {(node: CallNode) => Child[]} amountsOf
 * @property {(node: CallNode) => string | null} linkOf to its code
 * @property {Child[]} [tools]
 */

/**
 * @param {CallNode} node
 * @param {FlameOptions} options
 * @param {boolean} isInverted
 */
function describe(node, { amountsOf, linkOf }, isInverted) {
	const { step } = node;
	if (!step)
		return [...amountsOf(node), html("span", { class: "faint" }, "Click a box to zoom in, and again for its code.")];
	const site = lineLabel(node.paths[0].steps[node.depth - (isInverted ? 1 : 2)]?.frame ?? null);
	return [
		...amountsOf(node),
		html("a", { href: linkOf(node) }, node.label),
		html("span", { class: "faint" }, step.isInlined ? `inlined in ${step.place.func.label}` : homeOf(step.place.func)),
		site && html("span", { class: "faint" }, `${isInverted ? "most of it at" : "most of it from"} ${site}`),
	];
}

/**
 * @param {Scope[]} scopes as callTree() takes them
 * @param {Route} route
 * @param {FlameOptions} options
 */
export function flameView(scopes, route, options) {
	const isInverted = Boolean(route.inverted);
	const root = callTree(scopes, isInverted);
	const ids = route.zoom?.split(SEPARATOR) ?? [];
	const zoomed = root.descend(ids);
	const details = html("div", { class: "details", role: "status" });
	const filter = html("input", {
		type: "search",
		placeholder: "Highlight",
		"aria-label": "Highlight functions",
		value: route.filter,
	});
	const graph = flameGraph({
		root,
		zoomed,
		lookOf: options.lookOf,
		onPoint: (node) => setChildren(details, describe(node, options, isInverted)),
		onZoom: (node) => location.assign(linkWith({ zoom: node.lineage.map(({ id }) => id).join(SEPARATOR) })),
		onOpen: (node) => location.assign(options.linkOf(node) ?? location.hash),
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
	const content = [
		html("div", { class: "tools" }, directions, filter, ...(options.tools ?? [])),
		zoomed.depth < ids.length && note(`"${ids[zoomed.depth]}" was not seen under ${zoomed.label}.`),
		graph.element,
		details,
	];
	return { content, zoomed };
}
