// A table that draws only the rows on screen. It is one tab stop, and the arrow keys move in it.
/** @import { Column } from "viewer/widgets/columns.js" */
import { clamp, maximum } from "viewer/base/collections.js";
import { html, newId, onKeys, setChildren, targetOf } from "viewer/base/dom.js";
import { drawCell, widthOf } from "viewer/widgets/cells.js";

/** Rows are drawn in steps of this many, so that most scrolling changes nothing. */
const STEP = 16;

const HEADINGS = -1;
/** How far a key scrolls along a cell that is wider than the room for it, as a part of that room. */
const SIDEWAYS_STEP = 0.5;

/** A line across all the columns, in place of a row. */
export class Banner {
	/** @param {string} text */
	constructor(text) {
		this.text = text;
	}
}

/**
 * @template Row
 * @typedef {object} GridOptions
 * @property {string} label
 * @property {Column<Row>[]} columns
 * @property {(Row | Banner)[]} rows
 * @property {(row: Row) => string} [rowStyle] its classes
 * @property {(column: Column<Row>) => void} [onSort]
 * @property {(row: Row) => void} [onMove] when the reader moves to a row
 * @property {(row: Row) => void} [onRest] and when they stop there. Browsers
 *     ration changes of the address, so those belong here
 */

/** @typedef {{ row: number, column: number, top: number, left: number }} GridPosition */

/** @type {WeakMap<Element, { position: GridPosition }>} */
const grids = new WeakMap();

/** @param {Element} element */
export function gridOf(element) {
	return grids.get(element);
}

/** @template Row */
export class Grid {
	#options;
	#columns;
	/** @type {(Row | Banner)[]} */
	#rows = [];
	/** By column, the value that fills a bar. */
	#hottest;
	#id = newId();
	#head = html("div", { role: "row", class: "headings", "aria-rowindex": 1 });
	#body = html("div", { role: "rowgroup" });
	#drawn = { first: 0, end: 0 };
	#active = { row: 0, column: 0 };
	/** It cannot scroll until it has a size. */
	#owesScroll = false;

	/** @param {GridOptions<Row>} options */
	constructor(options) {
		const rows = Grid.#withoutBanners(options.rows);
		this.#options = options;
		this.#columns = options.columns.filter((column) => rows.some((row) => column.value(row) !== null));
		this.#hottest = this.#columns.map(({ heat }) => (heat ? maximum(rows, heat) : 0));
		this.element = html(
			"div",
			{ role: "grid", class: "grid", tabindex: 0, "aria-label": options.label },
			html("div", {}, this.#head, this.#body),
		);
		setChildren(
			this.#head,
			this.#columns.map((column, number) =>
				html(
					"div",
					{
						role: "columnheader",
						id: this.#cellId(HEADINGS, number),
						class: column.format && "number",
						title: column.hint,
					},
					column.title,
				),
			),
		);
		this.element.classList.toggle("sortable", Boolean(options.onSort));
		this.setRows(options.rows);
		this.#listen();
		grids.set(this.element, this);
	}

