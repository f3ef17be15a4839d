// What each of a function's lines cost in the two builds.
/** @import { Pair } from "viewer/data/comparison/alignment.js" */
/** @import { Frame, Instruction, Profile } from "viewer/data/model.js" */
import { entry, greatest, groupBy } from "viewer/base/collections.js";
import { lineLabel } from "viewer/base/format.js";
import { ownFrame } from "viewer/data/names.js";
import { loadTexts } from "viewer/data/source.js";

/**
 * @typedef {object} LineChange
 * @property {Frame} frame the new build's, unless the line is gone
 * @property {boolean} isGone
 * @property {number} base with all that it calls
 * @property {number} new
 * @property {Pair[]} pairs
 * @property {string | null} text
 */

/** @param {Instruction | null} instruction */
function lineOf(instruction) {
	const frame = ownFrame(instruction?.frame ?? null);
	return frame?.file && frame.line ? frame : null;
}

/**
 * An edit moves the lines below it, so each of the base's goes by the new line that has most of its instructions.
 * @param {Pair[]} pairs
 */
function movedLines(pairs) {
	const votes = pairs.filter((pair) => lineOf(pair.base) && lineOf(pair.new));
	return new Map(
		[...groupBy(votes, (pair) => lineLabel(lineOf(pair.base)))].map(([label, own]) => {
			const targets = groupBy(own, (pair) => lineLabel(lineOf(pair.new))).values();
			const best = greatest(targets, (all) => all.length + all.filter((pair) => pair.isSame).length * own.length);
			return [label, lineOf(best?.[0].new ?? null)];
		}),
	);
}

/** @param {Pair} pair */
export function changeOfPair(pair) {
	return (pair.new?.totalEvents ?? 0) - (pair.base?.totalEvents ?? 0);
}

/**
 * Those that cost anything, the greatest change first.
 * @param {Profile} profile the new build's
 * @param {Pair[]} pairs
 */
export async function lineChanges(profile, pairs) {
	const moved = movedLines(pairs);
	/** @type {Map<string, LineChange>} */
	const lines = new Map();
	for (const pair of pairs) {
		for (const build of /** @type {const} */ (["new", "base"])) {
			const own = lineOf(pair[build]);
			if (!own) continue;
			const present = build === "new" ? own : moved.get(lineLabel(own));
			const frame = present ?? own;
			const line = entry(lines, `${lineLabel(frame)} ${!present}`, () => ({
				frame,
				isGone: !present,
				base: 0,
				new: 0,
				pairs: [],
				text: null,
			}));
			line[build] += pair[build]?.totalEvents ?? 0;
			line.pairs.push(pair);
		}
	}
	const costly = [...lines.values()].filter((line) => line.base || line.new);
	for (const [file, own] of groupBy(
		costly.filter((line) => !line.isGone),
		(line) => line.frame.file ?? "",
	)) {
		const texts = await loadTexts(profile, file);
		for (const line of own) line.text = texts.get(line.frame.line)?.trim() ?? null;
	}
	return costly.sort((a, b) => Math.abs(b.new - b.base) - Math.abs(a.new - a.base) || b.new - a.new);
}
