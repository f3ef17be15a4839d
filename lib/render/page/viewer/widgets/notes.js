// Sections, and the notes that a reader needs before trusting the numbers.
/** @import { Child } from "viewer/base/dom.js" */
/** @import { Scope } from "viewer/data/model.js" */
import { html } from "viewer/base/dom.js";

/**
 * With nothing in it, it is left out.
 * @param {string} title
 * @param {Child[]} content
 */
export function section(title, ...content) {
	return content.some(Boolean) && html("section", {}, html("h2", {}, title), ...content);
}

/** @param {Child[]} text */
export function note(...text) {
	return html("p", { class: "note" }, ...text);
}

/**
 * Only samples are split by thread.
 * @param {Scope} scope
 * @param {string} things
 */
export function allThreadsNote({ thread }, things) {
	return (
		thread &&
		note(
			`${things} are those of all threads. `,
			html("code", {}, `pebt report --tid ${thread.id}`),
			" gives this one's.",
		)
	);
}

/**
 * @param {Scope} scope
 * @param {string} things
 */
export function noneNote({ event, profile }, things) {
	return note(`${event.label} has no ${things}.${profile.events.length > 1 ? " Another event may." : ""}`);
}
