// The table of a comparison's benchmarks. Each leads to its cause, and to the flame graph of its difference.
/** @import { Benchmark, Diff, Difference } from "viewer/data/schema.js" */
/** @import { Builds } from "viewer/views/comparison/differences.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { html } from "viewer/base/dom.js";
import { changeText, lineLabel, mean } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { contextOf, differenceLink, labelOf } from "viewer/views/comparison/differences.js";
import { countColumn, nameColumn } from "viewer/widgets/columns.js";
import { Grid } from "viewer/widgets/grid.js";

const VERDICTS = ["regressed", "improved", "new", "vanished", "passed"];

/** @typedef {Benchmark & { cause: Difference | null }} Row */

/**
 * The greatest of those that explain its verdict, as if it had been measured there.
 * @param {Diff} diff
 * @param {Benchmark} benchmark
 * @returns {Difference | null}
 */
function causeOf({ regressions, improvements }, { name, verdict }) {
	const cause = (verdict === "improved" ? improvements : regressions).find(
		({ object, blame }) => object !== null && blame?.benchmarks.includes(name),
	);
	return cause?.blame ? { ...cause, blame: { ...cause.blame, measured_in: name } } : null;
}

/**
 * @param {Builds} builds
 * @param {Diff} diff
 */
export function benchmarkTable(builds, diff) {
	const rows = diff.benchmarks
		.map((benchmark) => ({ ...benchmark, cause: causeOf(diff, benchmark) }))
		.sort(
			(a, b) =>
				VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0),
		);
	/** @param {Row} row */
	const flamesLink = ({ name, metric }) =>
		linkTo({
			view: "difference",
			...contextOf(builds[0], { event: metric, metric }),
			benchmark: name,
			build: undefined,
		});
	/** @type {Column<Row>[]} */
	const columns = [
		{
			title: "verdict",
			value: (row) => row.verdict,
			style: (row) => (row.verdict === "passed" ? "faint" : row.verdict),
		},
		{
			title: "change",
			value: (row) => (row.base === null || row.new === null ? null : changeText(row.change)),
			style: "number",
		},
		nameColumn("benchmark", (row) => row.name, { link: flamesLink, cut: { narrowest: 40, widest: 60 } }),
		nameColumn(
			"cause",
			({ cause }) => cause && [lineLabel(cause.blame), labelOf(builds, cause)].filter(Boolean).join(" in "),
			{
				link: ({ cause }) => cause && differenceLink(builds[0], cause),
			},
		),
		countColumn("base", (row) => row.base, { format: mean }),
		countColumn("new", (row) => row.new, { format: mean }),
		{ title: "metric", value: (row) => row.metric.replaceAll("-", " "), style: "faint" },
	];
	const isExcused = rows.some(
		({ verdict, change, threshold }) => verdict === "passed" && Math.abs(change ?? 0) > threshold,
	);
	return [
		rows.length > 0 && new Grid({ label: "benchmarks", columns, rows }).element,
		isExcused &&
			html(
				"p",
				{ class: "faint" },
				"A change over the threshold passes if it may come from start-up, from earlier benchmarks, or from chance in the model.",
			),
	];
}
