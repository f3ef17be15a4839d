// Unpacks the data of the page, each part once and only when it is needed.
/** @import { Parts, Table } from "viewer/data/schema.js" */
import { entry } from "viewer/base/collections.js";

/** @type {Map<string, Promise<unknown>>} */
const unpacked = new Map();

/**
 * @param {string} folder
 * @param {keyof Parts} kind
 * @param {string | number} [which]
 */
function idOf(folder, kind, which) {
	return which === undefined ? `${folder}/${kind}` : `${folder}/${kind}-${which}`;
}

/** @param {string} id */
async function unpack(id) {
	const text = atob(document.getElementById(id)?.textContent ?? "");
	const bytes = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
	try {
		return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
	} catch (cause) {
		throw new Error(`its part "${id}" is damaged or missing`, { cause });
	}
}

/**
 * @param {string} folder
 * @param {keyof Parts} kind
 * @param {string | number} [which]
 */
export function hasPart(folder, kind, which) {
	return document.getElementById(idOf(folder, kind, which)) !== null;
}

/**
 * @template {keyof Parts} Kind
 * @param {string} folder
 * @param {Kind} kind
 * @param {string | number} [which]
 */
export function loadPart(folder, kind, which) {
	const id = idOf(folder, kind, which);
	return /** @type {Promise<Parts[Kind]>} */ (entry(unpacked, id, () => unpack(id)));
}

/** @type {WeakMap<object, unknown[]>} */
const tables = new WeakMap();

/**
 * The rows are shared by all callers, so none may change them.
 * @template Row
 * @param {Table<Row>} table
 * @returns {readonly Row[]}
 */
export function rowsOf(table) {
	if (!tables.has(table)) {
		const columns = /** @type {[string, unknown[]][]} */ (Object.entries(table));
		const rows = Array.from({ length: columns[0]?.[1].length ?? 0 }, (_, number) => {
			/** @type {Record<string, unknown>} */
			const row = {};
			for (const [name, cells] of columns) row[name] = cells[number];
			return row;
		});
		tables.set(table, rows);
	}
	return /** @type {Row[]} */ (tables.get(table));
}

/**
 * Follows a reference that may be null.
 * @template T
 * @param {readonly T[]} rows
 * @param {number | null} row
 */
export function rowAt(rows, row) {
	return row === null ? null : rows[row];
}
