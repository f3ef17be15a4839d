// Reads the rows that commands print as JSON, and links them to the code.
/** @import { Profile } from "viewer/data/model.js" */
/** @import { CommandRow } from "viewer/data/schema.js" */
import { fileName, hex } from "viewer/base/format.js";
import { functionAt, parseAddress } from "viewer/data/names.js";
import { functionLink, placeLink } from "viewer/widgets/links.js";

/** @param {string} name */
export function numberIn(name) {
	return (/** @type {CommandRow} */ { [name]: value }) => (typeof value === "number" ? value : null);
}

/** @param {string} name */
export function textIn(name) {
	return (/** @type {CommandRow} */ { [name]: value }) => (typeof value === "string" ? value : null);
}

/**
 * Such as "main+0x1c"; null if the row is not about code.
 * @param {CommandRow} row
 */
export function rowLabel({ symbol, offset, addr, object }) {
	if (symbol) return offset ? `${symbol}+${hex(BigInt(offset))}` : String(symbol);
	return addr || object ? `${addr ?? "[unnamed code]"} (${object ? fileName(String(object)) : "unmapped"})` : null;
}

/**
 * @param {Profile} profile
 * @param {CommandRow} row
 * @param {boolean} isExact so the link is to its instruction, and not just to its function
 */
export function rowLink(profile, row, isExact) {
	const address = parseAddress(textIn("addr")(row) ?? undefined);
	const func = functionAt(profile, textIn("object")(row), address ?? -1n);
	if (!func) return null;
	return isExact && address !== null ? placeLink({ func, address }) : functionLink(func);
}
