// A table that can be sorted and searched. Only the rows on show are in the document.
import { isNumber, largest } from "./data.js";
import { button, caption, element, searchBox, section } from "./elements.js";
import { labelsOf, nameShownAs } from "./names.js";
import { baseName, counted, formatCell, formatCount, headingOf, withTrueDigits } from "./units.js";

/** @typedef {import("./data.js").Cell} Cell */
/** @typedef {import("./data.js").Column} Column */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */

const FIRST_ROWS = 12;
const MORE_ROWS = 200;
// As in print.css.
const PRINTED_COLUMNS = 16;
// On paper, where a table cannot scroll.
const LONGEST_UNBROKEN = 22;
const NO_NAMES = ["path", "message"];
const LONGEST_PATH = 80;
const NAME_ORDER = new Intl.Collator("en", { numeric: true });

/** @param {Column} column */
function holdsNames(column) {
    return column.type === "text" || column.type === "file";
}

/**
 * Those that say what a row is about, and not how much. A narrow screen has them above the others.
 * @param {Column[]} columns
 */
function titleColumns(columns) {
    const isAmount = (/** @type {Column} */ column) =>
        !holdsNames(column) && !["label", "address"].includes(column.type);
    const first = columns.findIndex((column) => !isAmount(column));
    const end = columns.findIndex((column, i) => i > first && isAmount(column));
    return first < 0 || end < 0 ? [] : columns.slice(first, end);
}

/**
 * Missing values come last either way.
 * @param {Cell} one @param {Cell} other @param {number} sign
 */
function compareCells(one, other, sign) {
    const absence = (/** @type {Cell} */ cell) => Number(cell === false) + 2 * Number(cell === null);
    if (absence(one) || absence(other)) {
        return absence(one) - absence(other);
    }
    if (isNumber(one) && isNumber(other)) {
        return sign * (one - other);
    }
    return sign * NAME_ORDER.compare(String(one), String(other));
}

/**
 * A path's end says most.
 * @param {string} path
 */
function shortPath(path) {
    const spelled = path.split(";").join(" › ");
    return nameShownAs(spelled.length > LONGEST_PATH ? `…${spelled.slice(-LONGEST_PATH)}` : spelled, spelled);
}

class TableView {
    /** @param {Table} table @param {(row: Row, column: Column) => Column} typeOf */
    constructor(table, typeOf) {
        this.table = table;
        this.typeOf = typeOf;
        this.columns = table.columns.filter((column) => this.isShown(column))
            .sort((one, other) => Number(one.quiet) - Number(other.quiet));
        this.titles = titleColumns(this.columns);
        this.labels = new Map(this.columns
            .filter((column) => column.type === "text" && !NO_NAMES.includes(column.name))
            .map((column) => [column, labelsOf(table.distinct(column.name))]));
        this.sorted = table.rows.slice();
        this.matching = this.sorted;
        this.query = "";
        this.limit = FIRST_ROWS;
        this.longestTimes = new Map(this.columns.filter((column) => column.type === "ns")
            .map((column) => [column, largest(table.rows.map((row) => table.number(row, column.name)))]));

        this.headings = this.columns.map((column) => this.heading(column));
        this.body = element("tbody");
        this.count = element("span", "row-count");
        this.more = button("Show more", () => {
            this.limit += MORE_ROWS;
            this.draw();
        });
    }

    /**
     * A line is shown with its file, and a kernel by its short name.
     * @param {Column} column
     */
    isShown(column) {
        const hasFile = column.name.endsWith("line") && this.table.column(column.name.replace(/line$/, "file"));
        if (column.hidden || column.name === "short_name" || hasFile) {
            return false;
        }
        return this.table.rows.some((row) => this.table.cell(row, column.name) !== null);
    }

    /** @param {Column} column */
    classOf(column) {
        return [holdsNames(column) ? "name" : "", this.titles.includes(column) ? "on-wide" : ""].join(" ").trim();
    }

    /** @param {Column} column */
    heading(column) {
        const sorter = button(headingOf(column), () => this.sortBy(column));
        const heading = element("th", this.classOf(column), sorter);
        heading.dataset.heading = headingOf(column);
        heading.dataset.column = column.name;
        heading.title = column.unit ? `${column.name} (${column.unit})` : column.name;
        return heading;
    }

    /**
     * With a file's folder and line.
     * @param {Row} row @param {Column} column
     */
    fullCell(row, column) {
        const cell = this.table.cell(row, column.name);
        const line = column.name.endsWith("file") && cell
            ? this.table.text(row, column.name.replace(/file$/, "line")) : "";
        return line ? `${cell}:${line}` : cell;
    }

