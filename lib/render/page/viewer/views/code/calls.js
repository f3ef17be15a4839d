// The panes of a function's callers and callees.
/** @import { Call } from "viewer/data/calls.js" */
/** @import { Scope } from "viewer/data/model.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { html } from "viewer/base/dom.js";
import { lineLabel } from "viewer/base/format.js";
import { hasTotals } from "viewer/data/scope.js";
import { countColumn, functionColumn, shareColumn } from "viewer/widgets/columns.js";
import { Grid } from "viewer/widgets/grid.js";
import { functionLink, placeLink } from "viewer/widgets/links.js";

/** @param {Call} call */
function siteLink({ site, caller, source }) {
	return site ? placeLink(site) : functionLink(caller, { line: lineLabel(source) ?? undefined });
}

/**
 * @param {Scope} scope
 * @param {Call[]} rows
 * @param {"caller" | "callee"} side
 */
export function callsPane(scope, rows, side) {
	const { event, contexts } = scope;
	const hasChains = hasTotals(scope);
	if (!rows.length) {
		const reason =
			hasChains || event.hasBranches || event.isCost
				? `No ${side} was seen.`
				: `The ${side}s are unknown: pebt record -g or -b gives them.`;
		return html("p", { class: "faint" }, reason);
	}
	/** @type {Column<Call>[]} */
	const columns = [
		shareColumn(hasChains ? "share" : "of calls", (call) => call.share, {
			hint: hasChains ? `of ${event.label}` : "of all the calls in the branch stacks",
		}),
		functionColumn(side, (call) => call[side]),
		countColumn(hasChains && !contexts.length ? "samples" : "calls", (call) => call.count),
		{ title: "at", value: (call) => lineLabel(call.source), link: siteLink },
	];
	return new Grid({ label: `${side}s`, columns, rows }).element;
}
