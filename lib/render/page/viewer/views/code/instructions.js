// The pane of a function's instructions, and the line that describes the selected one.
/** @import { Block, Func, Instruction, Listing, Part, Scope } from "viewer/data/model.js" */
/** @import { Loop } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { ratio } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { amount, counted, decimal, hex, lineLabel, percent } from "viewer/base/format.js";
import { blockEndedBy, endOf, takenShare } from "viewer/data/listing.js";
import { framesOf, outermost, partAt, placeLabel } from "viewer/data/names.js";
import { hasTotals } from "viewer/data/scope.js";
import { countColumn, meanColumn, nameColumn, rateColumn, shareColumn } from "viewer/widgets/columns.js";
import { Banner } from "viewer/widgets/grid.js";
import { functionLink, placeLink } from "viewer/widgets/links.js";

const TARGETS_SHOWN = 6;
const DEEPEST_BARS = 4;

/**
 * In a narrow column, a C++ name would show nothing but its namespace.
 * @param {string | null} name
 */
function unqualified(name) {
	return name?.replace(/^[^(]*::/, "") ?? null;
}

/**
 * A bare number from another file would be taken for a line of the function's own.
 * @param {Func} func
 * @param {Instruction} instruction
 */
function lineIn(func, instruction) {
	const frame = outermost(instruction.frame);
	return frame?.line && frame.file === func.frame?.file ? frame.line : null;
}

/**
 * @param {Func} func
 * @param {Part} part
 */
function partLabel(func, { start, isCold }) {
	return isCold ? "its cold part" : start === func.start ? "its main part" : "another copy of it";
}

/** @param {Loop} loop */
function loopLabel({ mean_trips: trips, cycles, depth }) {
	const facts = [
		trips === null ? "never seen entered" : `${decimal(trips)} trips`,
		cycles !== null && `${decimal(cycles)} cycles a trip`,
	];
	return `${depth > 1 ? "inner loop" : "loop"}: ${facts.filter(Boolean).join(", ")}`;
}

/**
 * The instructions, with a banner at the start of each part and loop, and wherever code is left out.
 * @param {Scope} scope
 * @param {Listing} listing
 */
export function instructionRows({ profile }, { func, instructions }) {
	/** @type {(Instruction | Banner)[]} */
	const rows = [];
	/** @type {Part | undefined} */
	let part;
	let next = 0n;
	/** @param {bigint} address */
	const skipTo = (address) => {
		if (part && address > next)
			rows.push(new Banner(`… ${counted(Number(address - next), "byte")} in which nothing was seen`));
	};
	const leavePart = () => part && skipTo(part.start + BigInt(part.size));
	for (const instruction of instructions) {
		const { address, block } = instruction;
		if (partAt(func, address) !== part) {
			leavePart();
			part = partAt(func, address);
			next = part?.start ?? address;
			if (part && func.parts.length > 1) rows.push(new Banner(partLabel(func, part)));
		}
		skipTo(address);
		if (block?.loop && block.loop.start !== null && profile.places[block.loop.start].address === address)
			rows.push(new Banner(`↻ ${loopLabel(block.loop)}`));
		rows.push(instruction);
		next = endOf(instruction);
	}
	leavePart();
	return rows;
}

/**
 * With the name of the function that it calls, in place of the address.
 * @param {Instruction} instruction
 */
export function instructionText({ text, callee, size }) {
	if (text === null) return size > 1 ? `(no code for ${size} bytes)` : "(no code)";
	return callee?.isNamed ? text.replace(/0x\w+$/, () => callee.label) : text;
}

/**
 * To where it went most, or else to what it calls.
 * @param {Instruction} instruction
 */
function targetLink(instruction) {
	const edge = blockEndedBy(instruction)?.edges.at(0);
	if (instruction.callee) return functionLink(instruction.callee);
	return edge ? placeLink(edge.to) : null;
}

/**
 * A block's count is shown once, and its bar goes on beside all its instructions.
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Instruction | null} instructionOf
 * @returns {Column<Row>}
 */
export function blockCountColumn(title, instructionOf) {
	/** @param {Row} row */
	const count = (row) => {
		const instruction = instructionOf(row);
		return instruction?.block?.first === instruction ? (instruction?.block?.count ?? null) : null;
	};
	return countColumn(title, count, {
		heat: (row) => instructionOf(row)?.block?.weight ?? 0,
		hint: "the times that its block was seen to run",
	});
}

/**
 * @param {Scope} scope
 * @param {Func} func
 * @returns {Column<Instruction>[]}
 */
export function instructionColumns(scope, func) {
	const { events, event } = scope;
	/** @type {(measure: (block: Block) => number | null) => (row: Instruction) => number | null} */
	const atBranch = (measure) => (row) => {
		const block = blockEndedBy(row);
		return block && measure(block);
	};
	return [
		blockCountColumn("count", (row) => row),
		shareColumn(hasTotals(scope) ? "total" : "share", (row) => (row.totalEvents ? row.totalEvents / events : null), {
			hint: `of ${event.label}${hasTotals(scope) ? ", with all that it calls" : ""}`,
		}),
		countColumn("line", (row) => lineIn(func, row), {
			format: String,
			style: "faint",
			hint: "in this function's own source",
		}),
		{ title: "address", value: (row) => hex(row.address), style: "faint" },
		{
			title: "",
			value: ({ block }) => (block?.loop ? "│".repeat(Math.min(block.loop.depth, DEEPEST_BARS)) : null),
			style: "loops",
		},
		nameColumn("instruction", instructionText, { link: targetLink, cut: { narrowest: 28, widest: 48 } }),
		rateColumn("taken", atBranch(takenShare)),
		countColumn(
			"missed",
			atBranch((block) => block.mispredicts),
			{ hint: "mispredicts, of the times that it was taken" },
		),
		meanColumn(
			"cycles",
			atBranch((block) => ratio(block.total_cycles, block.timed)),
			{ hint: "of its block, where that was a whole range" },
		),
		countColumn("samples", (row) => (event.hasBranches || event.isExact ? null : row.samples || null)),
		nameColumn("inlined", (row) => unqualified(row.frame?.inlined?.label ?? null), {
			style: "faint",
			cut: { narrowest: 8, widest: 60 },
		}),
	];
}

/**
 * Its whole text, every level of inlining, and where it went.
 * @param {Scope} scope
 * @param {Instruction} instruction
 */
export function describeInstruction({ event }, instruction) {
	const block = blockEndedBy(instruction);
	const edges = block?.edges ?? [];
	const origin = framesOf(instruction.frame).map(
		(frame) => `${lineLabel(frame) ?? "?"}${frame.inlined ? ` in ${frame.inlined.label}` : ""}`,
	);
	return [
		html("b", {}, `${hex(instruction.address)} ${instructionText(instruction)}`),
		instruction.samples > 0 &&
			html("span", {}, event.isExact ? amount(instruction.events, event) : counted(instruction.samples, "sample")),
		...edges
			.slice(0, TARGETS_SHOWN)
			.map(({ to, weight }) =>
				html(
					"span",
					{},
					`${percent(weight / (block?.weight || 1))} to `,
					html("a", { href: placeLink(to) }, placeLabel(to)),
				),
			),
		edges.length > TARGETS_SHOWN && html("span", {}, `and ${edges.length - TARGETS_SHOWN} more`),
		Boolean(block?.mispredicts) &&
			html("span", {}, `mispredicted ${percent(Number(block?.mispredicts) / Number(block?.predictions))} of taken`),
		origin.length > 0 && html("span", { class: "faint" }, origin.join(", inlined at ")),
	];
}
