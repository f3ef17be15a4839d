// Makes elements. A string always becomes a text node, so a name from a trace is never markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (value !== null && value !== undefined) element.setAttribute(name, String(value));
	}
	setChildren(element, children);
	return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function setChildren(element, children) {
	element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
	return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The nearest element around an event's target that matches.
 * @param {Event} event
 * @param {string} selector
 */
export function targetOf(event, selector) {
	return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Keys with any modifier but Shift are left to the browser, whose Back is Alt and Left.
 * @param {HTMLElement} element
 * @param {Record<string, (event: KeyboardEvent) => void>} actions by the name of their key
 */
export function onKeys(element, actions) {
	element.addEventListener("keydown", (event) => {
		if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(actions, event.key)) return;
		event.preventDefault();
		actions[event.key](event);
	});
}

let lastId = 0;

export function newId() {
	return `id-${++lastId}`;
}
