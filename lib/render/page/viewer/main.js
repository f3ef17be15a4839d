// Draws the view that the address names, at the start and whenever the address changes.
import { html } from "viewer/base/dom.js";
import { currentRoute } from "viewer/base/route.js";
import { hasPart } from "viewer/data/parts.js";
import { loadProfile, scopeOf } from "viewer/data/profile.js";
import { Header, traceName } from "viewer/header.js";
import { viewAt } from "viewer/views/views.js";
import { note } from "viewer/widgets/notes.js";

const header = new Header();
const main = html("main", { tabindex: -1 });
let drawings = 0;

async function prepare() {
	const route = currentRoute();
	const profile = await loadProfile(route.build === "base" && hasPart("base", "index") ? "base" : "new");
	const scope = scopeOf(profile, route.event, route.thread);
	const view = viewAt(profile, route);
	return { scope, view, content: await view.show(scope, route) };
}

/** The keys go straight to the new view, unless the reader is in the midst of a menu or a search. */
function focusContent() {
	if (document.activeElement?.matches("header select, header input")) return;
	const target = main.querySelector(".main") ?? main.querySelector(".fill > .grid, .flames");
	(target instanceof HTMLElement && target.offsetHeight ? target : main).focus({ preventScroll: true });
}

async function draw() {
	const drawing = ++drawings;
	main.ariaBusy = "true";
	try {
		const { scope, view, content } = await prepare();
		if (drawing !== drawings) return;
		document.title = `${view.title} · ${traceName(scope)} · pebt`;
		header.update(scope, view);
		main.replaceChildren(content);
		main.scrollTop = 0;
		focusContent();
	} catch (error) {
		main.replaceChildren(note(`This view cannot be shown: ${error instanceof Error ? error.message : error}.`));
		throw error;
	} finally {
		if (drawing === drawings) main.ariaBusy = null;
	}
}

document.querySelector(".waiting")?.replaceWith(header.element, main);
addEventListener("hashchange", draw);
draw();
