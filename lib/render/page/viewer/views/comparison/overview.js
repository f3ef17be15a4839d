// The verdict of a comparison, the two builds, and one entry for each function that changed.
/** @import { Build } from "viewer/data/model.js" */
/** @import { Blame, Diff, Difference, Subject } from "viewer/data/schema.js" */
/** @import { Builds } from "viewer/views/comparison/differences.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { groupBy, sum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { changeText, counted, lineLabel, percent } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { loadCode, loadProfile } from "viewer/data/profile.js";
import { benchmarkTable } from "viewer/views/comparison/benchmarks.js";
import {
	changedFunctions,
	contextOf,
	differenceLink,
	differenceTable,
	labelOf,
	metricText,
	subjectKey,
	valueText,
} from "viewer/views/comparison/differences.js";
import { nameColumn, shareColumn } from "viewer/widgets/columns.js";
import { Grid } from "viewer/widgets/grid.js";
import { sideBySideLink } from "viewer/widgets/links.js";
import { note, section } from "viewer/widgets/notes.js";

const CODE_CHANGES = { same: "the same code", moved: "the same code, moved", changed: "its code changed" };

/** @param {Difference[]} differences */
function hasRegressed(differences) {
	return differences.some(({ verdict }) => verdict === "regressed");
}

/**
 * @param {Diff} diff
 * @param {Difference[][]} changed
 */
function verdictOf(diff, changed) {
	const regressed = changed.filter(hasRegressed).length;
	const improved = changed.length - regressed;
	const threshold = `over ${Number((100 * diff.threshold).toPrecision(6))}%`;
	const text = {
		regressed: `${regressed ? counted(regressed, "function") : "The program as a whole"} regressed by ${threshold}`,
		inconclusive: `Too little can be seen to rule out a regression of ${threshold}`,
		passed: `No regression of ${threshold}`,
	}[diff.verdict];
	return html(
		"h1",
		{ class: diff.verdict },
		`${text}${improved ? `, and ${counted(improved, "function")} improved` : ""}`,
	);
}

/**
 * @param {Diff} diff
 * @param {Build} build
 */
async function describeBuild(diff, build) {
	const runs = diff[build];
	const overview = hasPart(build, "index") ? (await loadCode(build)).overview : null;
	const instructions = sum(runs, (run) => run.instructions ?? 0);
	const samples = sum(runs, (run) => run.samples);
	const facts = [
		`${instructions ? counted(instructions, "instruction") : counted(samples, "sample")} in ${counted(runs.length, "run")}`,
		`${sum(runs, (run) => run.lost)} lost`,
		overview?.cpus[0],
	];
	return html(
		"div",
		{ class: "card" },
		html("h3", {}, `${build === "base" ? "Base" : "New"}: ${[...new Set(runs.map((run) => run.trace))].join(", ")}`),
		html("p", {}, facts.filter(Boolean).join(" · ")),
		overview && html("details", {}, html("summary", {}, "Description"), html("pre", {}, overview.info)),
		overview &&
			html("a", { href: linkTo({ view: "summary", build: build === "base" ? build : undefined }) }, "Its profile"),
	);
}

/**
 * @param {Builds} builds
 * @param {Difference} difference
 * @param {Blame} blame
 */
function describeBlame(builds, difference, { text, chain, includes_callees, measured_in }) {
	const context = contextOf(builds[0], difference);
	const links = chain.flatMap((link, number) => {
		const line = lineLabel(link) ?? (link.function === difference.function ? lineLabel(difference.blame) : null);
		return [
			number > 0 && " › ",
			html("a", { href: sideBySideLink(link, { line: line ?? undefined, ...context }) }, labelOf(builds, link)),
		];
	});
	const extent = `Counted ${includes_callees ? "with all that it calls" : "by itself"}`;
	return [
		html("p", {}, text),
		html("p", { class: "faint" }, `${extent}${measured_in ? `, in one iteration of ${measured_in}` : ""}. `, ...links),
	];
}

/**
 * @param {Builds} builds
 * @param {Difference[]} differences
 */
