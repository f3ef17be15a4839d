// Where the samples fell: by function, line, instruction, object or thread.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Hot, HotFunction } from "viewer/data/hot.js" */
/** @import { Place, Scope, Tally } from "viewer/data/model.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { lineLabel, unitOf } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { hotBy, hotFunctions } from "viewer/data/hot.js";
import { nameHas } from "viewer/data/names.js";
import { hasTotals } from "viewer/data/scope.js";
import {
	countColumn,
	functionColumn,
	meanColumn,
	nameColumn,
	placeColumn,
	shareColumn,
	sourceColumn,
} from "viewer/widgets/columns.js";
import { placeLink } from "viewer/widgets/links.js";
import { noneNote } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";
import { tabs } from "viewer/widgets/tabs.js";

/**
 * The shares, then the columns that say what a row is, then its amounts.
 * @template Row
 * @param {Scope} scope
 * @param {(row: Row) => Hot | undefined} hotOf
 * @param {Column<Row>[]} names
 * @param {boolean} withTotal
 * @returns {Column<Row>[]}
 */
function sampleColumns({ event, events }, hotOf, names, withTotal) {
	/** @type {(value: (hot: Hot) => number) => (row: Row) => number | null} */
	const measure = (value) => (row) => {
		const hot = hotOf(row);
		return events ? (hot ? value(hot) : 0) : null;
	};
	const total = shareColumn(
		"total",
		measure((hot) => hot.totalEvents / events),
		{ hint: "with all that it calls" },
	);
	return [
		shareColumn(
			"share",
			measure((hot) => hot.events / events),
			{ hint: `of ${event.label}` },
		),
		...(withTotal ? [total] : []),
		...names,
		event.unit === "ns"
			? meanColumn(
					"ms",
					measure((hot) => hot.events / 1e6),
				)
			: countColumn(
					unitOf(event),
					measure((hot) => hot.events),
				),
		...(event.isExact
			? []
			: [
					countColumn(
						"samples",
						measure((hot) => hot.samples),
					),
				]),
	];
}

/**
 * @param {Scope} scope
 * @returns {Column<HotFunction>[]}
 */
export function functionColumns(scope) {
	/** @type {Column<HotFunction>} */
	const name = functionColumn("function", (row) => row.func);
	return [
		...sampleColumns(scope, (row) => row.hot, [name], hasTotals(scope)),
		shareColumn("run", (row) => (scope.event.isExact ? null : row.run), {
			hint: "its share of the instructions in the branch stacks",
		}),
		countColumn("mispredicts", (row) => row.mispredicts, { hint: "of its taken branches" }),
		nameColumn("object", (row) => row.func.objectName, { style: "faint" }),
		{ title: "source", value: (row) => lineLabel(row.func.frame), style: "faint" },
	];
}

/** @type {Record<string, { keyOf: (place: Place, tally: Tally) => unknown, names: Column<Hot>[], more: Column<Hot>[] }>} */
const GROUPINGS = {
	line: {
		keyOf: ({ func, frame }) => `${func.number} ${frame?.line} ${frame?.file}`,
		names: [
			{
				title: "line",
				value: ({ stack }) => lineLabel(stack.place.frame) ?? "(no line)",
				link: ({ stack }) => placeLink(stack.place),
			},
		],
		more: [
			functionColumn("function", ({ stack }) => stack.place.func),
			nameColumn("inlined", ({ stack }) => stack.place.frame?.inlined?.label ?? null, {
				has: ({ stack: { place } }, word) => (place.frame?.inlined ? nameHas(place.frame.inlined, word) : false),
			}),
		],
	},
	instruction: {
		keyOf: (place) => place,
		names: [placeColumn("where", ({ stack }) => stack.place)],
		more: [nameColumn("instruction", ({ stack }) => stack.instruction), sourceColumn(({ stack }) => stack.place.frame)],
	},
	object: {
		keyOf: ({ func }) => func.object,
		names: [
			nameColumn("object", ({ stack }) => stack.place.func.objectName, {
				link: ({ stack }) => linkTo({ view: "hot", filter: stack.place.func.objectName }),
			}),
		],
		more: [{ title: "path", value: ({ stack }) => stack.place.func.object, style: "faint" }],
	},
	thread: {
		keyOf: (_, tally) => tally.thread,
		names: [
			nameColumn("thread", ({ lastTally }) => lastTally?.thread.label ?? null, {
				link: ({ lastTally }) => linkTo({ view: "hot", thread: lastTally?.thread.id }),
			}),
		],
		more: [],
	},
};

/**
 * @param {Scope} scope
 * @param {Route} route
 */
export function showHot(scope, route) {
	const by = Object.keys(GROUPINGS).find((name) => name === route.by) ?? "function";
	const choices = ["function", ...Object.keys(GROUPINGS)].map((name) => ({
		title: name,
		href: linkTo({ view: "hot", by: name }),
		isCurrent: name === by,
	}));
	const common = {
		things: `${by}s`,
		top: scope.profile.overview.top,
		tools: [tabs("Group by", choices)],
		notes: [!scope.tallies.length && noneNote(scope, "samples with an IP")],
	};
	if (by === "function") return table({ ...common, columns: functionColumns(scope), rows: hotFunctions(scope) });
	const { keyOf, names, more } = GROUPINGS[by];
	const rows = [...hotBy(scope.tallies, keyOf).values()]
		.filter((hot) => hot.samples)
		.sort((a, b) => b.events - a.events);
	return table({ ...common, columns: [...sampleColumns(scope, (hot) => hot, names, false), ...more], rows });
}
