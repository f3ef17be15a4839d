// What the views work with: the stored rows, with their references followed.
import type * as stored from "viewer/data/schema.js";

export type Build = "new" | "base";

/** A function's whole name, and the shorter one that is shown. */
export interface Name {
	name: string;
	label: string;
}

/** One level of inlining at one line. */
export interface Frame {
	/** Null for the real function, which has no caller. */
	inlined: Name | null;
	file: string | null;
	line: number;
	caller: Frame | null;
	/** It is in the user's source, not in a library's. */
	isOwn: boolean;
}

/** A stretch of a function's code that has a symbol of its own. */
export interface Part {
	start: bigint;
	size: number;
	isCold: boolean;
}

/** Code with no name is known by its address, or else as the rest of its object. */
export interface Func extends Name {
	number: number;
	mangled: string | null;
	isNamed: boolean;
	object: string | null;
	objectName: string;
	start: bigint;
	size: number | null;
	/** By address. Most have one, and the rest of an object has none. */
	parts: Part[];
	addressKind: "link" | "offset" | "runtime";
	frame: Frame | null;
	/** Null if it was never seen, and is only named by a call. */
	pack: number | null;
	/** All that have its name, itself too. */
	namesakes: Func[];
	/** In a comparison, the names by which `pebt diff` knows it. Its clones and namesakes share them. */
	subject?: string | null;
	subjectObject?: string | null;
}

export interface Place {
	func: Func;
	address: bigint;
	frame: Frame | null;
}

export interface Stack {
	place: Place;
	caller: Stack | null;
	instruction: string | null;
	isContext: boolean;
	/** How often a context was called, in all threads. */
	calls: number;
}

export interface Thread {
	/** Its tid, as links give it. */
	id: string;
	label: string;
}

/** The samples of one event and thread that have one stack. */
export interface Tally {
	event: number;
	thread: Thread;
	stack: Stack;
	/** Stands for a recording and a region of it, in a comparison. */
	region: string;
	samples: number;
	events: number;
}

/** One build without its samples. */
export interface Code {
	build: Build;
	overview: stored.Index;
	texts: string[];
	/** The same, for those that name inlined functions. */
	names: Name[];
	frames: Frame[];
	functions: Func[];
}

/** All that the page knows of one build. */
export interface Profile extends Code {
	/** Those with something to show. */
	events: stored.Event[];
	places: Place[];
	/** By their rows. It has holes. */
	storedTallies: Tally[];
	tallies: Tally[];
	/** An exact trace has the same work again in calling contexts, whose leaves are whole functions. */
	contexts: Tally[];
	flow: stored.FlowTotals[];
	hasChains: boolean;
}

/** In nanoseconds, from the start to before the end. */
export interface Interval {
	start: number;
	end: number;
}

/** What the reader has chosen to look at. */
export interface Scope {
	profile: Profile;
	event: stored.Event;
	thread: Thread | null;
	interval: Interval | null;
	/** Those of that event, thread and interval, and the sum of their events. */
	tallies: Tally[];
	contexts: Tally[];
	events: number;
}

export interface Block extends Omit<stored.Block, "address" | "edges" | "loop"> {
	address: bigint;
	/** Its taken branches, the likeliest first. */
	edges: { to: Place; weight: number }[];
	loop: stored.Loop | null;
	first: Instruction;
	last: Instruction;
}

/** Without its code, one stands for a whole block. */
export interface Instruction {
	address: bigint;
	size: number;
	text: string | null;
	frame: Frame | null;
	callee: Func | null;
	/** In a comparison, it is the same for instructions that differ only in addresses. */
	shape: number | null;
	block: Block | null;
	samples: number;
	events: number;
	/** Its own events, and those of all that it called. */
	totalEvents: number;
}

export interface Listing {
	func: Func;
	instructions: Instruction[];
	blocks: Block[];
	/** The heaviest first. */
	loops: (stored.Loop & { place: Place })[];
	/** From one taken branch to the next, in bins of powers of two. */
	cycles: number[];
}
