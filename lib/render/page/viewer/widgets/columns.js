// The kinds of column that a grid has.
/** @import { Frame, Func, Place } from "viewer/data/model.js" */
import { decimal, hex, mean, percent, whole } from "viewer/base/format.js";
import { framesOf, functionHas, nameHas, originLabel, placeLabel } from "viewer/data/names.js";
import { functionLink, placeLink } from "viewer/widgets/links.js";

/**
 * A column in which no row has a value is left out.
 * @template Row
 * @typedef {object} Column
 * @property {string} title also its name in links
 * @property {(row: Row) => number | string | null} value null if it is unknown
 * @property {(value: number) => string} [format] only for numbers
 * @property {string} [hint] what it means
 * @property {(row: Row, word: string) => boolean} [has] whether a filter's word is in what its text is short for
 * @property {(row: Row) => string | null} [link]
 * @property {(row: Row) => number} [heat] the length of a bar behind it
 * @property {{ narrowest: number, widest: number }} [cut] in characters. Only a name may be cut to
 *     fit, since a number would read as another
 * @property {string | ((row: Row) => string)} [style] a class for its cells
 */

/**
 * @template Row
 * @typedef {(title: string, value: (row: Row) => number | null, more?: Partial<Column<Row>>) => Column<Row>} NumberColumn
 */

/** @type {<Row>(...parameters: Parameters<NumberColumn<Row>>) => Column<Row>} */
export const countColumn = (title, value, more) => ({ title, value, format: whole, ...more });

/** @type {typeof countColumn} */
export const meanColumn = (title, value, more) => ({ title, value, format: decimal, ...more });

/** @type {typeof countColumn} */
export const rateColumn = (title, value, more) => ({ title, value, format: percent, ...more });

/**
 * A rate with a bar.
 * @type {typeof countColumn}
 */
export const shareColumn = (title, value, more) =>
	rateColumn(title, value, { heat: (row) => value(row) ?? 0, ...more });

/**
 * A difference of two counts, with its sign. More is worse.
 * @type {typeof countColumn}
 */
export const changeColumn = (title, value, more) => ({
	title,
	value,
	format: (change) => `${change > 0 ? "+" : ""}${mean(change)}`,
	style: (row) => ["improved", "faint", "regressed"][Math.sign(value(row) ?? 0) + 1],
	...more,
});

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string | null} value
 * @param {Partial<Column<Row>>} [more]
 * @returns {Column<Row>}
 */
export function nameColumn(title, value, more) {
	return { title, value, cut: { narrowest: 24, widest: 60 }, ...more };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Func} funcOf
 * @returns {Column<Row>}
 */
export function functionColumn(title, funcOf) {
	return nameColumn(title, (row) => funcOf(row).label, {
		link: (row) => functionLink(funcOf(row)),
		has: (row, word) => functionHas(funcOf(row), word),
	});
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Place} placeOf
 * @returns {Column<Row>}
 */
export function placeColumn(title, placeOf) {
	return nameColumn(title, (row) => placeLabel(placeOf(row)), {
		link: (row) => placeLink(placeOf(row)),
		has: (row, word) => nameHas(placeOf(row).func, word) || hex(placeOf(row).address) === word,
	});
}

/**
 * @template Row
 * @param {(row: Row) => Frame | null} frameOf
 * @returns {Column<Row>}
 */
export function sourceColumn(frameOf) {
	return {
		title: "source",
		value: (row) => originLabel(frameOf(row)),
		style: "faint",
		has: (row, word) => framesOf(frameOf(row)).some(({ inlined }) => inlined && nameHas(inlined, word)),
	};
}
