// The findings of `pebt summary`, each with its line of source and the way to more.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile } from "viewer/data/model.js" */
/** @import { Finding } from "viewer/data/schema.js" */
import { html } from "viewer/base/dom.js";
import { hex, lineLabel, percent } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { loadPart, rowAt, rowsOf } from "viewer/data/parts.js";
import { intervalText } from "viewer/data/scope.js";
import { loadTexts } from "viewer/data/source.js";
import { functionLink } from "viewer/widgets/links.js";

/** @type {Record<string, { title: string, more: Route }>} */
const KINDS = {
	hot: { title: "Hot code", more: { view: "hot", by: "line" } },
	loop: { title: "Hot loop", more: { view: "loops" } },
	mispredicts: { title: "Mispredicts", more: { view: "branches", sort: "mispredicts" } },
	target: { title: "Indirect branch", more: { view: "branches", by: "target", filter: "ind_" } },
	memory: { title: "Slow data", more: { view: "memory", by: "field" } },
	sharing: { title: "Shared cache line", more: { view: "memory", by: "sharing" } },
	stall: { title: "Stall", more: { view: "timeline" } },
};

/**
 * A finding is of its own event whichever is chosen. Only a stall is of one thread and interval.
 * @param {Profile} profile
 * @param {Finding} finding
 * @returns {Route}
 */
export function choiceOf({ events }, { event, tid, start, end }) {
	return {
		event: events.length > 1 ? events.find(({ number }) => number === event)?.label : undefined,
		thread: tid?.toString(),
		// A wait's last sample lies at its very end.
		time: start !== null && end !== null ? intervalText({ start, end: end + 1000 }) : undefined,
	};
}

/**
 * @param {Profile} profile
 * @param {Finding} finding
 */
async function card(profile, finding) {
	const { title, more } = KINDS[finding.kind] ?? { title: finding.kind, more: {} };
	const scope = choiceOf(profile, finding);
	const place = rowAt(profile.places, finding.place);
	const file = rowAt(profile.texts, finding.file);
	const line = lineLabel({ file, line: finding.line });
	const text = file && (await loadTexts(profile, file)).get(finding.line)?.trim();
	const href = place && functionLink(place.func, { address: hex(place.address), ...scope });
	return html(
		"article",
		{ class: "card finding" },
		html("b", { class: "stake" }, percent(finding.share)),
		html(
			"h3",
			{},
			title,
			place && " in ",
			place && html("a", { href }, place.func.label),
			line && html("span", { class: "faint" }, ` ${line}`),
		),
		html("p", {}, finding.evidence),
		text ? html("pre", {}, text) : null,
		html(
			"p",
			{ class: "faint" },
			html("a", { href: linkTo({ ...more, ...scope }) }, finding.start === null ? "More like it" : "On the timeline"),
			" · ",
			html("code", {}, `pebt ${finding.command}`),
		),
	);
}

/** @param {Profile} profile */
export async function loadFindings({ build }) {
	return rowsOf((await loadPart(build, "findings")).findings);
}

/** @param {Profile} profile */
export async function findingCards(profile) {
	const findings = await loadFindings(profile);
	if (!findings.length) return [html("p", { class: "faint" }, "Nothing stands out with enough samples behind it.")];
	return Promise.all(findings.map((finding) => card(profile, finding)));
}
