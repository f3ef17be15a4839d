// Reads the rows that commands print as JSON, and links them to the code.
/** @import { Func, Profile } from "viewer/data/model.js" */
/** @import { CommandRow } from "viewer/data/schema.js" */
/** @import { Column } from "viewer/widgets/columns.js" */
import { entry } from "viewer/base/collections.js";
import { fileName } from "viewer/base/format.js";
import { functionAt, functionHas, parseAddress, placeLabel } from "viewer/data/names.js";
import { nameColumn } from "viewer/widgets/columns.js";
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
 * For a row whose function the page lacks; null if it is not about code.
 * @param {CommandRow} row
 */
function plainLabel({ symbol, addr, object }) {
	if (symbol) return String(symbol);
	return addr || object ? `${addr ?? "[unnamed code]"} (${object ? fileName(String(object)) : "unmapped"})` : null;
}

/**
 * @param {Profile} profile
 * @param {boolean} isExact so a row is an instruction, and not a whole function
 * @returns {Column<CommandRow>}
 */
export function codeColumn(profile, isExact) {
	/** @type {Map<CommandRow, { func: Func | undefined, address: bigint | null }>} */
	const known = new Map();
	/** @param {CommandRow} row */
	const codeOf = (row) =>
		entry(known, row, () => {
			const address = parseAddress(textIn("addr")(row) ?? undefined);
			const func = row.object || row.addr ? functionAt(profile, textIn("object")(row), address ?? -1n) : undefined;
			return { func, address: isExact ? address : null };
		});
	/** @param {CommandRow} row */
	function label(row) {
		const { func, address } = codeOf(row);
		return !func ? plainLabel(row) : address === null ? func.label : placeLabel({ func, address });
	}
	return nameColumn("where", label, {
		link(row) {
			const { func, address } = codeOf(row);
			return !func ? null : address === null ? functionLink(func) : placeLink({ func, address });
		},
		has(row, word) {
			const { func } = codeOf(row);
			return func !== undefined && functionHas(func, word);
		},
	});
}
