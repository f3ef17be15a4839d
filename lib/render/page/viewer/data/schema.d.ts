// The parts of a page, as lib/render/page/data/ writes them.

/** Stored by column. With no rows it has no columns either. */
export type Table<Row> = { [Name in keyof Row]?: Row[Name][] };

/** A row of another table. */
type Row = number;
/** Such as "0x401000", since a number holds only 53 bits. */
type Address = string;

/** A kind of event. Other tables refer to it by `number`. */
export interface Event {
	number: number;
	name: string | null;
	label: string;
	unit: string;
	hasSamples: boolean;
	hasAccesses: boolean;
	hasBranches: boolean;
	isSoftwareMade: boolean;
	modelsPrediction: boolean;
	isModelled: boolean;
	/** It has true counts, and no samples. */
	isExact: boolean;
	/** Such as the modelled cycles of an exact trace, whose branches are those of its instructions. */
	isCost: boolean;
	isWait: boolean;
	/** Bin n holds 2^n cycles up to twice that. */
	latencies: number[];
}

export interface Overview {
	traces: string[];
	cpus: (string | null)[];
	info: string;
	samples: number;
	allSamples: number;
	lost: number;
	throttles: number;
	isDamaged: boolean;
	hasSelection: boolean;
	keepsWholeNames: boolean;
	events: Event[];
	/** The most rows that a table shows; 0 for all. */
	top: number;
	notes: string[];
}

export interface Index extends Overview {
	texts: Table<{ name: string; shortName: string | null }>;
	frames: Table<{ inlined: Row | null; file: Row | null; line: number; caller: Row | null; isOwn: boolean }>;
	functions: Table<{
		name: string | null;
		shortName: string | null;
		mangled: string | null;
		object: Row | null;
		start: Address;
		size: number | null;
		addressKind: "link" | "offset" | "runtime";
		frame: Row | null;
		pack: number | null;
		/** Only in a comparison: the names by which `pebt diff` knows it. */
		subject?: string | null;
		subjectObject?: string | null;
	}>;
	parts: Table<{ function: Row; start: Address; size: number; isCold: boolean }>;
	/** Only in a comparison. A benchmark is a row of the diff's, or null for the whole. */
	weights?: Table<{ benchmark: Row | null; recording: number; region: number; weight: number }>;
	places: Table<{ function: Row; address: Address; frame: Row | null }>;
}

export interface Samples {
	/** A stack is a place, and the stack of its caller. The selection hides those with no place. */
	stacks: Table<{
		place: Row | null;
		caller: Row | null;
		instruction: string | null;
		isContext: boolean;
		calls?: number;
	}>;
	/** The selection hides those with no event. Only a comparison has regions. */
	tallies: Table<{
		event: number | null;
		thread: Row;
		stack: Row;
		recording?: number;
		region?: number;
		samples: number;
		events: number;
	}>;
	threads: Table<{ tid: number | null; comm: string | null }>;
}

export interface Times {
	/** Several may have one tally and bin. They have no events if each tally's samples have one period. */
	slices: Table<{ bin: number; samples: number; events: number }>;
	/** For each tally in turn, how many of the slices are its own. */
	lengths: number[];
	/** In nanoseconds. */
	binWidth: number;
	/** One for each bin. */
	losses: number[];
}

export interface Counts {
	event: number;
	kind: string | null;
	count: number;
	weight: number;
	mispredicts: number | null;
	predictions: number;
	total_cycles: number | null;
	timed: number;
}

export interface Branch extends Counts {
	from: Row;
	to: Row;
	/** The share of the times that a conditional branch was taken, or that an indirect one went here. */
	taken: number | null;
	targets: number | null;
}

export interface Call {
	event: number;
	caller: Row;
	callee: Row;
	file: Row | null;
	line: number;
	count: number;
	weight: number;
}

export interface Loop {
	/** Null if the selection hides it. */
	start: Row | null;
	event: number;
	frame: Row | null;
	depth: number;
	irreducible: boolean;
	share: number | null;
	entries: number;
	back_edges: number;
	mean_trips: number | null;
	cycles: number | null;
	exit_mispredict_rate: number | null;
	instructions: number | null;
	bytes: number;
}

export interface Block extends Counts {
	function: Row;
	address: Address;
	size: number;
	isConditional: boolean;
	loop: Row | null;
	/** How many of the pack's edges, which are in the order of the blocks, are its own. */
	edges: number;
}

