// The loops that were seen to go round, as `pebt loops` shows them.
/** @import { Scope } from "viewer/data/model.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { loadPart, rowAt, rowsOf } from "viewer/data/parts.js";
import { countColumn, meanColumn, placeColumn, rateColumn, shareColumn, sourceColumn } from "viewer/widgets/columns.js";
import { allThreadsNote, noneNote } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";

/** @param {Scope} scope */
export async function showLoops(scope) {
	const { build, places, frames, overview } = scope.profile;
	const rows = rowsOf((await loadPart(build, "loops")).loops)
		.flatMap((loop) =>
			loop.start !== null && loop.event === scope.event.number ? [{ ...loop, place: places[loop.start] }] : [],
		)
		.sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
	/** @type {Column<typeof rows[number]>[]} */
	const columns = [
		shareColumn("share", (row) => row.share, {
			hint: "of the instructions that ran, with its inner loops and known calls",
		}),
		placeColumn("start", (row) => row.place),
		meanColumn("trips", (row) => row.mean_trips, { hint: "the mean; unknown if it was never seen to be entered" }),
		countColumn("entries", (row) => row.entries),
		meanColumn("cycles", (row) => row.cycles, { hint: "of one trip" }),
		rateColumn("exit mispredicted", (row) => row.exit_mispredict_rate),
		countColumn("insns", (row) => row.instructions),
		countColumn("bytes", (row) => row.bytes),
		countColumn("depth", (row) => row.depth),
		sourceColumn((row) => rowAt(frames, row.frame)),
		{ title: "flow", value: (row) => (row.irreducible ? "irreducible" : null) },
	];
	const notes = [rows.length ? allThreadsNote(scope, "Loops") : noneNote(scope, "loops")];
	return table({ things: "loops", columns, rows, top: overview.top, notes });
}
