// The sections of `profshim report`.
import { leadsSection, timeSection } from "./answer.js";
import { isNumber, largest } from "./data.js";
import { flameSection } from "./flame_graph.js";
import { stripsSection } from "./gpu_strips.js";
import { imbalanceSection } from "./imbalance.js";
import { memoryMapSection } from "./memory_map.js";
import { treeSection } from "./metric_tree.js";
import { listSection, overviewSection, someOf } from "./overview.js";
import { sourceSection } from "./source_view.js";
import { tableSection } from "./table_view.js";
import { seriesSection } from "./time_series.js";
import { formatBytes, formatCell, formatCount, formatTime, headingOf, inWords } from "./units.js";

/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./overview.js").Tile} Tile */

const MOST_EVENT_TILES = 3;
const FIRST_TABLES = [
    "functions", "lines", "library-calls", "findings",
    "sites", "kernel-groups", "kernels", "transfers", "allocations",
];
const LAST_TABLES = ["paths", "time", "threads", "processes"];
// These are drawn, and not listed.
const DRAWN_TABLES = [
    "answer", "answer_leads", "answer_splits", "api_stacks", "cpu_stacks", "gpu_names", "gpu_slices", "gpu_stacks",
    "gpu_strip_parts", "gpu_strips", "metric_gaps", "notes", "part", "rank_runs", "runs", "source_lines",
    "source_note", "totals", "unread",
];
const TABLE_TITLES = new Map([["sites", "Call sites"], ["paths", "Call paths"]]);

/**
 * Processes run side by side, so the longest speaks for them.
 * @param {Page} page
 */
function wallTile(page) {
    const processes = page.table("processes");
    const walls = processes.rows.map((row) => processes.cell(row, "wall_ns")).filter(isNumber);
    const isCutShort = page.table("runs").where("cut_short", 1).length > 0;

    return walls.length === 0 ? [] : [{
        label: processes.rows.length > 1 ? "Longest wall time" : "Wall time",
        value: (isCutShort ? "≥ " : "") + formatTime(largest(walls)),
    }];
}

/** @param {Page} page @returns {Tile[]} */
function reportTiles(page) {
    const totals = page.table("totals");
    const processes = page.table("processes");
    const total = (/** @type {string} */ name) => totals.cell(totals.rows[0], name);
    const peak = largest(processes.rows.map((row) => processes.number(row, "peak_gpu_bytes")));
    const isPartial = page.table("runs").where("whole_run", 0).length > 0;
    // Few other tools give every time.
    const times = [["CPU time", "cpu_ns"], ["GPU time", "gpu_ns"]]
        .filter(([, name]) => total(name) !== null && !(isPartial && total(name) === false))
        .map(([label, name]) => ({ label, value: formatCell(total(name), { type: "ns" }) }));
    const events = totals.columns
        .filter((column) => column.event && !column.hidden && isNumber(total(column.name)))
        .filter((column) => column.type === "count" || column.name === "IPC")
        .slice(0, MOST_EVENT_TILES)
        .map((column) => ({ label: headingOf(column), value: formatCell(total(column.name), column) }));
    const detail = processes.rows.length > 1 ? "in any one process" : "";

    return [...wallTile(page), ...times,
        ...peak > 0 ? [{ label: "Peak GPU memory", value: formatBytes(peak), detail }] : [], ...events];
}

/** @param {Page} page */
function reportOverview(page) {
    const processes = page.table("processes");
    const runs = page.table("runs");
    const count = processes.rows.length;

    return overviewSection(someOf(runs.distinct("program")), [
        ["Command", someOf(processes.distinct("command"), 1)],
        count > 1 ? ["Processes", formatCount(count)] : ["PID", someOf(processes.distinct("pid"))],
        ["Host", someOf(processes.distinct("host"))],
        ["GPU", page.table("gpu_names").distinct("name").join(", ")],
        ["Imported from", someOf(runs.distinct("imported_from"))],
        ["Filter", someOf(page.table("part").distinct("text"))],
        ["Exit status", someOf(processes.distinct("exit").filter((status) => status !== "0"))],
    ], reportTiles(page));
}

/**
 * A table that this file does not know is listed too.
 * @param {Page} page
 */
function reportTables(page) {
    const placedTables = [...FIRST_TABLES, ...LAST_TABLES, ...DRAWN_TABLES];
    const others = [...page.tables.keys()].filter((name) => !placedTables.includes(name));

    return [...FIRST_TABLES, ...others, ...LAST_TABLES].map(
        (name) => tableSection(name, TABLE_TITLES.get(name) || inWords(name), page.table(name)));
}

/** @param {Page} page */
export function reportSections(page) {
    page.table("series").hide("input", page.table("series").distinct("input").length < 2);
    // The message ends with it.
    page.table("findings").hide("remedy", true);
    const [functions, ...otherTables] = reportTables(page);

    return [
        reportOverview(page),
        listSection("failures", "Not read", page.table("unread").distinct("text")),
        timeSection(page),
        leadsSection(page),
        stripsSection(page),
        listSection("notes", "Notes", page.table("notes").distinct("text")
            .filter((text) => page.table("unread").where("text", text).length === 0)),
        sourceSection(page),
        flameSection(page),
        functions,
        treeSection(page),
        imbalanceSection(page),
        seriesSection(page),
        memoryMapSection(),
        ...otherTables,
    ];
}
