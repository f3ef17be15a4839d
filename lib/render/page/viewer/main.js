// Draws the view that the address names, at the start and whenever the address changes.
import { html, setChildren } from "viewer/base/dom.js";
import { currentRoute } from "viewer/base/route.js";
import { caveatsOf } from "viewer/caveats.js";
import { hasPart } from "viewer/data/parts.js";
import { loadProfile } from "viewer/data/profile.js";
import { scopeAt } from "viewer/data/scope.js";
import { Header, traceName } from "viewer/header.js";
import { viewAt } from "viewer/views/views.js";
import { note } from "viewer/widgets/notes.js";
import { keepPosition, restorePosition } from "viewer/widgets/position.js";

const header = new Header();
const aside = html("aside", { "aria-label": "caveats" });
const main = html("main", { tabindex: -1 });
let drawings = 0;

async function prepare() {
	const route = currentRoute();
	const profile = await loadProfile(route.build === "base" && hasPart("base", "index") ? "base" : "new");
	const view = viewAt(profile, route);
	const fitting = await view.events(profile);
	const events = fitting.length ? fitting : profile.events;
	const scope = await scopeAt(profile, events, route);
	return { scope, view, events, caveats: await caveatsOf(scope, view, route), content: await view.show(scope, route) };
}

/** The keys go straight to the new view, unless the reader is in the midst of a menu or a search. */
function focusContent() {
	if (document.activeElement?.matches("header select, header input")) return;
	const target = main.querySelector(".main") ?? main.querySelector(".fill > .grid");
	(target instanceof HTMLElement && target.offsetHeight ? target : main).focus({ preventScroll: true });
}

async function draw() {
	const drawing = ++drawings;
	main.ariaBusy = "true";
	keepPosition(main);
	try {
		const { scope, view, events, caveats, content } = await prepare();
		if (drawing !== drawings) return;
		document.title = `${view.title} · ${traceName(scope)} · pebt`;
		header.update(scope, view, events);
		setChildren(aside, caveats);
		main.replaceChildren(content);
		main.scrollTop = 0;
		focusContent();
		restorePosition(main);
	} catch (error) {
		main.replaceChildren(note(`This view cannot be shown: ${error instanceof Error ? error.message : error}.`));
		throw error;
	} finally {
		if (drawing === drawings) main.ariaBusy = null;
	}
}

document.querySelector(".waiting")?.replaceWith(header.element, aside, main);
addEventListener("hashchange", draw);
draw();
