// Sections, and the notes that a reader needs before trusting the numbers.
/** @import { Child } from "viewer/base/dom.js" */
/** @import { Scope } from "viewer/data/model.js" */
import { html } from "viewer/base/dom.js";
import { intervalText } from "viewer/data/scope.js";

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
 * Only samples are split by thread and by time.
 * @param {Scope} scope
 * @param {string} things
 */
export function wholeRunNote({ thread, interval }, things) {
	const extent = [thread && "all threads", interval && "the whole time"].filter(Boolean).join(" and ");
	const options = `${thread ? ` --tid ${thread.id}` : ""}${interval ? ` --time ${intervalText(interval)}` : ""}`;
	return (
		extent !== "" &&
		note(
			`${things} are those of ${extent}. `,
			html("code", {}, `pebt report${options}`),
			" gives those of your choice.",
		)
	);
}

/**
 * @param {Scope} scope
 * @param {string} things
 */
export function noneNote({ event, thread, interval }, things) {
	return note(`${event.label} has no ${things}${thread ? " in this thread" : ""}${interval ? " at this time" : ""}.`);
}
