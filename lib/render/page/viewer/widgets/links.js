// Links to code. They go by name, so they hold when ranks change.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Build, Func, Place } from "viewer/data/model.js" */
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
 * @param {{ function: string, object: string | null }} subject as `pebt diff` names it
 * @param {Route} [more] an address or `start` is in the new build, unless `side` is "base"
 */
export function sideBySideLink(subject, more) {
	return linkTo({ compare: subject.function, object: subject.object ?? undefined, ...more, build: undefined });
}

/**
 * The same for one of the functions that `pebt diff` knows by that name.
 * @param {Func} func
 * @param {Build} build
 * @param {Route} [more]
 */
export function bothBuildsLink(func, build, more) {
	const subject = { function: func.subject ?? func.name, object: func.subjectObject ?? null };
	return sideBySideLink(subject, { start: hex(func.start), side: build === "base" ? build : undefined, ...more });
}
