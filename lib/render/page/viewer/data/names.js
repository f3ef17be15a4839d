// Finds functions by what a reader types, and names places for one.
/** @import { Frame, Func, Name, Place, Profile } from "viewer/data/model.js" */
import { hex, lineLabel } from "viewer/base/format.js";

/**
 * @param {Func} func
 * @param {bigint} address
 */
export function partAt(func, address) {
	return func.parts.find(({ start, size }) => address >= start && address < start + BigInt(size));
}

/**
 * Whether a name is the wanted one, but for its parameters or a suffix such as ".cold".
 * @param {Name} func
 * @param {string} wanted
 */
export function extendsName({ name, label }, wanted) {
	return [name, label].some((text) => text.startsWith(wanted) && /^[(<.@ ]/.test(text.slice(wanted.length)));
}

/**
 * @param {Name} func
 * @param {string} wanted
 */
export function isCalled({ name, label }, wanted) {
	return name === wanted || label === wanted;
}

/** @param {string | undefined} text */
export function parseAddress(text) {
	return text && /^0x[0-9a-f]+$/i.test(text) ? BigInt(text) : null;
}

/**
 * The functions that a name means: whole, short or mangled; else without its parameters; else as
 * an address in them.
 * @param {Profile} profile
 * @param {string} name
 */
export function functionsNamed(profile, name) {
	const address = parseAddress(name);
	/** @type {((func: Func) => boolean)[]} */
	const tests = [
		(func) => isCalled(func, name) || func.mangled === name,
		(func) => extendsName(func, name),
		(func) => address !== null && partAt(func, address) !== undefined,
	];
	return tests.map((test) => profile.functions.filter(test)).find((found) => found.length) ?? [];
}

/**
 * @param {Profile} profile
 * @param {string | null} object its path
 * @param {bigint} address
 */
export function functionAt(profile, object, address) {
	const inObject = profile.functions.filter((func) => func.object === object);
	return inObject.find((func) => partAt(func, address)) ?? inObject.find((func) => func.size === null);
}

/** @param {string} text what the reader typed */
export function wordsOf(text) {
	return text.toLowerCase().split(/\s+/).filter(Boolean);
}

/** @type {WeakMap<Name, string>} */
const searchTexts = new WeakMap();

/**
 * Whether a word of wordsOf() is in any form of a function's name.
 * @param {Name & { mangled?: string | null }} func
 * @param {string} word
 */
export function nameHas(func, word) {
	if (!searchTexts.has(func)) searchTexts.set(func, `${func.name} ${func.label} ${func.mangled ?? ""}`.toLowerCase());
	return searchTexts.get(func)?.includes(word) ?? false;
}

/**
 * The same, or whether the word is an address in it.
 * @param {Func} func
 * @param {string} word
 */
export function functionHas(func, word) {
	const address = parseAddress(word);
	return nameHas(func, word) || (address !== null && partAt(func, address) !== undefined);
}

/**
 * Where it is, for telling it from its namesakes.
 * @param {Func} func
 */
export function homeOf(func) {
	const isAlone = func.namesakes.every((other) => other === func || other.objectName !== func.objectName);
	return isAlone ? func.objectName : `${func.objectName}, ${lineLabel(func.frame) ?? hex(func.start)}`;
}

/**
 * Such as "main+0x1c".
 * @param {Pick<Place, "func" | "address">} place
 */
export function placeLabel({ func, address }) {
	const part = partAt(func, address);
	if (!func.isNamed || !part) return `${hex(address)} (${func.objectName})`;
	return `${func.label}${part.isCold ? ".cold" : ""}${address === part.start ? "" : `+${hex(address - part.start)}`}`;
}

/**
 * A frame and those that it was inlined into, innermost first.
 * @param {Frame | null} frame
 */
export function framesOf(frame) {
	const frames = [];
	for (let level = frame; level; level = level.caller) frames.push(level);
	return frames;
}

/**
 * The real function's frame, which all the others were inlined into.
 * @param {Frame | null} frame
 */
export function outermost(frame) {
	return framesOf(frame).at(-1) ?? null;
}

/**
 * The innermost level that is in the user's source, or else the innermost.
 * @param {Frame | null} frame
 */
export function ownFrame(frame) {
	return framesOf(frame).find((level) => level.isOwn) ?? frame;
}

/**
 * Such as "stl_algo.h:80 from main.cc:12", where a library's code was inlined.
 * @param {Frame | null} frame
 */
export function originLabel(frame) {
	const own = ownFrame(frame);
	return frame?.file && own !== frame ? `${lineLabel(frame)} from ${lineLabel(own)}` : lineLabel(own);
}
