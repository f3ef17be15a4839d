// Source, instructions and flow graph. A choice in one shows in the others.
/** @import { Instruction, Listing, Scope } from "viewer/data/model.js" */
/** @import { Line, Section } from "viewer/data/source.js" */
import { html, setChildren } from "viewer/base/dom.js";
import { hex } from "viewer/base/format.js";
import { amendRoute } from "viewer/base/route.js";
import { hottestOf } from "viewer/data/listing.js";
import { describeInstruction, instructionColumns, instructionRows } from "viewer/views/code/instructions.js";
import { sourcePane } from "viewer/views/code/source.js";
import { FlowGraph } from "viewer/widgets/flow_graph.js";
import { Grid } from "viewer/widgets/grid.js";

/**
 * @param {Scope} scope
 * @param {Listing} listing
 * @param {Section[]} sections
 * @param {Instruction | undefined} first the one to select
 */
export function codePanes(scope, listing, sections, first) {
	/** @type {Instruction | undefined} */
	let selected;
	/** The instructions of the selected line. */
	let marked = new Set();
	const onRest = () => selected && amendRoute({ address: hex(selected.address), line: undefined, inlined: undefined });
	const details = html("div", { class: "details", role: "status" });
	/** @type {Grid<Instruction>} */
	const grid = new Grid({
		label: "instructions",
		columns: instructionColumns(scope, listing.func),
		rows: instructionRows(scope, listing),
		rowStyle: (row) =>
			[
				row.block?.first === row && "starts-block",
				listing.blocks.length && !row.block && "unseen",
				marked.has(row) && "marked",
			]
				.filter(Boolean)
				.join(" "),
		onMove: (instruction) => select(instruction),
		onRest,
	});
	const source = sourcePane(scope, listing, sections, {
		onMove: (line) => select(hottestOf(line.instructions), line),
		onRest,
	});
	const flow = new FlowGraph(listing, (block) => select(block.first));

	/**
	 * @param {Instruction | undefined} instruction
	 * @param {Line} [line] if that is what the reader chose
	 */
	function select(instruction, line) {
		if (!instruction) return;
		selected = instruction;
		marked = new Set((line ?? source.follow(instruction))?.instructions);
		grid.select(instruction);
		grid.restyle();
		flow.select(instruction.block);
		setChildren(details, describeInstruction(scope, instruction));
	}

	flow.element.addEventListener("click", onRest);
	flow.element.addEventListener("keyup", onRest);
	grid.element.classList.add("main");
	select(first);
	return {
		source: source.content,
		instructions: [grid.element, details],
		flow: listing.blocks.length ? [flow.element] : [],
	};
}
