// The call chains of samples as a tree, of one build or of two.
/** @import { Build, Frame, Func, Name, Place, Scope, Stack } from "viewer/data/model.js" */
import { entry, groupBy, sum } from "viewer/base/collections.js";
import { framesOf } from "viewer/data/names.js";

/**
 * One real or inlined function in a chain. `frame` is the line that it had reached.
 * @typedef {{ key: string, name: Name, isInlined: boolean, place: Place, frame: Frame | null }} Step
 */
/** @typedef {(func: Func) => Pick<Step, "key" | "name">} Naming */
/** @typedef {{ steps: Step[], build: Build, samples: number, events: number }} Path */

export class CallNode {
	/** @type {CallNode[] | undefined} */
	#children;

	/**
	 * @param {CallNode | null} parent
	 * @param {Path[]} paths all that go through it: the new build's first, and then the heaviest
	 */
	constructor(parent, paths) {
		this.parent = parent;
		this.paths = paths;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		/** Null at the root. */
		this.step = parent ? paths[0].steps[parent.depth] : null;
		this.label = this.step?.name.label ?? "all";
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
	 * What a link calls it. Siblings of one label are numbered, in an order that holds in the next run.
	 * @returns {string}
	 */
	get id() {
		const alike = this.parent?.children.filter(({ label }) => label === this.label) ?? [];
		/** @param {CallNode} node */
		const order = ({ step }) =>
			`${step?.name.name} ${step?.isInlined} ${step?.place.func.objectName} ${step?.place.func.start}`;
		const earlier = alike.filter((other) => order(other) < order(this)).length;
		return earlier ? `${this.label}#${earlier + 1}` : this.label;
	}

	/**
	 * Goes down as far as the ids lead.
	 * @param {string[]} ids
	 */
	descend(ids) {
		/** @type {CallNode} */
		let node = this;
		for (const id of ids) {
			const child = node.children.find((candidate) => id.startsWith(candidate.label) && candidate.id === id);
			if (!child) break;
			node = child;
		}
		return node;
	}

	/** @param {Build} build */
	tallyOf(build) {
		const paths = this.paths.filter((path) => path.build === build);
		return { samples: sum(paths, (path) => path.samples), events: sum(paths, (path) => path.events) };
	}
}

/**
 * Innermost first.
 * @param {Place} place
 * @param {Naming} naming
 * @returns {Step[]}
 */
function stepsAt(place, naming) {
	const { func } = place;
	const frames = framesOf(place.frame);
	const inlined = frames.flatMap((frame) =>
		frame.inlined ? [{ key: `+${frame.inlined.name}`, name: frame.inlined, isInlined: true, place, frame }] : [],
	);
	return [...inlined, { ...naming(func), isInlined: false, place, frame: frames.at(-1) ?? null }];
}

/**
 * @param {Scope} scope
 * @param {Naming} naming
 * @param {boolean} isInverted
 * @returns {Path[]}
 */
function pathsOf({ profile, tallies, contexts }, naming, isInverted) {
	/** @type {Map<Place, Step[]>} */
	const known = new Map();
	const paths = [...groupBy(contexts.length ? contexts : tallies, (tally) => tally.stack)].map(([leaf, own]) => {
		const steps = [];
		for (let /** @type {Stack | null} */ stack = leaf; stack; stack = stack.caller) {
			const { place } = stack;
			steps.push(...entry(known, place, () => stepsAt(place, naming)).slice(stack.isContext ? -1 : 0));
		}
		return {
			steps: isInverted ? steps : steps.reverse(),
			build: profile.build,
			samples: sum(own, (tally) => tally.samples),
			events: sum(own, (tally) => tally.events),
		};
	});
	return paths.sort((a, b) => b.events - a.events);
}

/** @type {Naming} */
function nameAsItself(func) {
	return { key: String(func.number), name: func };
}

/** @type {Naming} */
function nameAsCompared(func) {
	const unnamed = `${func.subject} (${func.objectName})`;
	return {
		key: `${func.subjectObject}\n${func.subject}`,
		name: func.isNamed ? func : { name: unnamed, label: unnamed },
	};
}

/**
 * @param {Scope[]} scopes one; or the new build's and the base's, whose functions are matched as `pebt diff` does
 * @param {boolean} isInverted so the sampled functions are at the root, and their callers below
 */
export function callTree(scopes, isInverted) {
	const naming = scopes.length > 1 ? nameAsCompared : nameAsItself;
	return new CallNode(
		null,
		scopes.flatMap((scope) => pathsOf(scope, naming, isInverted)),
	);
}
