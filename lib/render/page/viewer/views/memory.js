// Memory accesses. The rows are those of `pebt mem --format json`.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile, Scope } from "viewer/data/model.js" */
/** @import { CommandRow } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { fileName, lineLabel, whole } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { countColumn, meanColumn, nameColumn, shareColumn } from "viewer/widgets/columns.js";
import { codeColumn, numberIn, textIn } from "viewer/widgets/command_rows.js";
import { noneNote, note, wholeRunNote } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";
import { tabs } from "viewer/widgets/tabs.js";

const GROUPINGS = ["instruction", "function", "level", "page", "cache-line", "variable", "field", "sharing"];

/** @param {Profile} profile */
export function memoryGroupings(profile) {
	return GROUPINGS.filter((by) => hasPart(profile.build, "memory", by));
}

/**
 * Each grouping fills only some of them.
 * @param {Profile} profile
 * @param {boolean} isByFunction
 * @returns {Column<CommandRow>[]}
 */
function memoryColumns(profile, isByFunction) {
	return [
		shareColumn("share", numberIn("share")),
		nameColumn("field", textIn("field")),
		nameColumn("variable", textIn("variable")),
		nameColumn("mapping", (row) => (row.data_object ? fileName(String(row.data_object)) : null)),
		{ title: "sharing", value: textIn("sharing") },
		codeColumn(profile, !isByFunction),
		{ title: "level", value: textIn("level") },
		{ title: "address", value: textIn("data_address") },
		countColumn("offset", numberIn("data_offset"), { hint: "in its cache line" }),
		countColumn("samples", numberIn("samples")),
		countColumn("total latency", numberIn("total_latency"), { heat: (row) => numberIn("total_latency")(row) ?? 0 }),
		meanColumn("latency", numberIn("latency"), { hint: "the mean, in cycles" }),
		countColumn("median", numberIn("latency_median")),
		countColumn("p90", numberIn("latency_p90")),
		countColumn("p99", numberIn("latency_p99")),
		countColumn("max", numberIn("latency_max")),
		countColumn("loads", numberIn("loads")),
		countColumn("stores", numberIn("stores")),
		countColumn("threads", numberIn("threads")),
		countColumn("TLB misses", numberIn("tlb_misses")),
		countColumn("locked", numberIn("locked")),
		countColumn("modified", numberIn("modified"), { hint: "found modified in another core's cache" }),
		countColumn("pid", numberIn("pid"), { format: String }),
		{
			title: "source",
			value: (row) => lineLabel({ file: textIn("file")(row), line: numberIn("line")(row) }),
			style: "faint",
		},
		nameColumn("instruction", textIn("instruction")),
	];
}

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showMemory(scope, route) {
	const { profile, event } = scope;
	const groupings = memoryGroupings(profile);
	const by = groupings.find((name) => name === route.by) ?? groupings[0];
	const part = await loadPart(profile.build, "memory", by);
	// Sharing is found across events, and its --top counts cache lines.
	const isSharing = by === "sharing";
	const rows = part.rows.filter((row) => isSharing || row.event === event.name);
	const ranked = isSharing ? new Set(rows.map((row) => `${row.pid} ${row.data_address}`)).size : rows.length;
	const choices = groupings.map((name) => ({
		title: name.replace("-", " "),
		href: linkTo({ view: "memory", by: name }),
		isCurrent: name === by,
	}));
	return table({
		things: event.isModelled ? "modelled rows" : "rows",
		columns: memoryColumns(profile, by === "function"),
		rows,
		top: 0,
		tools: [tabs("Group by", choices)],
		notes: [
			rows.length > 0 && wholeRunNote(scope, "Accesses"),
			!rows.length &&
				(isSharing ? note("No sample shows a fight over a cache line.") : noneNote(scope, "memory accesses")),
			ranked === part.top && note(`The page holds only the first ${whole(part.top)}; --top sets how many.`),
		],
	});
}