function entryOf(builds, differences) {
	const [first] = differences;
	return html(
		"article",
		{ class: `card ${hasRegressed(differences) ? "worse" : "better"}` },
		html(
			"h3",
			{},
			html("a", { href: differenceLink(builds[0], first), title: first.function }, labelOf(builds, first)),
			html(
				"span",
				{ class: "faint" },
				`${first.blame?.former_name ? ` was ${labelOf(builds.slice(1), first)},` : ""} ${first.object}${first.code ? `, ${CODE_CHANGES[first.code]}` : ""}`,
			),
		),
		...differences.flatMap((difference) =>
			difference.blame ? describeBlame(builds, difference, difference.blame) : [],
		),
		differenceTable(builds[0], differences),
	);
}

/**
 * @template {Subject} Row
 * @param {Builds} builds
 * @param {string} title
 * @param {Row[]} rows
 * @param {Column<Row>[]} more
 */
function functionList(builds, title, rows, more) {
	/** @type {Column<Row>[]} */
	const columns = [
		shareColumn("share", (row) => row.new_share || row.base_share),
		nameColumn("function", (row) => labelOf(builds, row), {
			link: (row) => sideBySideLink(row, contextOf(builds[0], row)),
		}),
		...more,
		nameColumn("object", (row) => row.object, { style: "faint" }),
	];
	return section(title, rows.length > 0 && new Grid({ label: title.toLowerCase(), columns, rows }).element);
}

/**
 * Each is listed under its first metric.
 * @param {Builds} builds
 * @param {Diff} diff
 */
function unchangedList(builds, diff) {
	const [profile] = builds;
	const groups = groupBy(
		diff.compared.filter(({ object }) => object !== null),
		subjectKey,
	);
	const rows = [...groups.values()]
		.filter((all) => all.every(({ verdict }) => verdict === "unclear"))
		.map((all) => all.find(({ is_evidence }) => !is_evidence) ?? all[0]);
	return functionList(
		builds,
		diff.sensitivity?.exact ? "Other functions, by themselves" : "Functions with no clear change",
		rows,
		[
			{ title: "metric", value: (row) => metricText(profile, row) },
			{ title: "base", value: (row) => valueText(profile, row, row.base), style: "number" },
			{ title: "new", value: (row) => valueText(profile, row, row.new), style: "number" },
			{ title: "change", value: (row) => changeText(row.change), style: "number" },
		],
	);
}

/**
 * @param {Builds} builds
 * @param {Diff} diff
 */
function limits(builds, { sensitivity, caveats }) {
	let text = "Nothing: a function needs some hundreds of samples on each side to show a rise of 50%.";
	if (sensitivity?.exact)
		text = `A rise over the threshold in ${sensitivity.metric.replaceAll("-", " ")}, if it matters to the whole: there is no sampling error.`;
	else if (sensitivity?.least_change)
		text = `A rise of ${percent(sensitivity.least_change)} in the ${sensitivity.metric.replace("-", " ")} of ${labelOf(builds, sensitivity)}, the hottest.`;
	return [
		html("p", {}, text),
		caveats.length > 0 && html("ul", {}, ...caveats.map((caveat) => html("li", {}, caveat))),
	];
}

export async function showComparison() {
	const { diff, isSuite } = await loadPart("page", "comparison");
	const profile = await loadProfile("new");
	/** @type {Builds} */
	const builds = hasPart("base", "index") ? [profile, await loadCode("base")] : [profile];
	const changed = changedFunctions(diff);
	const shown = changed.slice(0, profile.overview.top || undefined);
	const totals = diff.compared.filter(({ object }) => object === null);
	return html(
		"div",
		{ class: "prose" },
		verdictOf(diff, changed),

		diff.doubt && note(diff.doubt),

		section("Benchmarks, for one iteration", ...benchmarkTable(builds, diff)),
		section(
			"Changed functions",
			...shown.map((differences) => entryOf(builds, differences)),
			shown.length < changed.length && note(`And ${changed.length - shown.length} more, which --top 0 shows.`),
		),

		section(
			isSuite
				? "One iteration of each benchmark"
				: totals[0]?.function === "[whole program]"
					? "The whole program"
					: "All the compared code",
			totals.length > 0 && differenceTable(profile, totals),
		),
		section(
			"The builds",
			html("div", { class: "builds" }, await describeBuild(diff, "base"), await describeBuild(diff, "new")),
		),
		functionList(builds, "New functions", diff.new_functions, []),
		functionList(builds, "Vanished functions", diff.vanished_functions, []),
		unchangedList(builds, diff),
		section("What could be seen", ...limits(builds, diff)),
	);
}
