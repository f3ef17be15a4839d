// Who calls a function and whom it calls: from call chains, or else from counted branches.
/** @import { Func, Place, Scope, Stack, Tally } from "viewer/data/model.js" */
import { entry, ratio, sum } from "viewer/base/collections.js";
import { outermost } from "viewer/data/names.js";
import { hasPart, loadPart, rowAt, rowsOf } from "viewer/data/parts.js";
import { flowEventOf, hasTotals } from "viewer/data/scope.js";

/**
 * @typedef {object} Call
 * @property {Func} caller
 * @property {Func} callee
 * @property {{ file: string | null, line: number } | null} source
 * @property {Place | null} site known only from chains
 * @property {number} count of samples, or else of calls
 * @property {number | null} share of all samples, or of all calls
 */

/**
 * As in `pebt calls`, a call goes through it to the function that it leads to.
 * @param {Func} func
 */
function isPltEntry({ name }) {
	return name.endsWith("@plt");
}

/**
 * A call counts once for each sample, however often it recurs in the stack.
 * @param {Scope} scope
 * @param {Func} func
 * @returns {Call[]}
 */
function callsInChains({ tallies, contexts, events }, func) {
	/** @type {Map<string, { site: Place, callee: Func, tallies: Set<Tally>, stacks: Set<Stack> }>} */
	const calls = new Map();
	for (const tally of contexts.length ? contexts : tallies) {
		for (let stack = tally.stack; stack.caller; stack = stack.caller) {
			const { place: site } = (isPltEntry(stack.caller.place.func) && stack.caller.caller) || stack.caller;
			const callee = stack.place.func;
			if (site.func !== func && callee !== func) continue;
			const source = outermost(site.frame);
			const key = `${site.func.number} ${callee.number} ${source?.line} ${source?.file}`;
			const call = entry(calls, key, () => ({ site, callee, tallies: new Set(), stacks: new Set() }));
			call.tallies.add(tally);
			call.stacks.add(stack);
		}
	}
	return [...calls.values()].map((call) => ({
		caller: call.site.func,
		callee: call.callee,
		source: outermost(call.site.frame),
		site: call.site,
		count: contexts.length ? sum(call.stacks, (stack) => stack.calls) : sum(call.tallies, (tally) => tally.samples),
		share: ratio(
			sum(call.tallies, (tally) => tally.events),
			events,
		),
	}));
}

/**
 * @param {Scope} scope
 * @param {Func} func
 * @returns {Promise<Call[]>}
 */
async function callsInBranches(scope, func) {
	const [{ profile }, event] = [scope, flowEventOf(scope)];
	if (!hasPart(profile.build, "calls")) return [];
	const calls = rowsOf((await loadPart(profile.build, "calls")).calls).filter((call) => call.event === event.number);
	const weight = sum(calls, (call) => call.weight);
	return calls
		.filter((call) => call.caller === func.number || call.callee === func.number)
		.map((call) => ({
			caller: profile.functions[call.caller],
			callee: profile.functions[call.callee],
			source: { file: rowAt(profile.texts, call.file), line: call.line },
			site: null,
			count: call.count,
			share: ratio(call.weight, weight),
		}));
}

/**
 * @param {Scope} scope
 * @param {Func} func
 */
export async function callsOf(scope, func) {
	const calls = hasTotals(scope) ? callsInChains(scope, func) : await callsInBranches(scope, func);
	calls.sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
	return {
		callers: calls.filter((call) => call.callee === func),
		callees: calls.filter((call) => call.caller === func && !isPltEntry(call.callee)),
	};
}
