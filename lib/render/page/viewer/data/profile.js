// Loads a build's profile.
/** @import { Build, Frame, Func, Name, Place, Profile, Stack, Tally } from "viewer/data/model.js" */
/** @import { Index, Samples } from "viewer/data/schema.js" */
import { entry, groupBy } from "viewer/base/collections.js";
import { fileName } from "viewer/base/format.js";
import { outermost } from "viewer/data/names.js";
import { loadPart, rowAt, rowsOf } from "viewer/data/parts.js";

/**
 * @param {Index} index
 * @param {Name[]} names
 */
function readFrames(index, names) {
	/** @type {Frame[]} */
	const frames = [];
	for (const { inlined, file, line, caller, isOwn } of rowsOf(index.frames)) {
		frames.push({
			inlined: rowAt(names, inlined),
			file: rowAt(names, file)?.name ?? null,
			line,
			caller: rowAt(frames, caller),
			isOwn,
		});
	}
	return frames;
}

/**
 * @param {Index} index
 * @param {string[]} texts
 * @param {Frame[]} frames
 */
function readFunctions(index, texts, frames) {
	/** @type {Func[]} */
	const functions = rowsOf(index.functions).map((row, number) => {
		const name = row.name ?? (row.size === null ? "[unnamed code]" : row.start);
		const object = rowAt(texts, row.object);
		const objectName = object ? fileName(object) : "unmapped";
		const unnamed = row.size === null ? `${objectName} (no names)` : `${name} (${objectName})`;
		return {
			...row,
			number,
			name,
			label: row.shortName ?? row.name ?? unnamed,
			isNamed: row.name !== null,
			object,
			objectName,
			start: BigInt(row.start),
			parts: row.size === null ? [] : [{ start: BigInt(row.start), size: row.size, isCold: false }],
			frame: outermost(rowAt(frames, row.frame)),
			namesakes: [],
		};
	});
	for (const { function: number, start, size, isCold } of rowsOf(index.parts)) {
		const { parts } = functions[number];
		parts.push({ start: BigInt(start), size, isCold });
		parts.sort((a, b) => Number(a.start - b.start));
	}
	for (const namesakes of groupBy(functions, (func) => func.name).values()) {
		for (const func of namesakes) func.namesakes = namesakes;
	}
	return functions;
}

/** @param {{ recording?: number, region?: number }} row */
export function regionKey({ recording, region }) {
	return region ? `${recording} ${region}` : "";
}

/**
 * @param {Samples} part
 * @param {Place[]} places
 */
function readTallies(part, places) {
	const threads = rowsOf(part.threads).map(({ tid, comm }) => ({
		id: String(tid ?? "unknown"),
		label: tid === null ? "unknown" : `${comm ?? "thread"} ${tid}`,
	}));
	/** @type {Stack[]} */
	const stacks = [];
	for (const [number, { place, caller, instruction, isContext, calls = 0 }] of rowsOf(part.stacks).entries()) {
		if (place === null) continue;
		stacks[number] = { place: places[place], caller: rowAt(stacks, caller), instruction, isContext, calls };
	}
	/** @type {Tally[]} */
	const tallies = [];
	for (const [number, row] of rowsOf(part.tallies).entries()) {
		const { event, thread, stack, samples, events } = row;
		if (event === null) continue;
		tallies[number] = { event, thread: threads[thread], stack: stacks[stack], region: regionKey(row), samples, events };
	}
	return tallies;
}

/**
 * Two events may differ in what their labels do not show, and links must tell them apart.
 * @param {Index} index
 * @param {Tally[]} tallies
 */
function readEvents(index, tallies) {
	const tallied = new Set(tallies.map((tally) => tally.event));
	const events = index.events
		.filter((event) => event.hasSamples || tallied.has(event.number))
		.sort((a, b) => Number(a.isWait) - Number(b.isWait));
	return events.map((event, position) => {
		const earlier = events.slice(0, position).filter((other) => other.label === event.label).length;
		return earlier ? { ...event, label: `${event.label} (${earlier + 1})` } : event;
	});
}

/**
 * A function of the base that `pebt diff` found under a new name is compared by that one.
 * @param {Func[]} functions
 */
async function followRenames(functions) {
	const { diff } = await loadPart("page", "comparison");
	for (const { object, function: name, blame } of [...diff.regressions, ...diff.improvements]) {
		for (const func of blame?.former_name ? functions : []) {
			if (func.subject === blame?.former_name && func.subjectObject === object) func.subject = name;
		}
	}
}

/**
 * Go's names start with their import paths, which would fill a column. One is kept only where two names need it.
 * @param {Name[]} names
 */
function dropImportPaths(names) {
	for (const [label, alike] of groupBy(names, ({ label }) => label.replace(/^([\w.~-]+\/)+(?=[\w-]+\.)/, ""))) {
		if (alike.every(({ name }) => name === alike[0].name)) for (const one of alike) one.label = label;
	}
}

/**
 * @param {Build} build
 * @returns {Promise<Profile>}
 */
async function readProfile(build) {
	const [index, samples, flow] = await Promise.all([
		loadPart(build, "index"),
		loadPart(build, "samples"),
		loadPart(build, "flow"),
	]);
	const names = rowsOf(index.texts).map(({ name, shortName }) => ({ name, label: shortName ?? name }));
	const texts = names.map(({ name }) => name);
	const frames = readFrames(index, names);
	const functions = readFunctions(index, texts, frames);
	if (build === "base") await followRenames(functions);
	if (!index.keepsWholeNames) dropImportPaths([...functions, ...frames.flatMap(({ inlined }) => inlined ?? [])]);
	const places = rowsOf(index.places).map((row) => ({
		func: functions[row.function],
		address: BigInt(row.address),
		frame: rowAt(frames, row.frame),
	}));
	const storedTallies = readTallies(samples, places);
	const all = storedTallies.filter(Boolean);
	const tallies = all.filter((tally) => !tally.stack.isContext);
	return {
		build,
		overview: index,
		events: readEvents(index, all),
		texts,
		names,
		frames,
		functions,
		places,
		storedTallies,
		tallies,
		contexts: all.filter((tally) => tally.stack.isContext),
		flow: [...rowsOf(flow.totals)],
		hasChains: tallies.some((tally) => tally.stack.caller),
	};
}

/** @type {Map<Build, Promise<Profile>>} */
const profiles = new Map();

/** @param {Build} build */
export function loadProfile(build) {
	return entry(profiles, build, () => readProfile(build));
}
