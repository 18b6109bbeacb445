// The sections of `profshim compare` and `profshim suite`.
import { isNumber } from "./data.js";
import { splitSection } from "./gpu_time_chart.js";
import { listSection, overviewSection, someOf } from "./overview.js";
import { formatRatio, intervalText, quantityType, ratioBasis, ratioSection } from "./ratio_chart.js";
import { tableSection } from "./table_view.js";
import { counted, inWords } from "./units.js";

/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {import("./overview.js").Tile} Tile */

/** @param {Table} table @param {Row} row */
function pairName(table, row) {
    return `${table.text(row, "variant")} over ${table.text(row, "baseline")}`;
}

/** @param {Page} page @returns {Tile[]} */
function meanTiles(page) {
    const means = page.table("means");
    const names = new Map([["ratio", ratioBasis(page.table("benchmarks"))], ["kernel_ratio", "Kernel time"]]);

    return means.rows
        .filter((row) => names.has(means.text(row, "of")) && means.number(row, "pairs") > 0)
        .map((row) => ({
            label: `${names.get(means.text(row, "of"))}, ${pairName(means, row)}`,
            value: formatRatio(means.number(row, "geometric")),
            detail: `geometric mean of ${counted(means.number(row, "pairs"), "pair")}; ` +
                `arithmetic ${formatRatio(means.number(row, "arithmetic"))}`,
        }));
}

/** @param {Table} benchmarks @returns {Tile[]} */
function variantTiles(benchmarks) {
    return benchmarks.rows.filter((row) => benchmarks.text(row, "baseline")).map((row) => {
        const ratio = benchmarks.cell(row, "ratio");
        const interval = intervalText(benchmarks, row);
        const lack = isNumber(ratio) ? "too few runs for an interval" : "no time that both sides have";
        return {
            label: `${ratioBasis(benchmarks)}, ${pairName(benchmarks, row)}`,
            value: isNumber(ratio) ? formatRatio(ratio) : "n/a",
            detail: interval ? `${benchmarks.text(row, "verdict")}: ${interval}` : lack,
        };
    });
}

/** @param {Page} page @param {boolean} isSuite */
function comparisonOverview(page, isSuite) {
    const benchmarks = page.table("benchmarks");
    const machine = page.table("machine");
    const [baseline, ...others] = benchmarks.distinct("variant");
    const facts = machine.columns.filter((column) => column.name !== "input")
        .map((column) => [inWords(column.name), machine.distinct(column.name).join(", ")]);
    const size = isSuite ? String(benchmarks.distinct("benchmark").length) : "";

    return overviewSection(`${someOf(others)} against ${baseline}`, [["Benchmarks", size], ...facts],
        isSuite ? meanTiles(page) : variantTiles(benchmarks));
}

/** @param {Table} notes @param {Row[]} rows */
function noteTexts(notes, rows) {
    return rows.map((row) => {
        const subject = [notes.text(row, "benchmark"), notes.text(row, "variant")].filter(Boolean).join(", ");
        return (subject ? `${subject}: ` : "") + notes.text(row, "text");
    });
}

/** @param {Page} page */
function quantitySection(page) {
    const quantities = page.table("quantities");
    return tableSection("quantities", "Quantities", quantities, (row, column) => (
        column.name === "base" || column.name === "value" ? { ...column, ...quantityType(page, row) } : column));
}

/**
 * Columns that would repeat the page's title in every row.
 * @param {Table} table
 */
function hideSharedNames(table) {
    for (const name of ["benchmark", "variant", "baseline"]) {
        table.hide(name, table.distinct(name).length === 1);
    }
}

/** @param {Page} page */
export function comparisonSections(page) {
    const isSuite = page.table("benchmarks").distinct("benchmark").length > 1;
    const notes = page.table("notes");
    const failures = notes.where("kind", "failure");
    const remarks = notes.rows.filter((row) => !failures.includes(row));

    if (!isSuite && page.table("benchmarks").rows.length === 2) {
        page.tables.forEach(hideSharedNames);
    }
    return [
        comparisonOverview(page, isSuite),
        listSection("failures", "Failures", noteTexts(notes, failures)),
        ratioSection(page, isSuite),
        splitSection(page, isSuite),
        listSection("notes", "Notes", noteTexts(notes, remarks)),
        tableSection("benchmarks", isSuite ? "Benchmarks" : "Variants", page.table("benchmarks")),
        tableSection("kernels", "Kernels", page.table("kernels")),
        tableSection("sites", "Call sites", page.table("sites")),
        tableSection("functions", "Functions", page.table("functions")),
        quantitySection(page),
        isSuite ? tableSection("means", "Means", page.table("means")) : null,
    ];
}
