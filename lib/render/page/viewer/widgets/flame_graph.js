// Draws a call tree from the top down, each node as wide as its events. It is one tab stop.
/** @import { CallNode } from "viewer/data/call_tree.js" */
import { html, newId, onKeys, setChildren, targetOf } from "viewer/base/dom.js";
import { nameHas, wordsOf } from "viewer/data/names.js";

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
 * @param {object} options
 * @param {CallNode} options.root
 * @param {CallNode} options.zoomed
 * @param {(node: CallNode) => { text: string, title: string, colour: string }} options.lookOf
 * @param {(node: CallNode) => void} options.onPoint
 * @param {(node: CallNode) => void} options.onZoom
 * @param {(node: CallNode) => void} options.onOpen
 */
export function flameGraph({ root, zoomed, lookOf, onPoint, onZoom, onOpen }) {
	const boxes = layOut(root, zoomed);
	const items = boxes.map(({ node, left, width }) => {
		const { text, title, colour } = lookOf(node);
		const style = `--depth: ${node.depth}; --colour: ${colour}; left: ${100 * left}%; width: ${100 * width}%`;
		const kind = node.step?.isInlined ? "inlined" : null;
		return html(
			"div",
			{ role: "treeitem", id: newId(), "aria-level": node.depth + 1, class: kind, title, style },
			text,
		);
	});
	const element = html("div", { class: "flames main", role: "tree", tabindex: 0, "aria-label": "flame graph" });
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
			items[position].classList.toggle(
				"dimmed",
				!wordsOf(text).every((word) => node.step && nameHas(node.step.name, word)),
			);
		}
	}
	return { element, highlight };
}
