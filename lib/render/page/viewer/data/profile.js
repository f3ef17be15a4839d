// Loads a build's profile, and narrows it to an event and a thread.
/** @import { Build, Frame, Func, Place, Profile, Scope, Stack, Tally } from "viewer/data/model.js" */
/** @import { Index, Samples } from "viewer/data/schema.js" */
import { entry, groupBy, sum } from "viewer/base/collections.js";
import { fileName } from "viewer/base/format.js";
import { outermost } from "viewer/data/names.js";
import { loadPart, rowAt, rowsOf } from "viewer/data/parts.js";

/**
 * @param {Index} index
 * @param {string[]} texts
 */
function readFrames(index, texts) {
	/** @type {Frame[]} */
	const frames = [];
	for (const { inlined, file, line, caller, isOwn } of rowsOf(index.frames)) {
		frames.push({
			inlined: rowAt(texts, inlined),
			file: rowAt(texts, file),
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
			frame: outermost(rowAt(frames, row.frame)),
			namesakes: [],
		};
	});
	for (const namesakes of groupBy(functions, (func) => func.name).values()) {
		for (const func of namesakes) func.namesakes = namesakes;
	}
	return functions;
}

/**
 * @param {Samples} part
 * @param {Place[]} places
 * @returns {Tally[]}
 */
function readTallies(part, places) {
	const threads = rowsOf(part.threads).map(({ tid, comm }) => ({
		id: String(tid ?? "unknown"),
		label: tid === null ? "unknown" : `${comm ?? "thread"} ${tid}`,
	}));
	/** @type {Stack[]} */
	const stacks = [];
	for (const [number, { place, caller, instruction, isContext }] of rowsOf(part.stacks).entries()) {
		if (place === null) continue;
		stacks[number] = { place: places[place], caller: rowAt(stacks, caller), instruction, isContext };
	}
	return rowsOf(part.tallies).map(({ event, thread, stack, samples, events }) => ({
		event,
		thread: threads[thread],
		stack: stacks[stack],
		samples,
		events,
	}));
}

/**
 * Two events may differ in what their labels do not show, and links must tell them apart.
 * @param {Index} index
 * @param {Tally[]} tallies
 */
function readEvents(index, tallies) {
	const tallied = new Set(tallies.map((tally) => tally.event));
	const events = index.events.filter((event) => event.hasSamples || tallied.has(event.number));
	return events.map((event, position) => {
		const earlier = events.slice(0, position).filter((other) => other.label === event.label).length;
		return earlier ? { ...event, label: `${event.label} (${earlier + 1})` } : event;
	});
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
	const texts = rowsOf(index.texts).map((text) => text.shortName ?? text.name);
	const frames = readFrames(index, texts);
	const functions = readFunctions(index, texts, frames);
	const places = rowsOf(index.places).map((row) => ({
		func: functions[row.function],
		address: BigInt(row.address),
		frame: rowAt(frames, row.frame),
	}));
	const all = readTallies(samples, places);
	const tallies = all.filter((tally) => !tally.stack.isContext);
	return {
		build,
		overview: index,
		events: readEvents(index, all),
		texts,
		frames,
		functions,
		places,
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

/**
 * An event or a thread that the profile lacks gives the first event, or all threads.
 * @param {Profile} profile
 * @param {string | undefined} label of an event
 * @param {string | undefined} tid
 * @returns {Scope}
 */
export function scopeOf(profile, label, tid) {
	const event = profile.events.find((candidate) => candidate.label === label) ?? profile.events[0];
	const thread = profile.tallies.find((tally) => tally.thread.id === tid)?.thread ?? null;
	/** @param {Tally} tally */
	const isChosen = (tally) => tally.event === event.number && (!thread || tally.thread === thread);
	const [tallies, contexts] = [profile.tallies.filter(isChosen), profile.contexts.filter(isChosen)];
	const events = sum(tallies.length ? tallies : contexts, (tally) => tally.events);
	return { profile, event, thread, tallies, contexts, events };
}

/**
 * The threads that have samples of the scope's event, the busiest first, and the chosen one.
 * @param {Scope} scope
 */
export function threadsOf({ profile, event, thread }) {
	const events = new Map(thread ? [[thread, 0]] : []);
	for (const tally of profile.tallies) {
		if (tally.event === event.number) events.set(tally.thread, (events.get(tally.thread) ?? 0) + tally.events);
	}
	return [...events].sort((a, b) => b[1] - a[1]).map(([busy]) => busy);
}
