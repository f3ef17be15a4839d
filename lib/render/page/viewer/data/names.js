// Finds functions by what a reader types, and names places for one.
/** @import { Frame, Func, Place, Profile } from "viewer/data/model.js" */
import { hex, lineLabel } from "viewer/base/format.js";

/**
 * @param {Func} func
 * @param {bigint} address
 */
export function holds(func, address) {
	return func.size !== null && address >= func.start && address < func.start + BigInt(func.size);
}

/**
 * Whether a name is the wanted one, but for its parameters or a suffix such as ".cold".
 * @param {string} name
 * @param {string} wanted
 */
function extendsName(name, wanted) {
	return name.startsWith(wanted) && /^[(<.@ ]/.test(name.slice(wanted.length));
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
		(func) => func.name === name || func.label === name || func.mangled === name,
		(func) => extendsName(func.name, name) || extendsName(func.label, name),
		(func) => address !== null && holds(func, address),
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
	return inObject.find((func) => holds(func, address)) ?? inObject.find((func) => func.size === null);
}

/**
 * Whether a function has all the words in its names, or holds the address.
 * @param {string} query
 * @returns {(func: Func) => boolean}
 */
export function searchFor(query) {
	const address = parseAddress(query.trim());
	const words = query.toLowerCase().split(/\s+/);
	return (func) => {
		const text = `${func.name} ${func.mangled ?? ""} ${func.objectName}`.toLowerCase();
		return words.every((word) => text.includes(word)) || (address !== null && holds(func, address));
	};
}

/**
 * Such as "main+0x1c".
 * @param {Pick<Place, "func" | "address">} place
 */
export function placeLabel({ func, address }) {
	if (!func.isNamed || !holds(func, address)) return `${hex(address)} (${func.objectName})`;
	return address === func.start ? func.label : `${func.label}+${hex(address - func.start)}`;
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
 * Such as "stl_algo.h:80 from main.cc:12", where a library's code was inlined.
 * @param {Frame | null} frame
 */
export function originLabel(frame) {
	const own = frame?.file && !frame.isOwn && framesOf(frame).find((level) => level.isOwn);
	return own ? `${lineLabel(frame)} from ${lineLabel(own)}` : lineLabel(frame);
}
