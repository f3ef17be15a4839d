// The top of the page: the tabs, the search, and the choice of build, event and thread.
/** @import { Scope } from "viewer/data/model.js" */
/** @import { View } from "viewer/views/views.js" */
import { html, setChildren } from "viewer/base/dom.js";
import { fileName } from "viewer/base/format.js";
import { linkTo, linkWith } from "viewer/base/route.js";
import { hasPart } from "viewer/data/parts.js";
import { threadsOf } from "viewer/data/profile.js";
import { viewsOf } from "viewer/views/views.js";
import { Search } from "viewer/widgets/search.js";
import { tabs } from "viewer/widgets/tabs.js";

/** A menu that sets one member of the route. It lasts from view to view, so it keeps the focus. */
class Chooser {
	/** @param {string} name */
	constructor(name) {
		this.element = html("select", { "aria-label": name, title: name, hidden: "" });
		// An address holds only within one build.
		const stale = name === "build" ? { address: undefined, start: undefined } : {};
		this.element.addEventListener("change", () => location.assign(linkWith({ [name]: this.element.value, ...stale })));
	}

	/**
	 * @param {[value: string, title: string][]} options
	 * @param {string} chosen
	 */
	offer(options, chosen) {
		setChildren(
			this.element,
			options.map(([value, title]) => html("option", { value }, title)),
		);
		this.element.value = chosen;
		this.element.hidden = options.length < 2;
	}
}

/** @param {Scope} scope */
export function traceName({ profile }) {
	const { traces } = profile.overview;
	return `${fileName(traces[0])}${traces.length > 1 ? ` and ${traces.length - 1} more` : ""}`;
}

export class Header {
	#name = html("span", { class: "trace-name" });
	#tabs = html("div", { class: "views" });
	#search = new Search();
	#build = new Chooser("build");
	#event = new Chooser("event");
	#thread = new Chooser("thread");
	element = html(
		"header",
		{},
		html("div", { class: "brand" }, html("b", {}, "pebt"), this.#name),
		this.#tabs,
		html("div", { class: "choosers" }, this.#build.element, this.#event.element, this.#thread.element),
		this.#search.element,
	);

	/**
	 * @param {Scope} scope
	 * @param {View} current
	 */
	update(scope, current) {
		const { profile, event, thread } = scope;
		const threads = threadsOf(scope);
		const choices = viewsOf(profile).map(({ name, title }) => ({
			title,
			href: linkTo({ view: name }),
			isCurrent: name === current.name,
		}));
		this.#name.textContent = traceName(scope);
		this.#search.scope = scope;
		this.#build.offer(
			hasPart("base", "index")
				? [
						["", "New"],
						["base", "Base"],
					]
				: [],
			profile.build === "base" ? "base" : "",
		);
		this.#event.offer(
			profile.events.map(({ label }) => [label, label]),
			event.label,
		);
		this.#thread.offer(
			threads.length > 1 || thread
				? [["", "All threads"], ...threads.map(({ id, label }) => /** @type {[string, string]} */ ([id, label]))]
				: [],
			thread?.id ?? "",
		);
		setChildren(this.#tabs, [tabs("Views", choices)]);
		this.#tabs.querySelector("[aria-current]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
	}
}
