// Numbers and words, as the commands print them.

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export function whole(value) {
	return grouped.format(value);
}

/** @param {number} share */
export function percent(share) {
	return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} value */
export function decimal(value) {
	return value.toFixed(1);
}

/** @param {bigint} value */
export function hex(value) {
	return `0x${value.toString(16)}`;
}

/** @param {number} nanoseconds */
export function milliseconds(nanoseconds) {
	return `${(nanoseconds / 1e6).toFixed(1)} ms`;
}

/**
 * A sum of periods.
 * @param {number} value
 * @param {string} unit
 */
export function amount(value, unit) {
	return unit === "ns" ? milliseconds(value) : `${whole(value)} ${unit}`;
}

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
	return `${whole(count)} ${count === 1 ? one : many}`;
}

/** @param {string} path */
export function fileName(path) {
	return path.slice(path.lastIndexOf("/") + 1) || path;
}

/**
 * Such as "main.c:12".
 * @param {{ file?: string | null, line?: number | null } | null} source
 */
export function lineLabel(source) {
	return source?.file ? `${fileName(source.file)}:${source.line}` : null;
}
