// The source lines that a function's code comes from: its own, then each inlined function's.
/** @import { Frame, Instruction, Listing, Name, Profile } from "viewer/data/model.js" */
import { entry, sum } from "viewer/base/collections.js";
import { framesOf } from "viewer/data/names.js";
import { hasPart, loadPart, rowsOf } from "viewer/data/parts.js";

const LINES_AROUND = 3;

/**
 * @typedef {object} Line
 * @property {number} number
 * @property {string | null} text
 * @property {number} indentation which all the lines of its section have
 * @property {Instruction[]} instructions with those that were inlined at it
 * @property {number} run the sum of their weights
 * @property {number} totalEvents
 */

/**
 * The lines of one function in one file.
 * @typedef {{ inlined: Name | null, file: string, hasText: boolean, lines: Line[] }} Section
 */

/** @param {Pick<Frame, "inlined" | "file">} frame */
export function sectionKey({ inlined, file }) {
	return `${inlined?.name ?? ""}\n${file}`;
}

/**
 * The lines that the page has of a file, by their numbers.
 * @param {Profile} profile
 * @param {string} file
 */
export async function loadTexts(profile, file) {
	const which = profile.texts.indexOf(file);
	const rows = hasPart(profile.build, "source", which)
		? rowsOf((await loadPart(profile.build, "source", which)).lines)
		: [];
	return new Map(rows.map((row) => [row.line, row.text]));
}

/** @param {Listing} listing */
function groupByLine(listing) {
	/** @type {Map<string, { inlined: Name | null, file: string, lines: Map<number, Set<Instruction>> }>} */
	const sections = new Map();
	for (const instruction of listing.instructions) {
		for (const { inlined, file, line } of framesOf(instruction.frame)) {
			if (!file || !line) continue;
			const { lines } = entry(sections, sectionKey({ inlined, file }), () => ({ inlined, file, lines: new Map() }));
			entry(lines, line, () => new Set()).add(instruction);
		}
	}
	return [...sections.values()];
}

/**
 * @param {Map<number, Set<Instruction>>} code by line
 * @param {Map<number, string>} texts
 * @returns {Line[]}
 */
function linesOf(code, texts) {
	const numbers = new Set(code.keys());
	for (const line of code.keys()) {
		for (let near = line - LINES_AROUND; near <= line + LINES_AROUND; near++) {
			if (texts.has(near)) numbers.add(near);
		}
	}
	const depths = [...numbers].map((number) => texts.get(number)?.search(/\S/) ?? -1).filter((depth) => depth >= 0);
	const indentation = depths.reduce((a, b) => Math.min(a, b), Infinity);
	return [...numbers]
		.sort((a, b) => a - b)
		.map((number) => {
			const instructions = [...(code.get(number) ?? [])];
			return {
				number,
				text: texts.get(number) ?? null,
				indentation,
				instructions,
				run: sum(instructions, (instruction) => instruction.block?.weight ?? 0),
				totalEvents: sum(instructions, (instruction) => instruction.totalEvents),
			};
		});
}

/**
 * @param {Profile} profile
 * @param {Listing} listing
 * @returns {Promise<Section[]>}
 */
export async function loadSource(profile, listing) {
	/** @type {Map<string, Promise<Map<number, string>>>} */
	const files = new Map();
	const sections = await Promise.all(
		groupByLine(listing).map(async ({ inlined, file, lines }) => {
			const texts = await entry(files, file, () => loadTexts(profile, file));
			return { inlined, file, hasText: texts.size > 0, lines: linesOf(lines, texts) };
		}),
	);
	/** @param {Section} section */
	const heat = (section) => sum(section.lines, (line) => (listing.blocks.length ? line.run : line.totalEvents));
	return sections.sort((a, b) => Number(a.inlined !== null) - Number(b.inlined !== null) || heat(b) - heat(a));
}
