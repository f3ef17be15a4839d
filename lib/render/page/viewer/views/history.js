// Each benchmark over the commits, as `pebt history` follows it.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile, Scope } from "viewer/data/model.js" */
/** @import { HistoryPoint, Parts } from "viewer/data/schema.js" */
import { groupBy, maximum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { changeText, counted, fileName, lineLabel, mean } from "viewer/base/format.js";
import { amendRoute } from "viewer/base/route.js";
import { functionsNamed, wordsOf } from "viewer/data/names.js";
import { loadPart } from "viewer/data/parts.js";
import { functionLink } from "viewer/widgets/links.js";
import { plot } from "viewer/widgets/plot.js";

const SHORT_COMMIT = 10;

/** @type {Record<string, string>} */
const STYLES = {
	regressed: "regressed",
	"crept up": "regressed",
	improved: "improved",
	"crept down": "improved",
	inconclusive: "faint",
	vanished: "faint",
};

/** @param {HistoryPoint} point */
function commitOf({ commit, modified, trace }) {
	return commit ? `${commit.slice(0, SHORT_COMMIT)}${modified ? "-dirty" : ""}` : fileName(trace);
}

/**
 * The page has the code of one commit only, so a line leads there only if it is of that commit.
 * @param {Profile} profile
 * @param {HistoryPoint} point
 */
function causeOf(profile, point) {
	const func = point.function ? functionsNamed(profile, point.function).at(0) : undefined;
	const [line, name] = [lineLabel(point), func?.label ?? point.function];
	if (!name) return line ? [`: ${line}`] : [];
	const place = line ? `${line} in ` : "";
	if (!func) return [`: ${place}${name}`];
	return line && profile.overview.traces.includes(point.trace)
		? [": ", html("a", { href: functionLink(func, { line }) }, `${place}${name}`)]
		: [`: ${place}`, html("a", { href: functionLink(func) }, name)];
}

/**
 * @param {Profile} profile
 * @param {HistoryPoint} point
 */
function describeStep(profile, point) {
	const change = point.verdict.startsWith("crept") ? point.creep : point.change;
	const verdict = `${point.verdict}${change === null ? "" : ` ${changeText(change)}`}`;
	return html(
		"li",
		{},
		html("code", {}, commitOf(point)),
		" ",
		html("span", { class: STYLES[point.verdict] }, verdict),
		...causeOf(profile, point),
	);
}

/**
 * @param {Profile} profile
 * @param {Parts["history"]} history
 * @param {HistoryPoint[]} series
 */
function card(profile, { traces, threshold }, series) {
	const known = series.flatMap(({ value, ...point }) => (value === null ? [] : [{ ...point, value }]));
	const { benchmark, value, metric, total_change: total } = series[series.length - 1];
	const points = known.map((point) => ({
		x: traces.indexOf(point.trace) / (traces.length - 1 || 1),
		value: point.value,
		title: `${commitOf(point)}: ${mean(point.value)}${point.change === null ? "" : `, ${changeText(point.change)}`}`,
		style: STYLES[point.verdict] ?? null,
		startsAfresh: point.change === null,
	}));
	const facts = [
		value !== null && `${mean(value)} ${metric.replaceAll("-", " ")}`,
		total !== null && `${changeText(total)} in all`,
	];
	const ends = [traces[0], traces[traces.length - 1]].map((trace) => series.find((point) => point.trace === trace));
	const steps = series.filter(({ verdict }) => verdict in STYLES);
	return html(
		"article",
		{ class: "card series" },
		html("h3", {}, benchmark, html("span", { class: "faint" }, ` ${facts.filter(Boolean).join(", ")}`)),
		points.length > 0 &&
			plot(
				benchmark,
				points,
				2 * threshold,
				ends.map((point) => (point ? commitOf(point) : "")),
			),
		steps.length > 0 && html("ul", {}, ...steps.map((point) => describeStep(profile, point))),
	);
}

/**
 * Those that stepped or crept come first, by how far.
 * @param {Scope} scope
 * @param {Route} route
 */
export async function showHistory({ profile }, route) {
	const history = await loadPart("page", "history");
	/** @param {HistoryPoint[]} series */
	const unrest = (series) =>
		maximum(series, ({ verdict, change }) => (verdict in STYLES ? 1 + Math.abs(change ?? 0) : 0));
	const all = [...groupBy(history.points, (point) => point.benchmark).values()].sort((a, b) => unrest(b) - unrest(a));
	const cards = all.map((series) => card(profile, history, series));
	const filter = html("input", {
		type: "search",
		placeholder: "Filter",
		"aria-label": "Filter the benchmarks",
		value: route.filter,
	});
	function update() {
		for (const [number, [{ benchmark }]] of all.entries())
			cards[number].hidden = !wordsOf(filter.value).every((word) => benchmark.toLowerCase().includes(word));
	}
	filter.addEventListener("input", () => {
		amendRoute({ filter: filter.value });
		update();
	});
	update();
	const steps = history.points.filter(({ verdict }) => verdict === "regressed" || verdict === "improved").length;
	const creeps = history.points.filter(({ verdict }) => verdict.startsWith("crept")).length;
	return html(
		"div",
		{ class: "prose" },
		html(
			"h1",
			{},
			`${counted(steps, "step")} and ${counted(creeps, "creep")} in ${counted(all.length, "benchmark")}, over ${counted(history.traces.length, "trace")}`,
		),
		html(
			"p",
			{ class: "faint" },
			"Values are for one iteration, and the oldest is on the left. A creep is a sum of changes that each passed.",
		),
		all.length > 1 && html("p", {}, filter),
		...cards,
	);
}
