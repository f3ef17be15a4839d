// A function's instructions, with their blocks and samples.
/** @import { Block, Func, Instruction, Listing, Profile, Scope } from "viewer/data/model.js" */
/** @import { Loop, Pack } from "viewer/data/schema.js" */
import { greatest, maximum, ratio, sum } from "viewer/base/collections.js";
import { hotBy } from "viewer/data/hot.js";
import { hasPart, loadPart, rowAt, rowsOf } from "viewer/data/parts.js";
import { flowEventOf } from "viewer/data/scope.js";

/**
 * @param {Profile} profile
 * @param {Func} func
 */
export async function loadInstructions(profile, func) {
	/** @type {Instruction[]} */
	const instructions = [];
	if (func.pack === null) return instructions;
	const pack = await loadPart(profile.build, "code", func.pack);
	let end = 0;
	for (const run of rowsOf(pack.runs)) {
		end += run.length;
		if (run.function !== func.number) continue;
		let address = BigInt(run.address);
		for (const { size, text, frame, callee, shape = null } of rowsOf(pack.instructions).slice(end - run.length, end)) {
			instructions.push({
				address,
				size,
				text,
				frame: rowAt(profile.frames, frame),
				callee: rowAt(profile.functions, callee),
				shape,
				block: null,
				samples: 0,
				events: 0,
				totalEvents: 0,
			});
			address += BigInt(size);
		}
	}
	return instructions;
}

/**
 * The position of the last instruction that starts at or before an address; else 0.
 * @param {Instruction[]} instructions
 * @param {bigint} address
 */
function positionOf(instructions, address) {
	let [low, high] = [0, instructions.length];
	while (high - low > 1) {
		const middle = (low + high) >> 1;
		if (instructions[middle].address <= address) low = middle;
		else high = middle;
	}
	return low;
}

/**
 * @param {Listing} listing
 * @param {bigint} address
 */
export function instructionAt({ instructions }, address) {
	const found = instructions.at(positionOf(instructions, address));
	return found && address >= found.address && address < endOf(found) ? found : undefined;
}

/** @param {{ address: bigint, size: number }} span */
export function endOf(span) {
	return span.address + BigInt(span.size);
}

/**
 * @param {Scope} scope
 * @param {Pack} pack
 * @param {readonly Loop[]} loops
 * @param {Listing} listing
 */
function addBlocks(scope, pack, loops, { func, instructions, blocks }) {
	const [{ profile }, event] = [scope, flowEventOf(scope)];
	let end = 0;
	for (const row of rowsOf(pack.blocks)) {
		end += row.edges;
		if (row.function !== func.number || row.event !== event.number) continue;
		const address = BigInt(row.address);
		const own = instructions.slice(
			positionOf(instructions, address),
			positionOf(instructions, address + BigInt(row.size - 1)) + 1,
		);
		const edges = rowsOf(pack.edges)
			.slice(end - row.edges, end)
			.map(({ to, weight }) => ({ to: profile.places[to], weight }));
		const block = { ...row, address, edges, loop: rowAt(loops, row.loop), first: own[0], last: own[own.length - 1] };
		for (const instruction of own) instruction.block = block;
		blocks.push(block);
	}
}

/**
 * @param {Scope} scope
 * @param {Listing} listing
 */
function addSamples({ tallies, contexts }, listing) {
	const hot = hotBy(tallies.length ? [...tallies, ...contexts] : [], ({ func, address }) =>
		func === listing.func ? instructionAt(listing, address) : undefined,
	);
	for (const [instruction, { samples, events, totalEvents }] of hot) {
		if (instruction) Object.assign(instruction, { samples, events, totalEvents });
	}
}

/** @param {Profile} profile */
async function loadLoops({ build }) {
	return hasPart(build, "loops") ? rowsOf((await loadPart(build, "loops")).loops) : [];
}

/**
 * The heaviest first.
 * @param {Scope} scope
 */
export async function loopsOf(scope) {
	const [{ profile }, event] = [scope, flowEventOf(scope)];
	return (await loadLoops(profile))
		.flatMap((loop) =>
			loop.start !== null && loop.event === event.number ? [{ ...loop, place: profile.places[loop.start] }] : [],
		)
		.sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
}

/**
 * @param {Scope} scope
 * @param {Func} func
 */
export async function loadListing(scope, func) {
	const [{ profile }, event] = [scope, flowEventOf(scope)];
	/** @type {Listing} */
	const listing = { func, instructions: [], blocks: [], loops: [], cycles: [] };
	if (func.pack === null) return listing;
	const pack = await loadPart(profile.build, "code", func.pack);
	listing.instructions = await loadInstructions(profile, func);
	listing.loops = (await loopsOf(scope)).filter(({ place }) => place.func === func);
	addBlocks(scope, pack, await loadLoops(profile), listing);
	addSamples(scope, listing);
	for (const row of rowsOf(pack.cycles)) {
		if (row.function === func.number && row.event === event.number) listing.cycles[row.bin] = row.count;
	}
	return listing;
}

/**
 * The block that an instruction ends, if it does.
 * @param {Instruction} instruction
 */
export function blockEndedBy(instruction) {
	return instruction.block?.last === instruction ? instruction.block : null;
}

/** @param {Block} block */
export function takenWeight(block) {
	return sum(block.edges, (edge) => edge.weight);
}

/** @param {Block | null} block */
export function takenShare(block) {
	return block?.isConditional ? ratio(takenWeight(block), block.weight) : null;
}

/**
 * By its samples, with those of what it calls; and among equals by its runs.
 * @param {Instruction[]} instructions
 */
export function hottestOf(instructions) {
	const most = maximum(instructions, ({ totalEvents }) => totalEvents);
	return greatest(
		instructions.filter(({ totalEvents }) => totalEvents === most),
		({ block }) => block?.weight ?? 0,
	);
}
