// The table of a function's lines, with what each cost in the two builds.
/** @import { LineChange } from "viewer/data/comparison/lines.js" */
/** @import { Event } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { lineLabel, mean } from "viewer/base/format.js";
import { changeColumn, countColumn, nameColumn } from "viewer/widgets/columns.js";

/**
 * @param {Event} event
 * @param {Column<LineChange>["link"]} [link]
 * @returns {Column<LineChange>[]}
 */
export function lineColumns({ unit, label }, link) {
	const [scale, suffix] = unit === "ns" ? [1e6, " ms"] : [1, ""];
	const hint = `${label}, with the code that is inlined there and what is known of its calls`;
	return [
		changeColumn(`change${suffix}`, (line) => (line.new - line.base) / scale, { hint }),
		{ title: "line", value: (line) => `${lineLabel(line.frame)}${line.isGone ? " (base)" : ""}`, link },
		countColumn(`base${suffix}`, (line) => line.base / scale, { format: mean, hint }),
		countColumn(`new${suffix}`, (line) => line.new / scale, { format: mean, hint }),
		nameColumn("inlined", (line) => line.frame.inlined?.label ?? null, {
			style: "faint",
			cut: { narrowest: 12, widest: 24 },
		}),
		{ title: "text", value: (line) => line.text },
	];
}
