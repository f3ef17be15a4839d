// Every distinct branch, as `pebt branches` shows them.
/** @import { Scope } from "viewer/data/model.js" */
/** @import { Branch } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { ratio, sum } from "viewer/base/collections.js";
import { loadPart, rowsOf } from "viewer/data/parts.js";
import { countColumn, meanColumn, placeColumn, rateColumn, shareColumn, sourceColumn } from "viewer/widgets/columns.js";
import { allThreadsNote, noneNote } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";

/**
 * A predictor guesses at an instruction, so its mispredicts count together wherever it went.
 * @param {Branch[]} rows
 */
function sumsBySource(rows) {
	/** @type {Map<Branch["from"], { mispredicts: number, predictions: number }>} */
	const sums = new Map();
	for (const { from, mispredicts, predictions } of rows) {
		const before = sums.get(from) ?? { mispredicts: 0, predictions: 0 };
		sums.set(from, {
			mispredicts: before.mispredicts + (mispredicts ?? 0),
			predictions: before.predictions + predictions,
		});
	}
	return (/** @type {Branch} */ row) => sums.get(row.from) ?? row;
}

/** @param {Scope} scope */
export async function showBranches(scope) {
	const { build, places, overview } = scope.profile;
	const rows = rowsOf((await loadPart(build, "branches")).branches)
		.filter((branch) => branch.event === scope.event.number)
		.sort((a, b) => b.weight - a.weight);
	const weight = sum(rows, (branch) => branch.weight);
	const source = sumsBySource(rows);
	/** @type {Column<Branch>[]} */
	const columns = [
		shareColumn("share", (row) => ratio(row.weight, weight), {
			hint: "of the entries, each weighted by its sample's period",
		}),
		placeColumn("from", (row) => places[row.from]),
		placeColumn("to", (row) => places[row.to]),
		countColumn("count", (row) => row.count, { hint: "the times that it was seen in the stacks" }),
		countColumn("mispredicts", (row) => row.mispredicts, {
			hint: "a branch with many targets is ranked by their sum",
			rank: (row) => (row.predictions ? source(row).mispredicts : null),
			heat: (row) => row.mispredicts ?? 0,
		}),
		rateColumn("of taken", (row) => ratio(row.mispredicts, row.predictions), {
			hint: "the mispredict rate, of the times that it was taken",
			rank: (row) => ratio(source(row).mispredicts, source(row).predictions),
		}),
		meanColumn("cycles", (row) => ratio(row.total_cycles, row.timed), {
			hint: "the mean, since the taken branch before it",
		}),
		{ title: "kind", value: (row) => row.kind },
		rateColumn("taken", (row) => row.taken, {
			hint: "how often a conditional branch was taken, or an indirect one went here",
		}),
		countColumn("targets", (row) => row.targets),
		sourceColumn((row) => places[row.from].frame),
	];
	const notes = [rows.length ? allThreadsNote(scope, "Branches") : noneNote(scope, "branches")];
	return table({
		things: scope.event.isSoftwareMade
			? `software-made branches${scope.event.modelsPrediction ? ", with modelled mispredicts" : ""}`
			: "branches",
		columns,
		rows,
		top: overview.top,
		notes,
	});
}
