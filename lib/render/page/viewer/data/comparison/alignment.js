// Lines up two builds' listings of a function, by their longest common subsequence.
/** @import { Instruction } from "viewer/data/model.js" */

/** Beyond this, the table of lengths would take too long, and instructions pair off in order. */
const MOST_CELLS = 25e6;

/** @typedef {{ base: Instruction | null, new: Instruction | null, isSame: boolean }} Pair */

/**
 * An instruction without the addresses in it, which any change elsewhere would move.
 * @param {Instruction} instruction
 */
export function shapeOf({ shape, callee, size }) {
	return shape === null ? `${size} bytes` : `${shape} ${callee?.isNamed ? callee.name : ""}`;
}

/**
 * The positions at which the common subsequence lies in each list.
 * @param {string[]} a
 * @param {string[]} b
 */
function commonPositions(a, b) {
	/** @type {[number, number][]} */
	const positions = [];
	if (a.length * b.length > MOST_CELLS) return positions;
	const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
	for (let i = a.length - 1; i >= 0; i--) {
		for (let j = b.length - 1; j >= 0; j--) {
			lengths[i][j] = a[i] === b[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
		}
	}
	for (let i = 0, j = 0; i < a.length && j < b.length; ) {
		if (a[i] === b[j]) positions.push([i++, j++]);
		else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
		else j++;
	}
	return positions;
}

/**
 * As commonPositions(), but it spares the table the ends that are alike.
 * @param {string[]} a
 * @param {string[]} b
 */
function matches(a, b) {
	const shorter = Math.min(a.length, b.length);
	let [head, tail] = [0, 0];
	while (head < shorter && a[head] === b[head]) head++;
	while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
	return [
		...Array.from({ length: head }, (_, i) => [i, i]),
		...commonPositions(a.slice(head, a.length - tail), b.slice(head, b.length - tail)).map(([i, j]) => [
			head + i,
			head + j,
		]),
		...Array.from({ length: tail }, (_, i) => [a.length - tail + i, b.length - tail + i]),
	];
}

/**
 * @param {Instruction[]} base
 * @param {Instruction[]} fresh
 */
export function align(base, fresh) {
	const [a, b] = [base.map(shapeOf), fresh.map(shapeOf)];
	/** @type {Pair[]} */
	const pairs = [];
	let [i, j] = [0, 0];
	for (const [nextI, nextJ] of [...matches(a, b), [a.length, b.length]]) {
		while (i < nextI || j < nextJ) {
			const isSame = i < nextI && j < nextJ && a[i] === b[j];
			pairs.push({ base: i < nextI ? base[i++] : null, new: j < nextJ ? fresh[j++] : null, isSame });
		}
		if (i < a.length) pairs.push({ base: base[i++], new: fresh[j++], isSame: true });
	}
	return pairs;
}
