// The instructions that a link points at.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Frame, Func, Instruction, Listing, Profile } from "viewer/data/model.js" */
import { hex, lineLabel } from "viewer/base/format.js";
import { instructionAt, loadInstructions } from "viewer/data/listing.js";
import { framesOf, isCalled, parseAddress, partAt } from "viewer/data/names.js";

/**
 * A link may be older than the build, so `remark` says what of it was not found.
 * @typedef {{ instructions: Instruction[], remark: string | null }} Aim
 */

/**
 * @param {Listing} listing
 * @param {string} text
 * @returns {Aim}
 */
function aimAtAddress(listing, text) {
	const address = parseAddress(text);
	const found = address === null ? undefined : instructionAt(listing, address);
	if (found) {
		const remark = found.address === address ? null : `${text} is inside the instruction at ${hex(found.address)}.`;
		return { instructions: [found], remark };
	}
	const isInside = address !== null && partAt(listing.func, address);
	return missed(
		listing,
		isInside
			? `Nothing was seen at ${text}, so the page lacks that code.`
			: `${text} is not in this function; the link may be for another build.`,
	);
}

/**
 * @param {Listing} listing
 * @param {string} reason
 * @returns {Aim}
 */
function missed({ instructions }, reason) {
	return { instructions, remark: `${reason} Another instruction is selected.` };
}

/**
 * @param {Listing} listing
 * @param {(frame: Frame) => boolean} isWanted
 * @param {string} what
 * @returns {Aim}
 */
function aimAtFrames(listing, isWanted, what) {
	const instructions = listing.instructions.filter(({ frame }) => framesOf(frame).some(isWanted));
	return instructions.length
		? { instructions, remark: null }
		: missed(listing, `None of the code here is from ${what}.`);
}

/**
 * @param {Frame} frame
 * @param {string} line such as "main.c:12"
 */
function isAt(frame, line) {
	return lineLabel(frame) === line || `${frame.file}:${frame.line}` === line;
}

/**
 * Among functions of one name, those that have a link's line.
 * @template Item
 * @param {Profile} profile
 * @param {Item[]} items
 * @param {(item: Item) => Func | null} funcOf
 * @param {string | undefined} line
 */
export async function withLine(profile, items, funcOf, line) {
	const found = [];
	for (const item of line ? items : []) {
		const func = funcOf(item);
		const instructions = func ? await loadInstructions(profile, func) : [];
		if (instructions.some(({ frame }) => framesOf(frame).some((level) => line && isAt(level, line)))) found.push(item);
	}
	return found;
}

/**
 * @param {Listing} listing
 * @param {Route} route
 * @returns {Aim}
 */
export function aimOf(listing, { address, line, inlined }) {
	if (address) return aimAtAddress(listing, address);
	if (line) return aimAtFrames(listing, (frame) => isAt(frame, line), line);
	if (inlined)
		return aimAtFrames(listing, (frame) => frame.inlined !== null && isCalled(frame.inlined, inlined), inlined);
	return { instructions: listing.instructions, remark: null };
}
