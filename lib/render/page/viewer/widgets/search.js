// The box that finds any function, by words of its name or by an address in it.
/** @import { Scope } from "viewer/data/model.js" */
/** @import { Found } from "viewer/data/search.js" */
import { clamp } from "viewer/base/collections.js";
import { html, newId, onKeys, setChildren } from "viewer/base/dom.js";
import { percent, whole } from "viewer/base/format.js";
import { homeOf, parseAddress, partAt } from "viewer/data/names.js";
import { allFunctions, search } from "viewer/data/search.js";
import { functionLink } from "viewer/widgets/links.js";

const MOST_RESULTS = 30;

/**
 * @param {Found} found
 * @param {string} query
 */
function option({ func, inlined, share }, query) {
	const address = parseAddress(query);
	const isAddress = !inlined && address !== null && partAt(func, address);
	const href = functionLink(func, { address: isAddress ? query : undefined, inlined: inlined?.label });
	return html(
		"a",
		{ role: "option", id: newId(), href, tabindex: -1, title: (inlined ?? func).name },
		html("span", {}, (inlined ?? func).label),
		html("span", { class: "faint" }, inlined ? `inlined in ${func.label}` : homeOf(func)),
		html("span", { class: "faint number" }, share ? percent(share) : ""),
	);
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
	/** @type {Promise<Found[]> | undefined} */
	#all;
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
			Enter: () => this.#all?.then(() => this.#options.at(this.#active)?.click()),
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
		this.#all = undefined;
	}

	async #find() {
		if (!this.#scope) return;
		this.#all ??= allFunctions(this.#scope);
		this.element.ariaBusy = "true";
		const all = await this.#all;
		this.element.ariaBusy = null;
		const query = this.#input.value.trim();
		this.#expand(query !== "");
		if (!query) return;
		const found = search(all, query);
		this.#options = found.slice(0, MOST_RESULTS).map((one) => option(one, query));
		const rest = found.length - this.#options.length;
		const remark = rest ? `and ${whole(rest)} more` : !found.length && "No function that was seen matches.";
		setChildren(this.#list, [...this.#options, remark && html("p", { class: "faint" }, remark)]);
		this.#activate(0);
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
