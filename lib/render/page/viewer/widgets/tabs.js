// A row of links of which one is current. It is one tab stop, and the arrow keys move along it.
import { clamp } from "viewer/base/collections.js";
import { html, onKeys } from "viewer/base/dom.js";

/**
 * @param {string} label
 * @param {{ title: string, href: string, isCurrent: boolean }[]} choices
 */
export function tabs(label, choices) {
	const stop = Math.max(
		0,
		choices.findIndex((choice) => choice.isCurrent),
	);
	const links = choices.map(({ title, href, isCurrent }, position) =>
		html("a", { href, tabindex: position === stop ? 0 : -1, "aria-current": isCurrent ? "page" : null }, title),
	);
	const element = html("nav", { class: "tabs", "aria-label": label }, ...links);
	/** @param {number} step */
	const move = (step) =>
		links[clamp(links.findIndex((link) => link.matches(":focus")) + step, 0, links.length - 1)].focus();
	onKeys(element, { ArrowLeft: () => move(-1), ArrowRight: () => move(1) });
	return element;
}
