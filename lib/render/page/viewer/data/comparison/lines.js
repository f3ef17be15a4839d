// What each of a function's lines cost in the two builds.
/** @import { Pair } from "viewer/data/comparison/alignment.js" */
/** @import { CodeLine } from "viewer/data/comparison/moved_lines.js" */
/** @import { Sides } from "viewer/data/comparison/sides.js" */
/** @import { Build, Frame, Profile } from "viewer/data/model.js" */
import { entry, sum } from "viewer/base/collections.js";
import { fileName } from "viewer/base/format.js";
import { movedLines } from "viewer/data/comparison/moved_lines.js";
import { framesOf } from "viewer/data/names.js";
import { loadTexts } from "viewer/data/source.js";

/**
 * @typedef {object} LineChange
 * @property {Frame} frame the new build's, unless the line is gone
 * @property {boolean} isGone
 * @property {number} base with all that it calls or inlines
 * @property {number} new
 * @property {Pair[]} pairs
 * @property {string | null} text
 */
/** @typedef {CodeLine & { frame: Frame, pairs: Pair[] }} Line */

/**
 * One build's lines of the function itself, and of each of the user's functions that was inlined into it.
 * @param {Profile} profile
 * @param {Build} build
 * @param {Pair[]} pairs
 */
async function sectionsOf(profile, build, pairs) {
	/** @type {Map<string, Map<number, Line>>} */
	const sections = new Map();
	for (const pair of pairs) {
		const instruction = pair[build];
		for (const frame of framesOf(instruction?.frame ?? null)) {
			if (!instruction || !frame.file || !frame.line || (frame.inlined && !frame.isOwn)) continue;
			const lines = entry(sections, `${frame.inlined?.name} ${fileName(frame.file)}`, () => new Map());
			const line = entry(lines, frame.line, () => ({
				number: frame.line,
				text: null,
				instructions: [],
				frame,
				pairs: [],
			}));
			if (line.pairs.at(-1) === pair) continue;
			line.instructions.push(instruction);
			line.pairs.push(pair);
		}
	}
	/** @type {Map<string, Promise<Map<number, string>>>} */
	const files = new Map();
	for (const line of [...sections.values()].flatMap((lines) => [...lines.values()])) {
		const file = line.frame.file ?? "";
		line.text = (await entry(files, file, () => loadTexts(profile, file))).get(line.number)?.trim() ?? null;
	}
	return new Map([...sections].map(([key, lines]) => [key, [...lines.values()].sort((a, b) => a.number - b.number)]));
}

/**
 * @param {Line} shown
 * @param {Line | undefined} base
 * @param {Line | undefined} fresh
 * @returns {LineChange}
 */
function changeOfLine({ frame, text }, base, fresh) {
	const [before, after] = [base, fresh].map((line) => sum(line?.instructions ?? [], ({ totalEvents }) => totalEvents));
	return { frame, text, isGone: !fresh, base: before, new: after, pairs: (fresh ?? base)?.pairs ?? [] };
}

/**
 * @param {Line[]} base
 * @param {Line[]} fresh
 */
function changesOfSection(base, fresh) {
	const moved = movedLines(base, fresh);
	const former = new Map(base.map((line) => [moved.get(line.number), line]));
	return [
		...fresh.map((line) => changeOfLine(line, former.get(line.number), line)),
		...base.filter((line) => !moved.has(line.number)).map((line) => changeOfLine(line, line, undefined)),
	];
}

/**
 * Those that cost anything, the greatest change first. A function that only one build inlines would seem to be new
 * or gone, so it counts only at the line that calls it.
 * @param {Sides} sides
 * @param {Pair[]} pairs
 */
export async function lineChanges(sides, pairs) {
	const [base, fresh] = [
		await sectionsOf(sides.base.profile, "base", pairs),
		await sectionsOf(sides.new.profile, "new", pairs),
	];
	return [...new Map([...base, ...fresh])]
		.filter(([key, [{ frame }]]) => !frame.inlined || (base.has(key) && fresh.has(key)))
		.flatMap(([key]) => changesOfSection(base.get(key) ?? [], fresh.get(key) ?? []))
		.filter((line) => line.base || line.new)
		.sort((a, b) => Math.abs(b.new - b.base) - Math.abs(a.new - a.base) || b.new - a.new);
}
