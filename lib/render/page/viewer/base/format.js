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
 * To three digits, in a unit that suits it.
 * @param {number} nanoseconds
 */
export function duration(nanoseconds) {
	const [unit, scale] = nanoseconds < 1e9 ? ["ms", 1e6] : ["s", 1e9];
	return `${Number((nanoseconds / scale).toPrecision(3))} ${unit}`;
}

/**
 * A count that may be a mean, so a small one keeps its fraction.
 * @param {number} value
 */
export function mean(value) {
	return Math.abs(value) < 100 ? String(Number(value.toFixed(2))) : whole(value);
}

/** @param {number | null} change as a fraction of the base; null from a base of 0 */
export function changeText(change) {
	return change === null ? "from 0" : `${change < 0 ? "" : "+"}${(100 * change).toFixed(1)}%`;
}

/**
 * What an event counts.
 * @param {{ unit: string, label: string }} event
 */
export function unitOf({ unit, label }) {
	return unit === "events" ? label : unit;
}

/**
 * A sum of periods.
 * @param {number} value
 * @param {{ unit: string, label: string }} event
 */
export function amount(value, event) {
	return event.unit === "ns" ? milliseconds(value) : `${mean(value)} ${unitOf(event)}`;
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
