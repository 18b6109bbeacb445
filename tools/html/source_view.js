// The costliest lines of source, with their figures beside them.
import { groupBy, isNumber, largest, smallest } from "./data.js";
import { caption, element, section } from "./elements.js";
import { labelsOf, nameShownAs } from "./names.js";
import { explain } from "./tooltip.js";
import { formatCell, formatShare, headingOf } from "./units.js";

/** @typedef {import("./data.js").Column} Column */
/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */

/**
 * The id of a line's row, or "" if the page does not have the line.
 * @param {Page} page @param {string} file @param {number} line
 */
export function sourceAnchor(page, file, line) {
    const lines = page.table("source_lines");
    const position = lines.rows.findIndex(
        (row) => lines.text(row, "file") === file && lines.number(row, "line") === line);
    return position < 0 ? "" : `source-${position}`;
}

class SourceView {
    /** @param {Page} page */
    constructor(page) {
        const processes = page.table("processes");
        this.lines = page.table("source_lines");
        this.figures = this.lines.columns.filter((column) => !column.hidden);
        this.wallNs = largest(processes.rows.map((row) => processes.number(row, "wall_ns")));
        this.mostHeat = largest(this.lines.rows.map((row) => this.heatOf(row)));
        this.labels = labelsOf(this.lines.distinct("function"));
    }

    /** @param {Row} row */
    heatOf(row) {
        return this.figures.length > 0 ? this.lines.number(row, this.figures[0].name) : 0;
    }

    /**
     * "" where the line has none.
     * @param {Row} row @param {Column} column
     */
    figure(row, column) {
        const cell = this.lines.cell(row, column.name);
        if (cell === null || cell === 0) {
            return "";
        }
        return isNumber(cell) && column.name === "wall_ns" && this.wallNs > 0
            ? formatShare(cell, this.wallNs) : formatCell(cell, column);
    }

    /** @param {Row} row @param {number} indentation */
    drawLine(row, indentation) {
        const callee = this.lines.text(row, "mostly_in");
        const share = formatCell(this.lines.cell(row, "mostly_in_pct"), { type: "percent" });
        const figures = this.figures.filter((column) => this.figure(row, column))
            .map((column) => `${headingOf(column)}: ${this.figure(row, column)}`);
        const made = element("tr", "",
            ...this.figures.map((column) => element("td", "figure", this.figure(row, column))),
            element("td", "number", this.lines.text(row, "line")),
            element("td", "text", element("code", "", this.lines.text(row, "text").slice(indentation)),
                callee ? element("small", "", `${share} in ${labelsOf([callee]).get(callee)}`) : null));

        made.id = `source-${this.lines.rows.indexOf(row)}`;
        made.style.setProperty("--heat", String(this.heatOf(row) / this.mostHeat || 0));
        if (figures.length > 0) {
            made.tabIndex = 0;
            explain(made, () => [`Line ${this.lines.text(row, "line")}`, ...figures]);
        }
        return made;
    }

    /** @param {Row[]} rows */
    drawExcerpt(rows) {
        const name = this.lines.text(rows[0], "function");
        // What all the lines have of it only takes room.
        const indentation = smallest(
            rows.map((row) => this.lines.text(row, "text").search(/\S/)).filter((blanks) => blanks >= 0));
        const headings = element("tr", "",
            ...this.figures.map((column) => element("th", "figure", headingOf(column))),
            element("th", "number", "Line"),
            element("th", "text", "in ", nameShownAs(this.labels.get(name) || "", name)));

        return element("div", "scroller", element("table", "source", element("thead", "", headings),
            element("tbody", "", ...rows.map((row) => this.drawLine(row, indentation)))));
    }

    /** @param {string} file @param {Row[]} rows */
    drawFile(file, rows) {
        const excerpts = [...groupBy(rows, (row) => this.lines.text(row, "excerpt")).values()];
        return [element("h3", "", file), ...excerpts.map((excerpt) => this.drawExcerpt(excerpt))];
    }
}

/** @param {Page} page */
export function sourceSection(page) {
    const view = new SourceView(page);
    const notes = page.table("source_note").distinct("text");
    const files = [...groupBy(view.lines.rows, (row) => view.lines.text(row, "file"))];

    return files.length + notes.length === 0 ? null : section("source", "Source", [],
        ...notes.map((note) => element("p", "warning", note)),
        ...files.flatMap(([file, rows]) => view.drawFile(file, rows)),
        files.length > 0 ? caption("The page holds only these lines. profshim annotate shows whole files.") : null);
}
