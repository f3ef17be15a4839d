// The verdict of a comparison, the two builds, and one entry for each function that changed.
/** @import { Build, Profile, Scope } from "viewer/data/model.js" */
/** @import { Benchmark, Blame, Diff, Difference, Subject } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { groupBy, sum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { counted, percent, whole } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { loadProfile } from "viewer/data/profile.js";
import {
	changedFunctions,
	changeText,
	differenceTable,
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
	const overview = hasPart(build, "index") ? (await loadProfile(build)).overview : null;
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
 * @param {Profile} profile
 * @param {Difference[]} differences
 */
function entryOf(profile, differences) {
	const { function: name, object, code } = differences[0];
	return html(
		"article",
		{ class: `card ${hasRegressed(differences) ? "worse" : "better"}` },
		html(
			"h3",
			{},
			html("a", { href: sideBySideLink(name, object) }, name),
			html("span", { class: "faint" }, ` ${object}${code ? `, ${CODE_CHANGES[code]}` : ""}`),
		),
		...differences.flatMap(({ blame }) => (blame ? describeBlame(blame) : [])),
		differenceTable(profile, differences),
	);
}

/** @param {Blame} blame */
function describeBlame({ text, chain, includes_callees, measured_in }) {
	const links = chain.flatMap((link, number) => [
		number > 0 && " › ",
		html("a", { href: sideBySideLink(link.function, link.object) }, link.function),
	]);
	const extent = `Counted ${includes_callees ? "with all that it calls" : "by itself"}`;
	return [
		html("p", {}, text),
		html("p", { class: "faint" }, `${extent}${measured_in ? `, in one entry of ${measured_in}` : ""}. `, ...links),
	];
}

/** @param {Diff} diff */
function benchmarkList({ benchmarks }) {
	/** @param {number | null} value */
	const valueOrNone = (value) => (value === null ? "none" : whole(value));
	/** @type {Column<Benchmark>[]} */
	const columns = [
		nameColumn("benchmark", (row) => row.name),
		{ title: "verdict", value: (row) => row.verdict },
		{ title: "base", value: (row) => valueOrNone(row.base), style: "number" },
		{ title: "new", value: (row) => valueOrNone(row.new), style: "number" },
		{
			title: "change",
			value: (row) => (row.base === null || row.new === null ? "" : changeText(row.change)),
			style: "number",
		},
	];
	return section(
		"Benchmarks, for one entry",
		benchmarks.length > 0 && new Grid({ label: "benchmarks", columns, rows: benchmarks }).element,
	);
}

/**
 * @template {Subject} Row
 * @param {string} title
 * @param {Row[]} rows
 * @param {Column<Row>[]} more
 */
function functionList(title, rows, more) {
	/** @type {Column<Row>[]} */
	const columns = [
		shareColumn("share", (row) => row.new_share || row.base_share),
		nameColumn("function", (row) => row.function, { link: (row) => sideBySideLink(row.function, row.object) }),
		...more,
		nameColumn("object", (row) => row.object, { style: "faint" }),
	];
	return section(title, rows.length > 0 && new Grid({ label: title.toLowerCase(), columns, rows }).element);
}

/**
 * Each is listed under its first metric.
 * @param {Profile} profile
 * @param {Diff} diff
 */
function unchangedList(profile, diff) {
	const groups = groupBy(
		diff.compared.filter(({ object }) => object !== null),
		subjectKey,
	);
	const rows = [...groups.values()]
		.filter((all) => all.every(({ verdict }) => verdict === "unclear"))
		.map((all) => all.find(({ is_evidence }) => !is_evidence) ?? all[0]);
	return functionList(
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

/** @param {Diff} diff */
function limits({ sensitivity, caveats }) {
	let text = "Nothing: a function needs some hundreds of samples on each side to show a rise of 50%.";
	if (sensitivity?.exact)
		text = `A rise over the threshold in ${sensitivity.metric.replaceAll("-", " ")}, if it matters to the whole: there is no sampling error.`;
	else if (sensitivity?.least_change)
		text = `A rise of ${percent(sensitivity.least_change)} in the ${sensitivity.metric.replace("-", " ")} of ${sensitivity.function}, the hottest.`;
	return [
		html("p", {}, text),
		caveats.length > 0 && html("ul", {}, ...caveats.map((caveat) => html("li", {}, caveat))),
	];
}

/** @param {Scope} scope */
export async function showComparison({ profile }) {
	const { diff, isDamaged } = await loadPart("page", "comparison");
	const changed = changedFunctions(diff);
	const shown = changed.slice(0, profile.overview.top || undefined);
	const totals = diff.compared.filter(({ object }) => object === null);
	return html(
		"div",
		{ class: "prose" },
		verdictOf(diff, changed),
		isDamaged && note("An input was cut short or damaged."),
		diff.doubt && note(diff.doubt),
		html("div", { class: "builds" }, await describeBuild(diff, "base"), await describeBuild(diff, "new")),
		section(
			"Changed functions",
			...shown.map((differences) => entryOf(profile, differences)),
			shown.length < changed.length && note(`And ${changed.length - shown.length} more, which --top 0 shows.`),
		),
		benchmarkList(diff),
		section(
			totals[0]?.function === "[whole program]" ? "The whole program" : "All the compared code",
			totals.length > 0 && differenceTable(profile, totals),
		),
		functionList("New functions", diff.new_functions, []),
		functionList("Vanished functions", diff.vanished_functions, []),
		unchangedList(profile, diff),
		section("What could be seen", ...limits(diff)),
	);
}
