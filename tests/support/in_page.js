// What browser.sh runs inside a page. It sees the page as a reader does: by roles, labels and text.

/**
 * The first visible element that matches, and whose text is or else holds that text.
 * @param {string} selector
 */
function find(selector, text = "") {
	const visible = all(selector);
	const found =
		visible.find((element) => element.textContent === text) ??
		visible.find((element) => element.textContent?.includes(text));
	if (!found) throw new Error(`no ${selector} with "${text}" is shown`);
	return found;
}

/** @param {string} selector */
function all(selector) {
	return [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
}

/** @param {string} label */
function grid(label) {
	return find(`[role=grid][aria-label$="${label}"]`);
}

/**
 * The cells under some headings, of the drawn rows that match. Numbers lose their commas.
 * @param {string} label
 * @param {string} rows a selector
 * @param {string[]} titles
 */
function cells(label, rows, ...titles) {
	const headings = [...grid(label).querySelectorAll("[role=columnheader]")].map((heading) => heading.textContent);
	const columns = titles.map((title) => {
		if (!headings.includes(title)) throw new Error(`${label} has no column "${title}", only ${headings}`);
		return headings.indexOf(title);
	});
	return [...grid(label).querySelectorAll(`[role=rowgroup] > ${rows}:not(.banner)`)].map((row) =>
		columns.map((column) => row.children[column].textContent?.replace(/(?<=\d),(?=\d)/g, "") || "-").join(" "),
	);
}

/**
 * Whether a reader can see an element's middle, with nothing over it.
 * @param {Element} element
 */
function isOnScreen(element) {
	const { left, top, width, height } = element.getBoundingClientRect();
	return element.contains(document.elementFromPoint(left + Math.min(width / 2, 20), top + height / 2));
}

const frame = () => new Promise(requestAnimationFrame);

// On a busy machine, frames may be drawn between a click on a link and its hashchange event.
let announcedHash = location.hash;
addEventListener("hashchange", () => {
	announcedHash = location.hash;
});
const replaceState = history.replaceState.bind(history);
history.replaceState = (...change) => {
	const wasAnnounced = announcedHash === location.hash;
	replaceState(...change);
	if (wasAnnounced) announcedHash = location.hash;
};

Object.assign(globalThis, {
	page: {
		cells,
		/** @param {string} selector */
		texts: (selector) =>
			all(selector).map((element) => (element instanceof HTMLElement ? element.innerText : element.textContent)),
		/** @param {string} selector */
		count: (selector) => all(selector).length,
		/** @param {Parameters<typeof find>} which */
		isOnScreen: (...which) => isOnScreen(find(...which)),
		/** @param {string} selector */
		clipped: (selector) =>
			all(selector)
				.filter((element) => element.scrollWidth > element.clientWidth)
				.map((element) => element.textContent),
		/**
		 * @param {string} selector
		 * @param {string} name
		 */
		attribute: (selector, name) => all(selector).map((element) => element.getAttribute(name)),
		/** @param {string} selector */
		width: (selector) => find(selector).clientWidth,
		/** @param {string} selector */
		scrolled: (selector) => Math.round(find(selector).scrollTop),
		/** @param {Parameters<typeof find>} which */
		isEndOnScreen(...which) {
			const text = new Range();
			text.selectNodeContents(find(...which));
			const { right, top, height } = text.getBoundingClientRect();
			return document.elementFromPoint(right - 2, top + height / 2) === text.startContainer;
		},
		focused: () => document.activeElement?.ariaLabel ?? document.activeElement?.textContent,

		/** @param {Parameters<typeof find>} which */
		reveal(...which) {
			const element = find(...which);
			if (!isOnScreen(element)) element.scrollIntoView({ block: "center", inline: "nearest" });
			return element.getBoundingClientRect().toJSON();
		},

		/** Waits until the view is drawn, and gives the errors that the page has met. */
		async settle() {
			do await frame();
			while (
				document.readyState !== "complete" ||
				location.hash !== announcedHash ||
				document.querySelector("[aria-busy]")
			);
			await frame();
			return errors.splice(0);
		},
	},
});

/** @type {string[]} */
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(event.reason.stack.replace(/data:\S+/g, "")));
addEventListener("securitypolicyviolation", (event) => errors.push(`it tried to load ${event.blockedURI}`));
