// The top of the page: the tabs, the search, and the choice of build, event, thread and time.
/** @import { Scope } from "viewer/data/model.js" */
/** @import { Event } from "viewer/data/schema.js" */
/** @import { View } from "viewer/views/views.js" */
import { html, setChildren } from "viewer/base/dom.js";
import { fileName } from "viewer/base/format.js";
import { linkTo, linkWith } from "viewer/base/route.js";
import { hasPart } from "viewer/data/parts.js";
import { intervalText, threadsOf } from "viewer/data/scope.js";
import { viewsOf } from "viewer/views/views.js";
import { Search } from "viewer/widgets/search.js";
import { tabs } from "viewer/widgets/tabs.js";

/** A menu that sets one member of the route. It lasts from view to view, so it keeps the focus. */
class Chooser {
	/** @param {string} name */
	constructor(name) {
		this.element = html("select", { "aria-label": name, title: name, hidden: "" });
		// An address holds only within one build, and a thread or a time within one run.
		const stale = name === "build" ? { address: undefined, start: undefined, thread: undefined, time: undefined } : {};
		this.element.addEventListener("change", () => location.assign(linkWith({ [name]: this.element.value, ...stale })));
	}

	/**
	 * @param {[value: string, title: string][]} options
	 * @param {string} chosen
	 * @param {boolean} showsLoneOption
	 */
	offer(options, chosen, showsLoneOption = false) {
		setChildren(
			this.element,
			options.map(([value, title]) => html("option", { value }, title)),
		);
		this.element.value = chosen;
		this.element.hidden = options.length < (showsLoneOption ? 1 : 2);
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
	#time = new Chooser("time");
	element = html(
		"header",
		{},
		html("div", { class: "brand" }, html("b", {}, "pebt"), this.#name),
		this.#tabs,
		html(
			"div",
			{ class: "choosers" },
			this.#build.element,
			this.#event.element,
			this.#thread.element,
			this.#time.element,
		),
		this.#search.element,
	);

	/**
	 * @param {Scope} scope
	 * @param {View} current
	 * @param {Event[]} events those that it can show
	 */
	update(scope, current, events) {
		const { profile, event, thread, interval } = scope;
		const { menus } = current;
		const threads = threadsOf(scope);
		const time = interval ? intervalText(interval) : "";
		const choices = viewsOf(profile).map(({ name, title }) => ({
			title,
			href: linkTo({ view: name }),
			isCurrent: name === current.name,
		}));
		this.#name.textContent = traceName(scope);
		this.#search.scope = scope;
		this.#build.offer(
			menus.includes("build") && hasPart("base", "index")
				? [
						["", "New"],
						["base", "Base"],
					]
				: [],
			profile.build === "base" ? "base" : "",
		);
		this.#event.offer(
			menus.includes("event") ? events.map(({ label }) => [label, label]) : [],
			event.label,
			events.length < profile.events.length,
		);
		this.#thread.offer(
			menus.includes("samples") && (threads.length > 1 || thread)
				? [["", "All threads"], ...threads.map(({ id, label }) => /** @type {[string, string]} */ ([id, label]))]
				: [],
			thread?.id ?? "",
		);
		this.#time.offer(
			menus.includes("samples") && time
				? [
						["", "The whole time"],
						[time, `${time.replace(/(\.\d{3})\d+/g, "$1")} s`],
					]
				: [],
			time,
		);
		setChildren(this.#tabs, [tabs("Views", choices)]);
		this.#tabs.querySelector("[aria-current]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
	}
}
