// What `pebt info` says of the traces.
/** @import { Scope } from "viewer/data/model.js" */
import { html } from "viewer/base/dom.js";
import { note } from "viewer/widgets/notes.js";

/** @param {Scope} scope */
export function showTrace({ profile: { overview } }) {
	return html(
		"div",
		{ class: "prose" },
		overview.hasSelection && note("The whole trace, whatever the selection."),
		html("pre", {}, overview.info),
	);
}
