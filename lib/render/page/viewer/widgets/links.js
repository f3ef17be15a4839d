// Links to code. They go by name, so they hold when ranks change.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Func, Place } from "viewer/data/model.js" */
import { hex } from "viewer/base/format.js";
import { linkTo } from "viewer/base/route.js";

/**
 * The least that tells a function from its namesakes.
 * @param {Func} func
 */
function routeOf(func) {
	const inObject = func.namesakes.filter((other) => other.objectName === func.objectName);
	return {
		function: func.name,
		object: inObject.length < func.namesakes.length ? func.objectName : undefined,
		start: inObject.length > 1 ? hex(func.start) : undefined,
	};
}

/**
 * @param {Func} func
 * @param {Route} [more]
 */
export function functionLink(func, more) {
	return linkTo({ ...routeOf(func), ...more });
}

/** @param {Pick<Place, "func" | "address">} place */
export function placeLink({ func, address }) {
	return functionLink(func, { address: hex(address) });
}

/**
 * To the two builds' code of a function, side by side.
 * @param {string} name
 * @param {string | null} object its file's name
 * @param {{ address?: string, start?: string, side?: string }} [which] of the functions with that name: the one
 * that has this address, or starts there, in that side's build
 */
export function sideBySideLink(name, object, which) {
	return linkTo({ compare: name, object: object ?? undefined, ...which, build: undefined });
}
