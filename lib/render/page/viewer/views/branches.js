// The branch instructions; or each with each of its targets, as `pebt branches` shows them.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile, Scope } from "viewer/data/model.js" */
/** @import { Branch } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { groupBy, ratio, sum } from "viewer/base/collections.js";
import { hex } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { loadPart, rowsOf } from "viewer/data/parts.js";
import { countColumn, meanColumn, placeColumn, rateColumn, shareColumn, sourceColumn } from "viewer/widgets/columns.js";
import { noneNote, wholeRunNote } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";
import { tabs } from "viewer/widgets/tabs.js";

/** @typedef {Branch & { merged?: number }} Row which stands for so many targets, if for more than `to` */

/**
 * A predictor guesses at an instruction, so its counts belong together wherever it went.
 * @param {Branch[]} branches of one instruction
 * @returns {Row}
 */
function merge(branches) {
	if (branches.length === 1) return branches[0];
	/** @param {"count" | "weight" | "mispredicts" | "predictions" | "total_cycles" | "timed"} name */
	const total = (name) => sum(branches, (branch) => branch[name] ?? 0);
	const [predictions, timed] = [total("predictions"), total("timed")];
	return {
		...branches[0],
		merged: branches.length,
		count: total("count"),
		weight: total("weight"),
		predictions,
		mispredicts: predictions ? total("mispredicts") : null,
		timed,
		total_cycles: timed ? total("total_cycles") : null,
		taken: null,
	};
}

/**
 * @param {Profile} profile
 * @returns {Column<Row>}
 */
function targetColumn({ places }) {
	const one = placeColumn("to", (/** @type {Row} */ row) => places[row.to]);
	/** @param {Row} row */
	const targetsLink = (row) =>
		linkTo({ view: "branches", by: "target", filter: `${hex(places[row.from].address)} ${row.kind ?? ""}`.trim() });
	return {
		...one,
		value: (row) => (row.merged ? `${row.merged} targets` : one.value(row)),
		link: (row) => (row.merged ? targetsLink(row) : (one.link?.(row) ?? null)),
		has: (row, word) => !row.merged && Boolean(one.has?.(row, word)),
	};
}

/**
 * @param {Profile} profile
 * @param {number} weight of all
 * @param {boolean} isByTarget
 * @returns {Column<Row>[]}
 */
function branchColumns(profile, weight, isByTarget) {
	return [
		shareColumn("share", (row) => ratio(row.weight, weight), {
			hint: "of the entries, each weighted by its sample's period",
		}),
		placeColumn("from", (row) => profile.places[row.from]),
		targetColumn(profile),
		countColumn("count", (row) => row.count, { hint: "the times that it was seen in the stacks" }),
		countColumn("mispredicts", (row) => row.mispredicts, { heat: (row) => row.mispredicts ?? 0 }),
		rateColumn("miss rate", (row) => ratio(row.mispredicts, row.predictions), {
			hint: "the mispredict rate, of the times that it was taken",
		}),
		meanColumn("cycles", (row) => ratio(row.total_cycles, row.timed), {
			hint: "the mean, since the taken branch before it",
		}),
		{ title: "kind", value: (row) => row.kind },
		rateColumn("taken", (row) => row.taken, {
			hint: "how often a conditional branch was taken, or an indirect one went here",
		}),
		countColumn("targets", (row) => (isByTarget ? row.targets : (row.merged ?? row.targets))),
		sourceColumn((row) => profile.places[row.from].frame),
	];
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showBranches(scope, route) {
	const { profile, event } = scope;
	const isByTarget = route.by === "target";
	const branches = rowsOf((await loadPart(profile.build, "branches")).branches).filter(
		(branch) => branch.event === event.number,
	);
	const rows = isByTarget ? branches : [...groupBy(branches, (branch) => branch.from).values()].map(merge);
	const groupings = tabs("Group by", [
		{ title: "instruction", href: linkTo({ view: "branches" }), isCurrent: !isByTarget },
		{ title: "target", href: linkTo({ view: "branches", by: "target" }), isCurrent: isByTarget },
	]);
	return table({
		things: "branches",
		columns: branchColumns(
			profile,
			sum(rows, (row) => row.weight),
			isByTarget,
		),
		rows: rows.sort((a, b) => b.weight - a.weight),
		top: profile.overview.top,
		tools: [groupings],
		notes: [rows.length ? wholeRunNote(scope, "Branches") : noneNote(scope, "branches")],
	});
}
