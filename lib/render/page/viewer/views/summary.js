// The first thing that a reader sees: what is worth a look, and how far the data can be trusted.
/** @import { Scope } from "viewer/data/model.js" */
/** @import { Overview } from "viewer/data/schema.js" */
import { html } from "viewer/base/dom.js";
import { counted, whole } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { hotFunctions } from "viewer/data/hot.js";
import { findingCards } from "viewer/views/findings.js";
import { functionColumns } from "viewer/views/hot.js";
import { Grid } from "viewer/widgets/grid.js";
import { histogram } from "viewer/widgets/histogram.js";
import { section, wholeRunNote } from "viewer/widgets/notes.js";

const FUNCTIONS_SHOWN = 8;

/** @param {Scope} scope */
function hottest(scope) {
	const all = hotFunctions(scope);
	const rows = all.slice(0, FUNCTIONS_SHOWN);
	return rows.length
		? [
				new Grid({ label: "hottest functions", columns: functionColumns(scope), rows }).element,
				html("p", {}, html("a", { href: linkTo({ view: "hot" }) }, `All ${counted(all.length, "function")}`)),
			]
		: [];
}

/** @param {Overview} overview */
function quality({ samples, allSamples, cpus, lost, throttles, notes }) {
	const origin = `${cpus[0] ?? "an unknown CPU"}${cpus.length > 1 ? " and other recordings" : ""}`;
	return [
		html(
			"p",
			{},
			`The page shows ${whole(samples)} of ${counted(allSamples, "sample")}, from ${origin}. `,
			`The recorder lost ${counted(lost, "record")}, and was throttled ${counted(throttles, "time")}.`,
		),
		notes.length > 0 && html("ul", {}, ...notes.map((text) => html("li", {}, text))),
	];
}

/** @param {Scope} scope */
export async function showSummary(scope) {
	const { event, profile } = scope;
	return html(
		"div",
		{ class: "prose" },
		section("Worth a look", wholeRunNote(scope, "These findings"), ...(await findingCards(profile))),
		section("Hottest functions", ...hottest(scope)),

		section(
			"Memory latency",
			histogram(
				`${event.isModelled ? "Modelled cycles" : "Cycles"} for an access, in the whole trace`,
				event.latencies,
			),
		),
		section("Data quality", ...quality(profile.overview)),
	);
}
