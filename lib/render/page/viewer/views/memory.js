// Memory accesses. The rows are those of `pebt mem --format json`.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile, Scope } from "viewer/data/model.js" */
/** @import { CommandRow } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { fileName, lineLabel, whole } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { countColumn, meanColumn, nameColumn, shareColumn } from "viewer/widgets/columns.js";
import { numberIn, rowLabel, rowLink, textIn } from "viewer/widgets/command_rows.js";
import { allThreadsNote, noneNote, note } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";
import { tabs } from "viewer/widgets/tabs.js";

const GROUPINGS = ["instruction", "function", "level", "page", "cache-line"];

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
		nameColumn("where", rowLabel, { link: (row) => rowLink(profile, row, !isByFunction) }),
		{ title: "level", value: textIn("level") },
		{ title: "address", value: textIn("data_address") },
		countColumn("samples", numberIn("samples")),
		countColumn("total latency", numberIn("total_latency"), { heat: (row) => numberIn("total_latency")(row) ?? 0 }),
		meanColumn("latency", numberIn("latency"), { hint: "the mean, in cycles" }),
		countColumn("median", numberIn("latency_median")),
		countColumn("p90", numberIn("latency_p90")),
		countColumn("p99", numberIn("latency_p99")),
		countColumn("max", numberIn("latency_max")),
		countColumn("TLB misses", numberIn("tlb_misses")),
		countColumn("locked", numberIn("locked")),
		countColumn("modified", numberIn("modified"), { hint: "found modified in another core's cache" }),
		countColumn("pid", numberIn("pid"), { format: String }),
		nameColumn("mapping", (row) => (row.data_object ? fileName(String(row.data_object)) : null)),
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
	const rows = part.rows.filter((row) => row.event === event.name);
	const choices = groupings.map((name) => ({
		title: name.replace("-", " "),
		href: linkTo({ view: "memory", by: name }),
		isCurrent: name === by,
	}));
	return table({
		things: "rows",
		columns: memoryColumns(profile, by === "function"),
		rows,
		top: 0,
		tools: [tabs("Group by", choices)],
		notes: [
			rows.length ? allThreadsNote(scope, "Accesses") : noneNote(scope, "memory accesses"),
			rows.length === part.top && note(`The page holds only the first ${whole(part.top)} rows; --top sets how many.`),
		],
	});
}
