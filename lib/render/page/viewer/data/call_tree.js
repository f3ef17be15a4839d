// The tree of a flame graph. A node finds its children only when they are asked for.
/** @import { Place, Stack, Tally } from "viewer/data/model.js" */
import { entry, groupBy, sum } from "viewer/base/collections.js";
import { framesOf } from "viewer/data/names.js";

/** @typedef {{ key: string, label: string, isInlined: boolean, place: Place }} Step */
/** @typedef {{ steps: Step[], events: number }} Path */

export class CallNode {
	/** @type {CallNode[] | undefined} */
	#children;

	/**
	 * @param {CallNode | null} parent
	 * @param {Path[]} paths all that go through it, the heaviest first
	 */
	constructor(parent, paths) {
		this.parent = parent;
		this.paths = paths;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		/** Null at the root. */
		this.step = parent ? paths[0].steps[parent.depth] : null;
		this.label = this.step?.label ?? "all";
		this.events = sum(paths, (path) => path.events);
	}

	/** The heaviest first. */
	get children() {
		if (!this.#children) {
			const deeper = this.paths.filter((path) => path.steps.length > this.depth);
			const groups = groupBy(deeper, (path) => path.steps[this.depth].key);
			this.#children = [...groups.values()]
				.map((paths) => new CallNode(this, paths))
				.sort((a, b) => b.events - a.events);
		}
		return this.#children;
	}

	/**
	 * From below the root down to itself.
	 * @returns {CallNode[]}
	 */
	get lineage() {
		return this.parent ? [...this.parent.lineage, this] : [];
	}

	/**
	 * Goes down as far as the labels lead.
	 * @param {string[]} labels
	 */
	descend(labels) {
		/** @type {CallNode} */
		let node = this;
		for (const label of labels) {
			const child = node.children.find((candidate) => candidate.label === label);
			if (!child) break;
			node = child;
		}
		return node;
	}
}

/**
 * Innermost first.
 * @param {Place} place
 * @returns {Step[]}
 */
function stepsAt(place) {
	const { func } = place;
	const inlined = framesOf(place.frame).flatMap(({ inlined: label }) =>
		label ? [{ key: `+${label}`, label, isInlined: true, place }] : [],
	);
	return [...inlined, { key: String(func.number), label: func.label, isInlined: false, place }];
}

/**
 * @param {Tally[]} tallies
 * @param {boolean} isInverted so the sampled functions are at the root, and their callers below
 */
export function callTree(tallies, isInverted) {
	/** @type {Map<Place, Step[]>} */
	const known = new Map();
	const paths = [...groupBy(tallies, (tally) => tally.stack)].map(([leaf, own]) => {
		const steps = [];
		for (let /** @type {Stack | null} */ stack = leaf; stack; stack = stack.caller) {
			const { place } = stack;
			steps.push(...entry(known, place, () => stepsAt(place)).slice(stack.isContext ? -1 : 0));
		}
		return { steps: isInverted ? steps : steps.reverse(), events: sum(own, (tally) => tally.events) };
	});
	return new CallNode(
		null,
		paths.sort((a, b) => b.events - a.events),
	);
}
