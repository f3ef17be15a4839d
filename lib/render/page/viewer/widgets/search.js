// The box that finds any function, by words of its name or by an address in it.
/** @import { Func, Scope } from "viewer/data/model.js" */
import { clamp } from "viewer/base/collections.js";
import { html, newId, onKeys, setChildren } from "viewer/base/dom.js";
import { percent, whole } from "viewer/base/format.js";
import { hotFunctions } from "viewer/data/hot.js";
import { searchFor } from "viewer/data/names.js";
import { functionLink } from "viewer/widgets/links.js";

const MOST_RESULTS = 30;

/**
 * All that were seen, under any event, with their shares of this one's samples. The hottest are first.
 * @param {Scope} scope
 */
function rankFunctions(scope) {
	const shares = new Map(hotFunctions(scope).map(({ func, hot }) => [func, hot ? hot.events / scope.events : 0]));
	for (const func of scope.profile.functions) {
		if (func.pack !== null && !shares.has(func)) shares.set(func, 0);
	}
	return shares;
}

export class Search {
	#list = html("div", { role: "listbox", id: newId(), "aria-label": "Functions found", tabindex: -1, hidden: "" });
	#input = html("input", {
		type: "text",
		role: "combobox",
		placeholder: "Find a function  /",
		"aria-label": "Find a function",
		"aria-controls": this.#list.id,
		"aria-expanded": "false",
		autocomplete: "off",
		autocapitalize: "off",
		spellcheck: "false",
	});
	/** @type {Scope | undefined} */
	#scope;
	/** @type {Map<Func, number> | undefined} */
	#ranked;
	/** @type {HTMLAnchorElement[]} */
	#options = [];
	#active = 0;
	element = html("div", { class: "search", role: "search" }, this.#input, this.#list);

	constructor() {
		this.#input.addEventListener("input", () => this.#find());
		this.#input.addEventListener("blur", () => this.#close());
		// The box keeps the focus, or the list would close before the click.
		this.#list.addEventListener("mousedown", (event) => event.preventDefault());
		this.#list.addEventListener("click", () => this.#input.blur());
		onKeys(this.#input, {
			ArrowDown: () => this.#activate(this.#active + 1),
			ArrowUp: () => this.#activate(this.#active - 1),
			Enter: () => this.#options.at(this.#active)?.click(),
			Escape: () => this.#close(),
		});
		addEventListener("keydown", (event) => {
			if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
			event.preventDefault();
			this.#input.focus();
		});
	}

	/** @param {Scope} scope */
	set scope(scope) {
		this.#scope = scope;
		this.#ranked = undefined;
	}

	#find() {
		const query = this.#input.value.trim();
		this.#expand(query !== "");
		if (!query || !this.#scope) return;
		this.#ranked ??= rankFunctions(this.#scope);
		const found = [...this.#ranked.keys()].filter(searchFor(query));
		/** @param {Func} func */
		const isExact = (func) => Number(func.label.split("(")[0] === query);
		this.#options = found
			.sort((a, b) => isExact(b) - isExact(a))
			.slice(0, MOST_RESULTS)
			.map((func) => this.#option(func));
		const rest = found.length - this.#options.length;
		const remark = rest ? `and ${whole(rest)} more` : !found.length && "No function that was seen matches.";
		setChildren(this.#list, [...this.#options, remark && html("p", { class: "faint" }, remark)]);
		this.#activate(0);
	}

	/** @param {Func} func */
	#option(func) {
		const share = this.#ranked?.get(func);
		return html(
			"a",
			{ role: "option", id: newId(), href: functionLink(func), tabindex: -1, title: func.name },
			html("span", {}, func.label),
			html("span", { class: "faint" }, `${func.objectName}${share ? ` ${percent(share)}` : ""}`),
		);
	}

	/** @param {number} position */
	#activate(position) {
		this.#options.at(this.#active)?.removeAttribute("aria-selected");
		this.#active = clamp(position, 0, this.#options.length - 1);
		const option = this.#options.at(this.#active);
		option?.setAttribute("aria-selected", "true");
		option?.scrollIntoView({ block: "nearest" });
		this.#input.setAttribute("aria-activedescendant", option?.id ?? "");
	}

	/** @param {boolean} isExpanded */
	#expand(isExpanded) {
		this.#options = [];
		this.#list.hidden = !isExpanded;
		this.#input.ariaExpanded = String(isExpanded);
	}

	#close() {
		this.#input.value = "";
		this.#expand(false);
	}
}