/** The code of some functions. Each run takes the next `length` of the instructions. */
export interface Pack {
	runs: Table<{ function: Row; address: Address; length: number }>;
	instructions: Table<{
		size: number;
		text: string | null;
		frame: Row | null;
		callee: Row | null;
		shape?: number | null;
	}>;
	blocks: Table<Block>;
	edges: Table<{ to: Row; weight: number }>;
	cycles: Table<{ function: Row; event: number; bin: number; count: number }>;
}

export interface FlowTotals {
	function: Row;
	event: number;
	instructions: number;
	mispredicts: number | null;
}

export interface Finding {
	kind: string;
	event: number | null;
	share: number;
	place: Row | null;
	file: Row | null;
	line: number;
	/** Those of a stall. Its times are in nanoseconds. */
	tid: number | null;
	start: number | null;
	end: number | null;
	evidence: string;
	command: string;
}

/** A row that a command prints with --format json. */
export type CommandRow = Record<string, string | number | boolean | null | undefined>;

/** As in `pebt diff --format json`. */
export interface Subject {
	function: string;
	object: string | null;
	event: string | null;
	base_share: number | null;
	new_share: number | null;
}

export interface Cause {
	kind: string;
	function: string;
	object: string | null;
	addr: Address;
	offset: number | null;
	file: string | null;
	line: number | null;
	own_file: string | null;
	own_line: number | null;
	base: number | null;
	new: number | null;
	loop: { base_trips: number; new_trips: number } | null;
}

export interface Blame {
	text: string;
	file: string | null;
	line: number | null;
	former_name: string | null;
	benchmarks: string[];
	includes_callees: boolean;
	measured_in: string | null;
	chain: { function: string; object: string | null; file: string | null; line: number | null }[];
}

export interface Difference extends Subject {
	metric: string;
	verdict: "unclear" | "regressed" | "improved";
	code: "same" | "moved" | "changed" | null;
	base: number | null;
	new: number | null;
	change: number | null;
	change_low: number | null;
	change_high: number | null;
	cause: Cause | null;
	is_evidence: boolean;
	blame: Blame | null;
}

export interface Benchmark {
	name: string;
	verdict: "passed" | "regressed" | "improved" | "new" | "vanished";
	metric: string;
	threshold: number;
	change: number | null;
	base: number | null;
	new: number | null;
}

export interface Diff
	extends Record<"base" | "new", { trace: string; samples: number; instructions: number | null; lost: number }[]> {
	verdict: "regressed" | "inconclusive" | "passed";
	doubt: string | null;
	threshold: number;
	sensitivity: {
		function: string;
		object: string | null;
		metric: string;
		exact: boolean;
		least_change: number | null;
	} | null;
	regressions: Difference[];
	improvements: Difference[];
	compared: Difference[];
	new_functions: Subject[];
	vanished_functions: Subject[];
	caveats: string[];
	benchmarks: Benchmark[];
}

/** As in `pebt history --format json`. */
export interface HistoryPoint {
	benchmark: string;
	trace: string;
	commit: string | null;
	modified: boolean | null;
	value: number | null;
	metric: string;
	change: number | null;
	total_change: number | null;
	verdict: string;
	creep: number | null;
	function: string | null;
	file: string | null;
	line: number | null;
}

/** By the start of their names. Only a build's index, samples, flow, inlinings and findings are always there. */
export interface Parts {
	index: Index;
	samples: Samples;
	flow: { totals: Table<FlowTotals> };
	times: Times;
	/** Each function that was inlined into another, by its row among the texts. */
	inlinings: { inlinings: Table<{ function: Row; inlined: Row }> };
	findings: { findings: Table<Finding> };
	branches: { branches: Table<Branch> };
	calls: { calls: Table<Call> };
	loops: { loops: Table<Loop> };
	/** One for each pack. */
	code: Pack;
	/** One for each file that is at hand, by its row among the texts. */
	source: { lines: Table<{ line: number; text: string }> };
	/** One for each grouping of `pebt mem`. */
	memory: { top: number; rows: CommandRow[] };
	/** In a suite the whole is one iteration of each benchmark, since a harness chose their numbers. */
	comparison: { isDamaged: boolean; isSuite: boolean; diff: Diff };
	/** The traces are oldest first. */
	history: { threshold: number; traces: string[]; points: HistoryPoint[] };
}
