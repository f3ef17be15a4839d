// The loops that were seen to go round, as `pebt loops` shows them.
/** @import { Listing, Scope } from "viewer/data/model.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { loopsOf } from "viewer/data/listing.js";
import { rowAt } from "viewer/data/parts.js";
import { countColumn, meanColumn, placeColumn, rateColumn, shareColumn, sourceColumn } from "viewer/widgets/columns.js";
import { noneNote, wholeRunNote } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";

/**
 * @param {Scope} scope
 * @returns {Column<Listing["loops"][number]>[]}
 */
export function loopColumns({ profile }) {
	return [
		shareColumn("share", (row) => row.share, {
			hint: "of the instructions that ran, with its inner loops and known calls",
		}),
		placeColumn("start", (row) => row.place),
		meanColumn("trips", (row) => row.mean_trips, { hint: "the mean; unknown if it was never seen to be entered" }),
		countColumn("entries", (row) => row.entries),
		meanColumn("cycles", (row) => row.cycles, { hint: "of one trip" }),
		rateColumn("exit mispredicted", (row) => row.exit_mispredict_rate),
		countColumn("instructions", (row) => row.instructions, { hint: "the instructions in its code" }),
		countColumn("bytes", (row) => row.bytes),
		countColumn("depth", (row) => row.depth),
		sourceColumn((row) => rowAt(profile.frames, row.frame)),
		{ title: "flow", value: (row) => (row.irreducible ? "irreducible" : null) },
	];
}

/** @param {Scope} scope */
export async function showLoops(scope) {
	const rows = await loopsOf(scope);
	const notes = [rows.length ? wholeRunNote(scope, "Loops") : noneNote(scope, "loops")];
	return table({ things: "loops", columns: loopColumns(scope), rows, top: scope.profile.overview.top, notes });
}
