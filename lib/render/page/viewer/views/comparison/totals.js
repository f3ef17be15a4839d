// What one function cost in the two builds, above its code.
/** @import { Both } from "viewer/data/comparison/listings.js" */
/** @import { Sides } from "viewer/data/comparison/sides.js" */
import { html } from "viewer/base/dom.js";
import { changeText, mean } from "viewer/base/format.js";
import { hotBy } from "viewer/data/hot.js";
import { hasTotals } from "viewer/data/scope.js";
import { differenceTable, figuresTable } from "viewer/views/comparison/differences.js";

/**
 * @param {Sides} sides
 * @param {Both} both
 */
function exactTable(sides, both) {
	const sums = /** @type {const} */ (["base", "new"]).map((build) =>
		hotBy([...sides[build].tallies, ...sides[build].contexts], ({ func }) => func === both[build]?.func).get(true),
	);
	/**
	 * @param {string} title
	 * @param {"events" | "totalEvents"} measure
	 */
	function row(title, measure) {
		const [base, fresh] = sums.map((hot) => hot?.[measure] ?? 0);
		const change = base || fresh ? changeText(base ? fresh / base - 1 : null) : "";
		return [title, ...[mean(base), mean(fresh), change].map((text) => html("td", {}, text))];
	}
	const totals = hasTotals(sides.new) ? [row("with all that it calls", "totalEvents")] : [];
	return figuresTable(["base", "new", "change"], [...totals, row("its own code", "events")]);
}

/**
 * Samples have the rows of `pebt diff`, with their intervals. Its rows for exact counts differ in what they cover, so
 * those are added up here, as the lines and instructions below them are.
 * @param {Sides} sides
 * @param {Both} both
 */
export function functionTotals(sides, both) {
	const { subject } = both;
	if (sides.new.event.isExact) return exactTable(sides, both);
	const rows = sides.diff.compared.filter((row) => row.function === subject.function && row.object === subject.object);
	return rows.length > 0 && differenceTable(sides.new.profile, rows);
}
