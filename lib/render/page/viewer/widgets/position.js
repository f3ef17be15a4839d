// Back and Forward return to where the reader was: the same scroll, rows and focus.
import { gridOf } from "viewer/widgets/grid.js";

/**
 * By the id of an entry of the history, what puts its view back as it was left.
 * @type {Map<string, (main: HTMLElement) => void>}
 */
const restorers = new Map();
/** @type {string | null} */
let shownId = null;

/**
 * A grid draws its rows only later, so what is in it is the grid's to restore.
 * @param {HTMLElement} main
 */
function partsOf(main) {
	const parts = main.querySelectorAll("a:not([role=grid] *), input, details, summary, [tabindex]:not([role=grid] *)");
	return [main, ...parts].filter((part) => part instanceof HTMLElement);
}

/** @param {HTMLElement} main which still has the view that is being left */
export function keepPosition(main) {
	if (shownId === null) return;
	const focused = document.activeElement?.closest("[role=grid]") ?? document.activeElement;
	const states = partsOf(main).map((part) => ({
		top: part.scrollTop,
		isOpen: part.hasAttribute("open"),
		isFocused: part === focused,
		position: gridOf(part)?.position,
	}));
	restorers.set(shownId, (drawn) => {
		const parts = partsOf(drawn).slice(0, states.length);
		for (const [number, part] of parts.entries()) part.toggleAttribute("open", states[number].isOpen);
		for (const [number, part] of parts.entries()) {
			const { top, isFocused, position } = states[number];
			const grid = gridOf(part);
			if (grid && position) grid.position = position;
			else part.scrollTop = top;
			if (isFocused) part.focus({ preventScroll: true });
		}
	});
	shownId = null;
}

/** @param {HTMLElement} main which has just been given its view */
export function restorePosition(main) {
	const id = history.state ?? String(Math.random());
	if (!history.state) history.replaceState(id, "");
	restorers.get(id)?.(main);
	shownId = id;
}
