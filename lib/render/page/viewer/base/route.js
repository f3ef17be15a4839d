// All that is on screen follows from the address's fragment, so every view has a link.

/** @typedef {Record<string, string | undefined>} Route */

/** @param {string} text */
function decode(text) {
	try {
		return decodeURIComponent(text);
	} catch {
		return text; // typed by hand, such as "operator%"
	}
}

/**
 * Not URLSearchParams, to which a C++ name's "+" is a space and its "&" a separator.
 * @returns {Route}
 */
export function currentRoute() {
	const pairs = location.hash.slice(1).split(/&(?=[a-z]+=)/);
	return Object.fromEntries(
		pairs.flatMap((pair) => {
			const match = /^([a-z]+)=(.+)$/.exec(pair);
			return match ? [[match[1], decode(match[2])]] : [];
		}),
	);
}

/** @param {Route} route */
function fragment(route) {
	const pairs = Object.entries(route).flatMap(([name, value]) =>
		value ? [`${name}=${encodeURIComponent(value).replaceAll("%3A", ":")}`] : [],
	);
	return `#${pairs.join("&")}`;
}

/**
 * A link to another view, of the same build, event, thread and time unless it says otherwise.
 * @param {Route} route
 */
export function linkTo(route) {
	const { build, event, thread, time } = currentRoute();
	// The first spread only puts the view first in the link.
	return fragment({ ...route, ...{ build, event, thread, time }, ...route });
}

/**
 * A link to this view, with some changes.
 * @param {Route} changes
 */
export function linkWith(changes) {
	return fragment({ ...currentRoute(), ...changes });
}

/**
 * Records a change that is already on screen. It makes no step for Back.
 * @param {Route} changes
 */
export function amendRoute(changes) {
	history.replaceState(history.state, "", linkWith(changes));
}
