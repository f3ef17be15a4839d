// A grid that fills a view, and can be sorted and filtered. The link keeps both.
/** @import { Child } from "viewer/base/dom.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { html } from "viewer/base/dom.js";
import { whole } from "viewer/base/format.js";
import { amendRoute, currentRoute } from "viewer/base/route.js";
import { wordsOf } from "viewer/data/names.js";
import { Grid } from "viewer/widgets/grid.js";

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} things what its rows are, such as "branches"
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows in their usual order
 * @property {number} top the most to show; 0 for all
 * @property {Child[]} [tools]
 * @property {Child[]} [notes]
 */

/**
 * Unknown values come last, whichever way it goes.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} isDescending
 */
function sorted(rows, column, isDescending) {
	const sign = isDescending ? -1 : 1;
	return rows
		.map((row) => ({ row, value: column.value(row) }))
		.sort(({ value: a }, { value: b }) => {
			if (a === null || b === null) return Number(a === null) - Number(b === null);
			return sign * (Number(a > b) - Number(a < b));
		})
		.map(({ row }) => row);
}

/**
 * The rows that have every word in some column of text, or in what one stands for.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} filter
 */
function filtered(rows, columns, filter) {
	const words = wordsOf(filter);
	const texts = columns.filter((column) => !column.format);
	if (!words.length) return rows;
	return rows.filter((row) => {
		const text = texts
			.map((column) => column.value(row))
			.join(" ")
			.toLowerCase();
		return words.every((word) => text.includes(word) || texts.some((column) => column.has?.(row, word)));
	});
}

/**
 * Numbers fall and texts rise, unless the route has `reverse`.
 * @template Row
 * @param {TableOptions<Row>} options
 */
export function table({ things, columns, rows, top, tools = [], notes = [] }) {
	const filter = html("input", {
		type: "search",
		placeholder: "Filter",
		"aria-label": `Filter the ${things}`,
		value: currentRoute().filter,
	});
	const status = html("span", { role: "status", class: "faint" });
	const grid = new Grid({
		label: things,
		columns,
		rows,

		onSort({ title }) {
			const { sort, reverse } = currentRoute();
			amendRoute({ sort: title, reverse: sort === title && !reverse ? "yes" : undefined });
			update();
		},
	});

	function update() {
		const { sort, reverse } = currentRoute();
		const column = grid.columns.find(({ title }) => title === sort);
		const isDescending = Boolean(column?.format) !== Boolean(reverse);
		const kept = filtered(rows, grid.columns, filter.value);
		const shown = (column ? sorted(kept, column, isDescending) : kept).slice(0, top || undefined);
		grid.setRows(shown);
		grid.showOrder(column, isDescending);
		status.textContent = `${shown.length < rows.length ? `${whole(shown.length)} of ` : ""}${whole(rows.length)} ${things}`;
	}

	filter.addEventListener("input", () => {
		amendRoute({ filter: filter.value });
		update();
	});
	update();
	return html(
		"div",
		{ class: "fill" },
		html("div", { class: "tools" }, ...tools, filter, status),
		...notes,
		rows.length > 0 && grid.element,
	);
}
