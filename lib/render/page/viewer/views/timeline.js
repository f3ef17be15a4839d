// What each thread had when. An interval that is chosen here holds in the other views of samples.
/** @import { Scope } from "viewer/data/model.js" */
/** @import { Lane } from "viewer/data/lanes.js" */
/** @import { Times } from "viewer/data/schema.js" */
import { ratio, sum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { duration } from "viewer/base/format.js";
import { linkTo, linkWith } from "viewer/base/route.js";
import { hotBy, hotFunctions } from "viewer/data/hot.js";
import { lanesOf } from "viewer/data/lanes.js";
import { loadPart } from "viewer/data/parts.js";
import { intervalText, scopeOf } from "viewer/data/scope.js";
import { choiceOf, loadFindings } from "viewer/views/findings.js";
import { functionColumns } from "viewer/views/hot.js";
import { rateColumn } from "viewer/widgets/columns.js";
import { lanesChart } from "viewer/widgets/lanes.js";
import { noneNote } from "viewer/widgets/notes.js";
import { table } from "viewer/widgets/table.js";

const MOST_LANES = 8;

/**
 * The threads past the busiest share the last lane, which shows their mean.
 * @param {Lane[]} lanes
 */
function fewLanes(lanes) {
	const rest = lanes.length > MOST_LANES ? lanes.slice(MOST_LANES - 1) : [];
	const own = lanes.slice(0, lanes.length - rest.length).map(({ thread, bins }) => ({ label: thread.label, bins }));
	const bins = rest.at(0)?.bins.map((_, bin) => sum(rest, (lane) => lane.bins[bin]) / rest.length);
	return bins ? [...own, { label: `the mean of ${rest.length} more threads`, bins }] : own;
}

/**
 * Beside a function's share of the interval, its share of the rest of the time.
 * @param {Scope} scope
 */
function columnsOf(scope) {
	const [share, ...columns] = functionColumns(scope);
	const whole = scopeOf({ ...scope, interval: null }, scope.profile.tallies);
	const hot = hotBy(scope.interval ? whole.tallies : [], ({ func }) => func);
	/** @type {typeof share} */
	const elsewhere = rateColumn(
		"other times",
		(row) =>
			scope.interval
				? ratio((hot.get(row.func)?.events ?? 0) - (row.hot?.events ?? 0), whole.events - scope.events)
				: null,
		{ hint: "its share outside the interval" },
	);
	return [share, elsewhere, ...columns];
}

/** @param {Scope} scope */
async function stallLinks({ profile }) {
	return (await loadFindings(profile)).flatMap((finding) =>
		finding.start === null || finding.end === null
			? []
			: [
					html(
						"a",
						{ href: linkTo({ view: "timeline", ...choiceOf(profile, finding) }), title: finding.evidence },
						`stall of ${duration(finding.end - finding.start)} at ${duration(finding.start)}`,
					),
				],
	);
}

/**
 * @param {Scope} scope
 * @param {Times} times
 */
function caption({ event, interval }, { losses }) {
	const hint = interval ? "Click to choose all the time again." : "Drag to choose an interval.";
	return `${event.label} by thread. ${hint}${losses.some(Boolean) ? " Red marks show losses and throttling." : ""}`;
}

/** @param {Scope} scope */
export async function showTimeline(scope) {
	const times = await loadPart(scope.profile.build, "times");
	const lanes = lanesOf(scope, times);
	if (!lanes.length) return noneNote(scope, "samples with a time");
	const chart = lanesChart({
		lanes: fewLanes(lanes),
		binWidth: times.binWidth,
		losses: times.losses,
		chosen: scope.interval,
		onChoose: (interval) => location.assign(linkWith({ time: interval ? intervalText(interval) : undefined })),
	});
	chart.prepend(html("figcaption", {}, html("span", {}, caption(scope, times)), ...(await stallLinks(scope))));
	const rows = hotFunctions(scope).filter(({ hot }) => hot);
	const content = table({
		things: "functions",
		columns: columnsOf(scope),
		rows,
		top: scope.profile.overview.top,
		notes: [!rows.length && noneNote(scope, "samples")],
	});
	content.prepend(chart);
	return content;
}