    /**
     * Names start from the smallest, and amounts from the largest.
     * @param {Column} column
     */
    sortBy(column) {
        const heading = this.headings[this.columns.indexOf(column)];
        const before = heading.getAttribute("aria-sort");
        const ascends = before ? before === "descending" : holdsNames(column) || column.type === "label";
        const keyOf = (/** @type {Row} */ row) => {
            const cell = this.fullCell(row, column);
            if (typeof cell !== "string") {
                return cell;
            }
            if (column.type === "address") {
                return Number(cell);
            }
            return column.type === "file" ? baseName(cell) : cell;
        };

        this.headings.forEach((other) => other.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
        this.sorted.sort((one, other) => compareCells(keyOf(one), keyOf(other), ascends ? 1 : -1));
        this.search(this.query);
    }

    /**
     * Keeps the rows whose names hold every word.
     * @param {string} query
     */
    search(query) {
        const words = query.split(/\s+/);
        const searched = this.columns.filter(
            (column) => holdsNames(column) || column.type === "label" || column.type === "address");

        this.query = query;
        this.matching = !query ? this.sorted : this.sorted.filter((row) => {
            const names = searched.map((column) => this.fullCell(row, column))
                .filter((cell) => cell !== false).join(" ").toLowerCase();
            return words.every((word) => names.includes(word));
        });
        this.draw();
    }

    /** @param {Row} row @param {Column} column */
    content(row, column) {
        const cell = this.fullCell(row, column);
        const text = formatCell(cell, this.typeOf(row, column));
        const labels = this.labels.get(column);

        if (typeof cell !== "string") {
            return isNumber(cell) && this.table.isEstimateAt(row, column.name) ? `~${text}` : text;
        }
        return column.name === "path" ? shortPath(cell) : nameShownAs((labels && labels.get(cell)) || text, cell);
    }

    /** @param {Row} row */
    drawTitle(row) {
        const names = this.titles.filter((column) => this.fullCell(row, column) !== null).map((column) =>
            element("span", "", holdsNames(column) ? "" : `${headingOf(column)} `, this.content(row, column)));
        const made = element("td", "", element("div", "", ...names));
        made.colSpan = this.columns.length - this.titles.length;
        return names.length > 0 ? [element("tr", "row-title", made)] : [];
    }

    /** @param {Row} row @param {Column} column */
    drawCell(row, column) {
        const cell = this.fullCell(row, column);
        const made = element("td", this.classOf(column), this.content(row, column));
        const longest = this.longestTimes.get(column);

        made.dataset.column = column.name;
        made.classList.toggle("long", (made.textContent || "").length > LONGEST_UNBROKEN);
        if (cell === null || cell === false) {
            made.classList.add(cell === null ? "empty" : "unknown");
        } else if (isNumber(cell)) {
            made.title = withTrueDigits(cell, String);
            made.classList.toggle("zero", cell === 0);
        }
        if (longest && isNumber(cell) && cell > 0) {
            made.style.setProperty("--share", String(cell / longest));
        }
        return made;
    }

    draw() {
        const shown = this.matching.slice(0, this.limit);
        const isAll = shown.length === this.matching.length;

        this.body.replaceChildren(...shown.flatMap((row) => [...this.drawTitle(row),
            element("tr", "", ...this.columns.map((column) => this.drawCell(row, column)))]));
        this.count.textContent = (isAll ? "" : `${formatCount(shown.length)} of `) +
            counted(this.matching.length, this.query ? "matching row" : "row");
        this.more.hidden = isAll;
    }
}

/**
 * Null for a table that is whole.
 * @param {Table} table
 */
export function omissionCaption(table) {
    if (table.omitted === 0) {
        return null;
    }
    return caption(`This page has the first ${formatCount(table.rows.length)} rows. ` +
        `--format csv has the other ${formatCount(table.omitted)} too.`);
}

/**
 * @param {string} name @param {string} title @param {Table} table
 * @param {(row: Row, column: Column) => Column} typeOf For a column whose type depends on the row.
 */
export function tableSection(name, title, table, typeOf = (_, column) => column) {
    if (table.rows.length === 0) {
        return null;
    }
    const view = new TableView(table, typeOf);
    const grid = element("table", "data",
        element("thead", "", element("tr", "", ...view.headings)), view.body);
    const search = table.rows.length > 1 ? searchBox("Search", (query) => view.search(query)) : null;
    const unprinted = view.columns.length - PRINTED_COLUMNS;
    const onPaper = element("p", "caption on-paper", `The page has ${counted(unprinted, "more column")} on screen.`);

    view.draw();
    return section(`table-${name}`, title, [view.count, search],
        element("div", "scroller", grid), view.more, omissionCaption(table), unprinted > 0 ? onPaper : null);
}
