// The findings of `pebt summary`, each with its line of source and the way to more.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Profile } from "viewer/data/model.js" */
/** @import { Finding } from "viewer/data/schema.js" */
import { html } from "viewer/base/dom.js";
import { hex, lineLabel, percent } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";
import { loadPart, rowAt, rowsOf } from "viewer/data/parts.js";
import { loadTexts } from "viewer/data/source.js";
import { functionLink } from "viewer/widgets/links.js";

/** @type {Record<string, { title: string, more: Route }>} */
const KINDS = {
	hot: { title: "Hot code", more: { view: "hot", by: "line" } },
	loop: { title: "Hot loop", more: { view: "loops" } },
	mispredicts: { title: "Mispredicts", more: { view: "branches", sort: "mispredicts" } },
	target: { title: "Indirect branch", more: { view: "branches", filter: "ind_" } },
	memory: { title: "Slow data", more: { view: "memory", by: "field" } },
	sharing: { title: "Shared cache line", more: { view: "memory", by: "sharing" } },
};

/**
 * A finding is of all threads, and of its own event whichever is chosen.
 * @param {Profile} profile
 * @param {Finding} finding
 */
async function card(profile, finding) {
	const { title, more } = KINDS[finding.kind] ?? { title: finding.kind, more: {} };
	const event =
		profile.events.length > 1 ? profile.events.find(({ number }) => number === finding.event)?.label : undefined;
	const scope = { event, thread: undefined };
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
			html("a", { href: linkTo({ ...more, ...scope }) }, "More like it"),
			" · ",
			html("code", {}, `pebt ${finding.command}`),
		),
	);
}

/** @param {Profile} profile */
export async function findingCards(profile) {
	const findings = rowsOf((await loadPart(profile.build, "findings")).findings);
	if (!findings.length) return [html("p", { class: "faint" }, "Nothing stands out with enough samples behind it.")];
	return Promise.all(findings.map((finding) => card(profile, finding)));
}
