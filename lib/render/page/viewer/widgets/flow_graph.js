// The blocks of a function that ran, in one column in the listing's order. Jumps forward bow to the
// right, and jumps back to the left. Only what is near the screen is drawn.
/** @import { Block, Listing } from "viewer/data/model.js" */
import { clamp, maximum } from "viewer/base/collections.js";
import { html, onKeys, setChildren, svg, targetOf } from "viewer/base/dom.js";
import { hex, percent, whole } from "viewer/base/format.js";
import { endOf, takenWeight } from "viewer/data/listing.js";

const BOX = { width: 148, height: 22 };
const SIDE_WIDTH = 46;
const ROW_HEIGHT = 40;
const MARGIN = 10;
const WIDEST_PEN = 3.5;
/** A jump over more rows is drawn as two stubs, or an interpreter would be all arcs. */
const LONGEST_ARC = 16;
const ROWS_BEYOND_SCREEN = 10;

/** @typedef {{ from: number, to: number, weight: number, skipsCall: boolean }} Edge */

/**
 * @param {Listing} listing
 * @returns {Edge[]}
 */
function edgesOf({ func, blocks }) {
	const positions = new Map(blocks.map((block, position) => [block.address, position]));
	return blocks.flatMap((block, from) => {
		const skipsCall = block.kind?.endsWith("call") ?? false;
		const jumps = skipsCall || block.kind === "ret" ? [] : block.edges.filter((edge) => edge.to.func === func);
		const exits = [
			...jumps.map(({ to, weight }) => ({ address: to.address, weight })),
			{ address: endOf(block), weight: skipsCall ? block.weight : block.weight - takenWeight(block) },
		];
		return exits.flatMap(({ address, weight }) => {
			const to = positions.get(address);
			return to !== undefined && weight > 0 ? [{ from, to, weight, skipsCall }] : [];
		});
	});
}

/** @param {Edge} edge */
function pathOf({ from, to }) {
	const top = MARGIN + from * ROW_HEIGHT;
	if (to === from + 1) return `M${SIDE_WIDTH + BOX.width / 2} ${top + BOX.height}v${ROW_HEIGHT - BOX.height - 1}`;
	const isForward = to > from;
	const x = SIDE_WIDTH + (isForward ? BOX.width : 0);
	const y = top + BOX.height * 0.75;
	const rise = (to - from) * ROW_HEIGHT - BOX.height / 2;
	if (Math.abs(to - from) > LONGEST_ARC) {
		const stub = isForward ? 14 : -14;
		return `M${x} ${y}q${stub} 0 ${stub} ${stub}M${x + stub} ${y + rise - stub}q0 ${stub} ${-stub} ${stub}`;
	}
	const bow = Math.min(18 + 10 * Math.sqrt(Math.abs(to - from)), SIDE_WIDTH * 1.25) * (isForward ? 1 : -1);
	return `M${x} ${y}c${bow} 0 ${bow} ${rise} 0 ${rise}`;
}

function arrowhead() {
	const size = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8 };
	return svg(
		"marker",
		{ id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, orient: "auto", ...size },
		svg("path", { d: "M0 0L8 4L0 8z" }),
	);
}

export class FlowGraph {
	#blocks;
	#edges;
	#heaviest;
	#picture;
	#selected = -1;
	#owesScroll = false;

	/**
	 * @param {Listing} listing
	 * @param {(block: Block) => void} onChoose
	 */
	constructor(listing, onChoose) {
		const { blocks } = listing;
		/** @param {number} position */
		const choose = (position) => onChoose(blocks[clamp(position, 0, blocks.length - 1)]);
		this.#blocks = blocks;
		this.#edges = edgesOf(listing);
		this.#heaviest = maximum(blocks, (block) => block.weight) || 1;
		this.#picture = svg("svg", { width: BOX.width + 2 * SIDE_WIDTH, height: blocks.length * ROW_HEIGHT + MARGIN });
		this.element = html(
			"div",
			{ class: "flow", tabindex: 0, role: "group", "aria-label": "flow graph" },
			this.#picture,
		);
		new ResizeObserver(() => this.#draw()).observe(this.element);
		this.element.addEventListener("scroll", () => this.#draw());
		this.element.addEventListener("click", (event) => {
			const box = targetOf(event, "[data-block]");
			if (box) choose(Number(box.getAttribute("data-block")));
		});
		onKeys(this.element, { ArrowUp: () => choose(this.#selected - 1), ArrowDown: () => choose(this.#selected + 1) });
	}

	/** @param {Block | null} block */
	select(block) {
		this.#selected = block ? this.#blocks.indexOf(block) : -1;
		this.#owesScroll = block !== null;
		this.#draw();
	}

	#draw() {
		const { element } = this;
		if (!element.clientHeight) return;
		const top = this.#selected * ROW_HEIGHT - element.scrollTop;
		if (this.#owesScroll && (top < 0 || top + ROW_HEIGHT > element.clientHeight))
			element.scrollTop += top - element.clientHeight / 3;
		this.#owesScroll = false;
		const first = Math.max(0, Math.floor(element.scrollTop / ROW_HEIGHT) - ROWS_BEYOND_SCREEN);
		const end = first + Math.ceil(element.clientHeight / ROW_HEIGHT) + 2 * ROWS_BEYOND_SCREEN;
		const near = this.#edges.filter(({ from, to }) => (from >= first && from < end) || (to >= first && to < end));
		setChildren(this.#picture, [
			arrowhead(),
			...near.map((edge) => this.#drawEdge(edge)),
			...this.#blocks.slice(first, end).map((block, offset) => this.#drawBox(block, first + offset)),
		]);
	}

	/** @param {Edge} edge */
	#drawEdge(edge) {
		const [from, to] = [this.#blocks[edge.from], this.#blocks[edge.to]];
		const title = edge.skipsCall
			? "after the call"
			: `${percent(edge.weight / from.weight)} from ${hex(from.address)} to ${hex(to.address)}`;
		const path = svg(
			"path",
			{ d: pathOf(edge), "stroke-width": 1 + ((WIDEST_PEN - 1) * edge.weight) / this.#heaviest },
			svg("title", {}, title),
		);
		path.classList.toggle("after-call", edge.skipsCall);
		path.classList.toggle("selected", edge.from === this.#selected || edge.to === this.#selected);
		return path;
	}

	/**
	 * @param {Block} block
	 * @param {number} position
	 */
	#drawBox(block, position) {
		const baseline = 15;
		return svg(
			"g",
			{
				"data-block": position,
				class: position === this.#selected ? "selected" : null,
				transform: `translate(${SIDE_WIDTH} ${MARGIN + position * ROW_HEIGHT})`,
			},
			svg("title", {}, `${hex(block.address)}, seen ${whole(block.count)} times`),
			svg("rect", { ...BOX, rx: 4, "fill-opacity": 0.06 + (0.5 * block.weight) / this.#heaviest }),
			svg("text", { x: 5, y: baseline }, block.address.toString(16).slice(-6)),
			svg("text", { x: BOX.width - 5, y: baseline, "text-anchor": "end" }, whole(block.count)),
		);
	}
}
