// The bar to the right of the source, which a drag or the arrow keys move. Its place holds for all functions.
import { clamp } from "viewer/base/collections.js";
import { html, onKeys } from "viewer/base/dom.js";

const KEY_STEP = 80;
/** In percent of the window. */
const [LEAST, MOST] = [10, 90];

export function splitter() {
	const element = html("div", {
		class: "splitter",
		role: "separator",
		tabindex: 0,
		"aria-orientation": "vertical",
		"aria-label": "width of the source",
	});
	/** @param {number} x */
	function moveTo(x) {
		const width = clamp(Math.round((100 * x) / innerWidth), LEAST, MOST);
		document.body.style.setProperty("--source-width", `${width}vw`);
		element.ariaValueNow = String(width);
	}
	element.addEventListener("pointerdown", (event) => element.setPointerCapture(event.pointerId));
	element.addEventListener(
		"pointermove",
		(event) => element.hasPointerCapture(event.pointerId) && moveTo(event.clientX),
	);
	onKeys(element, {
		ArrowLeft: () => moveTo(element.getBoundingClientRect().left - KEY_STEP),
		ArrowRight: () => moveTo(element.getBoundingClientRect().left + KEY_STEP),
	});
	return element;
}
