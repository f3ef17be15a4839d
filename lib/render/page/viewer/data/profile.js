// Loads a build's profile.
/** @import { Build, Code, Frame, Func, Name, Place, Profile, Stack, Tally } from "viewer/data/model.js" */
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

/**
 * @param {number | undefined} recording
 * @param {number | undefined} region
 */
export function regionKey(recording, region) {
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
	// There may be millions of each, so they are read by column.
	const { place = [], caller = [], instruction = [], isContext = [], calls = [] } = part.stacks;
	for (const [row, own] of place.entries()) {
		if (own === null) continue;
		stacks[row] = {
			place: places[own],
			caller: rowAt(stacks, caller[row]),
			instruction: instruction[row],
			isContext: isContext[row],
			calls: calls[row] ?? 0,
		};
	}
	/** @type {Tally[]} */
	const tallies = [];
	const { event = [], thread = [], stack = [], recording = [], region = [], samples = [], events = [] } = part.tallies;
	for (const [row, own] of event.entries()) {
		if (own === null) continue;
		tallies[row] = {
			event: own,
			thread: threads[thread[row]],
			stack: stacks[stack[row]],
			region: regionKey(recording[row], region[row]),
			samples: samples[row],
			events: events[row],
		};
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
 * @returns {Promise<Code>}
 */
async function readCode(build) {
	const index = await loadPart(build, "index");
	const names = rowsOf(index.texts).map(({ name, shortName }) => ({ name, label: shortName ?? name }));
	const texts = names.map(({ name }) => name);
	const frames = readFrames(index, names);
	const functions = readFunctions(index, texts, frames);
	if (build === "base") await followRenames(functions);
	if (!index.keepsWholeNames) dropImportPaths([...functions, ...frames.flatMap(({ inlined }) => inlined ?? [])]);
	return { build, overview: index, texts, names, frames, functions };
}

/** @type {Map<Build, Promise<Code>>} */
const codes = new Map();

/**
 * It is far quicker than the whole profile.
 * @param {Build} build
 */
export function loadCode(build) {
	return entry(codes, build, () => readCode(build));
}

/**
 * @param {Build} build
 * @returns {Promise<Profile>}
 */
async function readProfile(build) {
	const [code, samples, flow] = await Promise.all([
		loadCode(build),
		loadPart(build, "samples"),
		loadPart(build, "flow"),
	]);
	const places = rowsOf(code.overview.places).map((row) => ({
		func: code.functions[row.function],
		address: BigInt(row.address),
		frame: rowAt(code.frames, row.frame),
	}));
	const storedTallies = readTallies(samples, places);
	const all = storedTallies.filter(Boolean);
	const tallies = all.filter((tally) => !tally.stack.isContext);
	return {
		...code,
		events: readEvents(code.overview, all),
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
