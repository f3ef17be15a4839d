// The pane of a function's source lines. A line's heat includes all that was inlined at it.
/** @import { Instruction, Listing, Scope } from "viewer/data/model.js" */
/** @import { Line, Section } from "viewer/data/source.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { sum } from "viewer/base/collections.js";
import { html, setChildren } from "viewer/base/dom.js";
import { fileName } from "viewer/base/format.js";
import { ownFrame } from "viewer/data/names.js";
import { sectionKey } from "viewer/data/source.js";
import { countColumn, shareColumn } from "viewer/widgets/columns.js";
import { Banner, Grid } from "viewer/widgets/grid.js";
import { note } from "viewer/widgets/notes.js";

/** @param {Section} section */
function rowsOf({ inlined, file, hasText, lines }) {
	const title = `${inlined ? `${inlined.label}, inlined from ` : ""}${fileName(file)}${hasText ? "" : " (no text)"}`;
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
	const run = event.isExact ? 0 : sum(instructions, (instruction) => instruction.block?.weight ?? 0);
	return [
		run
			? shareColumn("run", (line) => (line.run ? line.run / run : null), {
					hint: "of the instructions that this function ran",
				})
			: shareColumn("share", (line) => (line.totalEvents ? line.totalEvents / events : null), {
					hint: `of ${event.label}, with what is known of its calls`,
				}),
		countColumn("line", (line) => line.number, { format: String, style: "faint" }),
		{ title: "text", value: (line) => line.text?.slice(line.indentation) ?? null },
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
	const details = html("div", { class: "details", role: "status" });
	/** @param {Line | null | undefined} line */
	const describe = (line) => setChildren(details, [line?.text?.trim() ?? null]);
	const grid = new Grid({
		label: "source",
		columns: columnsOf(scope, listing),
		rows: sections.flatMap(rowsOf),
		onRest: listeners.onRest,
		onMove(line) {
			describe(line);
			listeners.onMove(line);
		},
	});

	/**
	 * Selects the innermost line of the user's own that it comes from, or else its innermost.
	 * @param {Instruction} instruction
	 */
	function follow(instruction) {
		const frame = ownFrame(instruction.frame);
		const line = frame && byKey.get(sectionKey(frame))?.lines.find(({ number }) => number === frame.line);
		grid.select(line ?? undefined);
		describe(line);
		return line;
	}
	const lacksText = !sections.some((section) => section.hasText);
	return {
		content: sections.length
			? [lacksText && note("The page lacks the text of these lines."), grid.element, !lacksText && details]
			: [],
		follow,
	};
}
