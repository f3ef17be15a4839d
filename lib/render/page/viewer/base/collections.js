// Small helpers for lists, maps and numbers.

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} value
 */
export function sum(items, value) {
	let total = 0;
	for (const item of items) total += value(item);
	return total;
}

/**
 * The first item with the greatest value.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} value
 * @returns {T | undefined}
 */
export function greatest(items, value) {
	let best;
	let most = -Infinity;
	for (const item of items) {
		const next = value(item);
		if (next > most) [best, most] = [item, next];
	}
	return best;
}

/**
 * At least 0. Math.max() takes only as many values as fit on the stack.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} value
 */
export function maximum(items, value) {
	let most = 0;
	for (const item of items) most = Math.max(most, value(item));
	return most;
}

/**
 * A map's value, which is made if it is not there yet.
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => NoInfer<V>} make
 */
export function entry(map, key, make) {
	let value = map.get(key);
	if (value === undefined) {
		value = make();
		map.set(key, value);
	}
	return value;
}

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
	/** @type {Map<K, T[]>} */
	const groups = new Map();
	for (const item of items) entry(groups, keyOf(item), () => []).push(item);
	return groups;
}

/**
 * How often each item occurs.
 * @template T
 * @param {T[]} items
 */
export function countsOf(items) {
	return new Map([...groupBy(items, (item) => item)].map(([item, all]) => [item, all.length]));
}

/**
 * The part of their items that two such counts have in common, from 0 to 1.
 * @template T
 * @param {Map<T, number>} a
 * @param {Map<T, number>} b
 */
export function likeness(a, b) {
	const common = sum(a, ([item, count]) => Math.min(count, b.get(item) ?? 0));
	return common && (2 * common) / (sum(a.values(), Number) + sum(b.values(), Number));
}

/**
 * Null if the whole is 0: unknown is never shown as 0.
 * @param {number | null} part
 * @param {number} whole
 */
export function ratio(part, whole) {
	return whole && part !== null ? part / whole : null;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
	return Math.max(least, Math.min(value, most));
}