	/**
	 * @template Row
	 * @param {(Row | Banner)[]} rows
	 */
	static #withoutBanners(rows) {
		return /** @type {Row[]} */ (rows.filter((row) => !(row instanceof Banner)));
	}

	/** Those that are shown. */
	get columns() {
		return this.#columns;
	}

	/** @returns {GridPosition} */
	get position() {
		return { ...this.#active, top: this.element.scrollTop, left: this.element.scrollLeft };
	}

	set position({ row, column, top, left }) {
		this.#active = { row, column };
		this.#owesScroll = false;
		this.element.scrollTo(left, top);
		this.#draw();
	}

	/** @param {(Row | Banner)[]} rows */
	setRows(rows) {
		const measured = Grid.#withoutBanners(rows);
		const roomForArrow = this.#options.onSort ? 1 : 0;
		const widths = this.#columns.map((column) => widthOf(column, measured, column.title.length + roomForArrow));
		this.#rows = rows;
		this.#active.row = Math.min(this.#active.row, 0);
		this.element.style.setProperty("--columns", widths.join(" "));
		this.element.style.setProperty("--rows", String(rows.length));
		this.element.setAttribute("aria-rowcount", String(rows.length + 1));
		this.element.scrollTop = 0;
		this.#drawn = { first: 0, end: 0 };
		this.#body.replaceChildren();
		this.#draw();
	}

	/**
	 * @param {Column<Row> | undefined} sorted
	 * @param {boolean} isDescending
	 */
	showOrder(sorted, isDescending) {
		for (const [number, column] of this.#columns.entries()) {
			this.#head.children[number].ariaSort = column !== sorted ? null : isDescending ? "descending" : "ascending";
		}
	}

	/**
	 * Selects a row and brings it into view, without calling onMove.
	 * @param {Row | Banner | undefined} row
	 */
	select(row) {
		const position = row === undefined ? -1 : this.#rows.indexOf(row);
		if (position < 0) return;
		this.#active.row = position;
		this.#owesScroll = true;
		this.#draw();
	}

	/** For when rowStyle would now give something else. */
	restyle() {
		for (const [offset, line] of [...this.#body.children].entries()) {
			const row = this.#rows[this.#drawn.first + offset];
			if (!(row instanceof Banner)) line.className = this.#options.rowStyle?.(row) ?? "";
		}
	}

	#listen() {
		const { element } = this;
		const page = () => Math.floor(element.clientHeight / this.#head.offsetHeight) - 2;
		new ResizeObserver(() => this.#draw()).observe(element);
		element.addEventListener("scroll", () => this.#draw());
		element.addEventListener("click", (event) => this.#click(event));
		element.addEventListener("keyup", (event) => {
			if (/^(Arrow|Page|Home|End)/.test(event.key)) this.#rest();
		});
		onKeys(element, {
			ArrowUp: () => this.#moveBy(-1, 0),
			ArrowDown: () => this.#moveBy(1, 0),
			ArrowLeft: () => this.#moveSideways(-1),
			ArrowRight: () => this.#moveSideways(1),
			PageUp: () => this.#moveBy(-Math.min(page(), this.#active.row), 0),
			PageDown: () => this.#moveBy(page(), 0),
			Home: () => this.#moveBy(-this.#active.row, 0),
			End: () => this.#moveBy(this.#rows.length, 0),
			Enter: () => this.#enter(),
		});
	}

	/**
	 * @param {number} row
	 * @param {number} column
	 */
	#cellId(row, column) {
		return `${this.#id}_${row}_${column}`;
	}

	#activeRow() {
		const row = this.#rows[this.#active.row];
		return row instanceof Banner ? undefined : row;
	}

	#activeCell() {
		const { row, column } = this.#active;
		const line = row === HEADINGS ? this.#head : this.#body.children[row - this.#drawn.first];
		return line?.children[column] ?? line?.firstElementChild;
	}

	/** @param {MouseEvent} event */
	#click(event) {
		const cell = targetOf(event, "[role=gridcell], [role=columnheader]");
		const line = targetOf(event, "[role=row]");
		if (!line) return;
		this.#active = { row: Number(line.ariaRowIndex) - 2, column: cell ? [...line.children].indexOf(cell) : 0 };
		this.#draw();
		if (line === this.#head) {
			if (cell) this.#enter();
			return;
		}
		this.#tellMove();
		this.#rest();
	}

	/**
	 * The rest of a wide cell comes into view before the next cell does.
	 * @param {-1 | 1} direction
	 */
	#moveSideways(direction) {
		const { element } = this;
		const left = element.getBoundingClientRect().left;
		const cell = this.#activeCell()?.getBoundingClientRect();
		const hidden = !cell ? 0 : direction > 0 ? cell.right - left - element.clientWidth : left - cell.left;
		const before = element.scrollLeft;
		if (hidden > 1) element.scrollLeft += direction * Math.min(hidden, SIDEWAYS_STEP * element.clientWidth);
		if (element.scrollLeft === before) this.#moveBy(0, direction);
	}

	/**
	 * @param {number} rows
	 * @param {number} columns
	 */
	#moveBy(rows, columns) {
		const { element } = this;
		const height = this.#head.offsetHeight;
		const row = clamp(this.#active.row + rows, this.#options.onSort ? HEADINGS : 0, this.#rows.length - 1);
		this.#active = { row, column: clamp(this.#active.column + columns, 0, this.#columns.length - 1) };
		element.scrollTop = clamp(element.scrollTop, (row + 2) * height - element.clientHeight, row * height);
		this.#draw();
		if (columns) this.#activeCell()?.scrollIntoView({ block: "nearest", inline: "nearest" });
		if (rows) this.#tellMove();
	}

	#tellMove() {
		const row = this.#activeRow();
		if (row !== undefined) this.#options.onMove?.(row);
	}

	#rest() {
		const row = this.#activeRow();
		if (row !== undefined) this.#options.onRest?.(row);
	}

	/** Sorts by the active heading; or follows the active cell's link, or else its row's first. */
	#enter() {
		const cell = this.#activeCell();
		if (this.#active.row === HEADINGS) this.#options.onSort?.(this.#columns[this.#active.column]);
		else (cell?.querySelector("a") ?? cell?.parentElement?.querySelector("a"))?.click();
	}

	#draw() {
		const { element } = this;
		const height = this.#head.offsetHeight;
		if (!height) return;
		if (this.#owesScroll) {
			const top = this.#active.row * height - element.scrollTop;
			if (top < 0 || top + 2 * height > element.clientHeight) element.scrollTop += top - element.clientHeight / 3;
			this.#owesScroll = false;
		}
		const first = Math.max(0, (Math.floor(element.scrollTop / height / STEP) - 1) * STEP);
		const end = Math.min(this.#rows.length, first + Math.ceil(element.clientHeight / height) + 3 * STEP);
		if (first !== this.#drawn.first || end !== this.#drawn.end) {
			this.#drawn = { first, end };
			this.#body.style.paddingTop = `${first * height}px`;
			setChildren(
				this.#body,
				this.#rows.slice(first, end).map((row, offset) => this.#drawRow(row, first + offset)),
			);
		}
		this.#markActive();
	}

	#markActive() {
		const cell = this.#activeCell();
		this.element.querySelector(".active")?.classList.remove("active");
		this.element.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
		this.element.setAttribute("aria-activedescendant", cell?.id ?? "");
		cell?.classList.add("active");
		if (this.#active.row !== HEADINGS) cell?.parentElement?.setAttribute("aria-selected", "true");
	}

	/**
	 * @param {Row | Banner} row
	 * @param {number} position
	 */
	#drawRow(row, position) {
		const attributes = { role: "row", "aria-rowindex": position + 2 };
		if (row instanceof Banner) {
			return html(
				"div",
				{ ...attributes, class: "banner" },
				html("div", { role: "gridcell", id: this.#cellId(position, 0) }, row.text),
			);
		}
		return html(
			"div",
			{ ...attributes, class: this.#options.rowStyle?.(row) },
			...this.#columns.map((column, number) =>
				drawCell(column, row, this.#cellId(position, number), this.#hottest[number]),
			),
		);
	}
}
