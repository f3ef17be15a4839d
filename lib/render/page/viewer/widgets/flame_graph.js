// Draws a call tree from the top down, each node as wide as its events. It is one tab stop.
/** @import { CallNode } from "viewer/data/call_tree.js" */
import { html, newId, onKeys, setChildren, targetOf } from "viewer/base/dom.js";
import { percent } from "viewer/base/format.js";

/** A narrower share of the width is not drawn until a zoom widens it. */
const NARROWEST = 0.002;

/** @typedef {{ node: CallNode, left: number, width: number }} Box */

/**
 * The zoomed node and its callers have the whole width.
 * @param {CallNode} root
 * @param {CallNode} zoomed
 */
function layOut(root, zoomed) {
	/** @type {Box[]} */
	const boxes = [root, ...zoomed.lineage].map((node) => ({ node, left: 0, width: 1 }));
	for (let next = boxes.length - 1; next < boxes.length; next++) {
		let { left } = boxes[next];
		for (const node of boxes[next].node.children) {
			const width = node.events / zoomed.events;
			if (width >= NARROWEST) boxes.push({ node, left, width });
			left += width;
		}
	}
	return boxes;
}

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
 * @param {object} options
 * @param {CallNode} options.root
 * @param {CallNode} options.zoomed
 * @param {(node: CallNode) => void} options.onPoint
 * @param {(node: CallNode) => void} options.onZoom
 * @param {(node: CallNode) => void} options.onOpen
 */
export function flameGraph({ root, zoomed, onPoint, onZoom, onOpen }) {
	const boxes = layOut(root, zoomed);
	const items = boxes.map(({ node, left, width }) =>
		html(
			"div",
			{
				role: "treeitem",
				id: newId(),
				"aria-level": node.depth + 1,
				class: node.step?.isInlined ? "inlined" : null,
				title: `${node.label} ${percent(node.events / root.events)}`,
				style: `--depth: ${node.depth}; --hue: ${hueOf(node)}; left: ${100 * left}%; width: ${100 * width}%`,
			},
			node.label,
		),
	);
	const element = html("div", { class: "flames", role: "tree", tabindex: 0, "aria-label": "flame graph" });
	let active = 0;

	/** @param {CallNode | null | undefined} node */
	function activate(node) {
		const position = boxes.findIndex((box) => box.node === node);
		if (position < 0) return;
		items[active].ariaSelected = null;
		active = position;
		items[active].ariaSelected = "true";
		items[active].scrollIntoView({ block: "nearest" });
		element.setAttribute("aria-activedescendant", items[active].id);
		onPoint(boxes[active].node);
	}

	/** @param {number} step */
	function beside(step) {
		const box = boxes[active + step];
		return box?.node.depth === boxes[active].node.depth ? box.node : null;
	}

	/** @param {Event} event */
	const nodeAt = (event) => boxes[items.findIndex((item) => item.isSameNode(targetOf(event, "[role=treeitem]")))]?.node;

	setChildren(element, items);
	element.addEventListener("mouseover", (event) => onPoint(nodeAt(event) ?? boxes[active].node));
	element.addEventListener("mouseleave", () => onPoint(boxes[active].node));
	element.addEventListener("click", (event) => {
		const node = nodeAt(event);
		if (node) (node === zoomed ? onOpen : onZoom)(node);
	});
	onKeys(element, {
		ArrowUp: () => activate(boxes[active].node.parent),
		ArrowDown: () => activate(boxes[active].node.children[0]),
		ArrowLeft: () => activate(beside(-1)),
		ArrowRight: () => activate(beside(1)),
		Enter: () => (boxes[active].node === zoomed ? onOpen : onZoom)(boxes[active].node),
		Escape: () => onZoom(root),
	});
	activate(zoomed);

	/** @param {string} text */
	function highlight(text) {
		for (const [position, { node }] of boxes.entries()) {
			items[position].classList.toggle("dimmed", !node.label.toLowerCase().includes(text.toLowerCase()));
		}
	}
	return { element, highlight };
}
