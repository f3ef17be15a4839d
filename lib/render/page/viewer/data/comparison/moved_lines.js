// Which line of the base's source is which of the new one's. The base's text is seldom at hand, so this goes by code.
/** @import { Instruction } from "viewer/data/model.js" */
import { countsOf, likeness } from "viewer/base/collections.js";
import { shapeOf } from "viewer/data/comparison/alignment.js";

/** An edit moves all the lines below it by one distance, so two lines that keep theirs score this much more. */
const SAME_DISTANCE = 0.6;
const SAME_TEXT = 2;
/** Beyond this, a line is compared only with those near its place. */
const MOST_COMPARISONS = 400000;

/** @typedef {{ number: number, text: string | null, instructions: Instruction[] }} CodeLine */
/** @typedef {{ score: number, from: number, to: number, before: Chain | null }} Chain matches, from the last */

/**
 * A compiler picks other registers after any edit, so the mnemonics count apart from the whole instructions.
 * @param {CodeLine} line
 */
function describe({ number, text, instructions }) {
	const mnemonics = instructions.map((instruction) => instruction.text?.split(" ")[0]);
	return { number, text, shapes: countsOf(instructions.map(shapeOf)), mnemonics: countsOf(mnemonics) };
}

/**
 * @param {Chain | null | undefined} a
 * @param {Chain | null | undefined} b
 */
function better(a, b) {
	return (a && (!b || a.score >= b.score) ? a : b) ?? null;
}

/**
 * Matches them one to one and in order, so that the matched lines are as alike as can be.
 * @param {CodeLine[]} base by their numbers
 * @param {CodeLine[]} fresh
 * @returns {Map<number, number>} from the base's numbers to the new ones
 */
export function movedLines(base, fresh) {
	const news = fresh.map(describe);
	const reach = MOST_COMPARISONS / base.length / 2;
	/** @type {Map<number, Chain | null>} */
	const byDistance = new Map();
	/** @type {(Chain | null)[]} for each count of new lines, the best chain within so many */
	let best = [];
	for (const [position, a] of base.map(describe).entries()) {
		/** @type {typeof best} */
		const next = [null];
		for (const [count, b] of news.entries()) {
			next.push(better(next[count], best[count + 1]));
			if (Math.abs(count - (position * news.length) / base.length) > reach) continue;
			const alike =
				(likeness(a.shapes, b.shapes) + likeness(a.mnemonics, b.mnemonics)) / 2 +
				(a.text && a.text === b.text ? SAME_TEXT : 0);
			const inStep = byDistance.get(b.number - a.number);
			const isInStep = inStep && inStep.score + SAME_DISTANCE >= (best[count]?.score ?? 0);
			const before = (isInStep ? inStep : best[count]) ?? null;
			const chain = {
				score: (before?.score ?? 0) + alike + (isInStep ? SAME_DISTANCE : 0),
				from: a.number,
				to: b.number,
				before,
			};
			byDistance.set(b.number - a.number, better(inStep, chain));
			next[count + 1] = better(next[count + 1], chain);
		}
		best = next;
	}
	const moved = new Map();
	for (let chain = best.at(-1); chain; chain = chain.before) moved.set(chain.from, chain.to);
	return moved;
}
