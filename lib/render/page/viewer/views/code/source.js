// The pane of a function's source lines. A line's heat includes all that was inlined at it.
/** @import { Instruction, Listing, Scope } from "viewer/data/model.js" */
/** @import { Line, Section } from "viewer/data/source.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { sum } from "viewer/base/collections.js";
import { fileName } from "viewer/base/format.js";
import { framesOf } from "viewer/data/names.js";
import { sectionKey } from "viewer/data/source.js";
import { countColumn, shareColumn } from "viewer/widgets/columns.js";
import { Banner, Grid } from "viewer/widgets/grid.js";
import { note } from "viewer/widgets/notes.js";

/** @param {Section} section */
function rowsOf({ inlined, file, hasText, lines }) {
	const title = `${inlined ? `${inlined}, inlined from ` : ""}${fileName(file)}${hasText ? "" : " (no text)"}`;
	return [
		new Banner(title),
		...lines.flatMap((line, position) =>
			hasText && position && line.number > lines[position - 1].number + 1 ? [new Banner("…"), line] : [line],
		),
	];
}

/**
 * @param {Scope} scope
 * @param {Listing} listing
 * @returns {Column<Line>[]}
 */
function columnsOf({ events, event }, { instructions }) {
	const run = sum(instructions, (instruction) => instruction.block?.weight ?? 0);
	return [
		run
			? shareColumn("run", (line) => (line.run ? line.run / run : null), {
					hint: "of the instructions that this function ran",
				})
			: shareColumn("share", (line) => (line.totalEvents ? line.totalEvents / events : null), {
					hint: `of ${event.label}`,
				}),
		countColumn("line", (line) => line.number, { format: String, style: "faint" }),
		{ title: "text", value: (line) => line.text },
	];
}

/**
 * @param {Scope} scope
 * @param {Listing} listing
 * @param {Section[]} sections
 * @param {{ onMove: (line: Line) => void, onRest: () => void }} listeners
 */
export function sourcePane(scope, listing, sections, listeners) {
	const byKey = new Map(sections.map((section) => [sectionKey(section), section]));
	const grid = new Grid({
		label: "source",
		columns: columnsOf(scope, listing),
		rows: sections.flatMap(rowsOf),
		...listeners,
	});

	/**
	 * Selects the innermost line of the user's own that it comes from, or else its innermost.
	 * @param {Instruction} instruction
	 */
	function follow(instruction) {
		const frames = framesOf(instruction.frame);
		const frame = frames.find((level) => level.isOwn) ?? frames.at(0);
		const line = frame && byKey.get(sectionKey(frame))?.lines.find(({ number }) => number === frame.line);
		grid.select(line);
		return line;
	}
	const lacksText = !sections.some((section) => section.hasText);
	return {
		content: sections.length ? [lacksText && note("The page lacks the text of these lines."), grid.element] : [],
		follow,
	};
}
