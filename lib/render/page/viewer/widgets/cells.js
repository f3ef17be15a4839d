// The cells of a grid, and the widths that they need.
/** @import { Column } from "viewer/widgets/columns.js" */
import { maximum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";

/** A column that may be cut is as wide as this many of its first rows. */
const ROWS_MEASURED = 300;

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function textOf(column, row) {
	const value = column.value(row);
	return typeof value === "number" ? (column.format ?? String)(value) : (value ?? "");
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row[]} rows
 * @param {number} least
 */
export function widthOf(column, rows, least) {
	const { format, cut } = column;
	// The widest number is at one end of their range, or else is a small one with a fraction.
	const ends = [1, -1].map((sign) => sign * maximum(format ? rows : [], (row) => sign * Number(column.value(row))));
	const longest = Math.max(
		maximum(format || cut ? rows.slice(0, ROWS_MEASURED) : rows, (row) => textOf(column, row).length),
		format ? maximum(ends, (end) => format(end).length) : 0,
	);
	/** @param {number} most */
	const width = (most) => `calc(${Math.max(least, Math.min(longest, most))}ch + var(--cell-gap))`;
	return cut ? `minmax(${width(cut.narrowest)}, ${width(cut.widest)})` : width(longest);
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 * @param {string} id
 * @param {number} hottest the value that fills a bar
 */
export function drawCell(column, row, id, hottest) {
	const text = textOf(column, row);
	const href = text && column.link?.(row);
	const style = typeof column.style === "function" ? column.style(row) : column.style;
	const cell = html(
		"div",
		{ role: "gridcell", id, class: style, title: column.cut ? text : null },
		href ? html("a", { href, tabindex: -1 }, text) : text,
	);
	cell.classList.toggle("number", Boolean(column.format));
	if (column.heat && hottest) {
		cell.classList.add("heat");
		cell.style.setProperty("--heat", String(column.heat(row) / hottest));
	}
	return cell;
}
