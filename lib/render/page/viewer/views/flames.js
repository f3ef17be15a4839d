// The flame graph of the call chains, with inlined functions.
/** @import { Route } from "viewer/base/route.js" */
/** @import { CallNode } from "viewer/data/call_tree.js" */
/** @import { Scope } from "viewer/data/model.js" */
import { html } from "viewer/base/dom.js";
import { amount, percent } from "viewer/base/format.js";
import { flameView } from "viewer/widgets/flame_view.js";
import { functionLink } from "viewer/widgets/links.js";
import { noneNote } from "viewer/widgets/notes.js";

/**
 * Each object has a hue of its own, so a library stands out from its caller.
 * @param {CallNode} node
 */
function hueOf(node) {
	let hash = 0;
	for (const character of node.step?.place.func.objectName ?? "") hash = (hash * 31 + character.charCodeAt(0)) % 360;
	return hash;
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export function showFlames(scope, route) {
	if (!scope.events) return noneNote(scope, "call chains");
	/** @param {CallNode} node */
	const shareOf = (node) => percent(node.events / scope.events);
	const { content } = flameView([scope], route, {
		lookOf: (node) => ({
			text: node.label,
			title: `${node.label} ${shareOf(node)}`,
			colour: `hsl(${hueOf(node)} var(--flame))`,
		}),
		amountsOf: (node) => [html("b", {}, shareOf(node)), html("span", {}, amount(node.events, scope.event))],
		linkOf: ({ step }) =>
			step && functionLink(step.place.func, { inlined: step.isInlined ? step.name.label : undefined }),
	});
	return html("div", { class: "fill" }, ...content);
}
