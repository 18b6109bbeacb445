// Top-down and CPI trees: a row for each metric, and a column for the run and each of its parts.
import { isNumber, largest } from "./data.js";
import { caption, colourOf, element, placed, section } from "./elements.js";
import { formatCell } from "./units.js";

/** @typedef {import("./data.js").Column} Column */
/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {{metric: Column, depth: number, root: Column, branch: number}} TreeNode */
/** @typedef {{name: string, table: Table, row: Row, isSampled: boolean}} Part */

const FIRST_FUNCTIONS = 3;
const FIRST_REGIONS = 1;
const MOST_CHOICES = 500;
// A metric that is called like a column of some tables has this prefix in those.
const RENAMED_METRIC = "metric:";

/**
 * Parents come before their children.
 * @param {Table} totals
 */
function treeNodes(totals) {
    const metrics = totals.columns.filter((column) => column.type === "metric" && !column.hidden);
    const below = (/** @type {Column} */ parent) => metrics.filter((one) => one.parent === parent.name);
    const roots = metrics.filter((one) => !metrics.some((other) => other.name === one.parent));
    /** @type {TreeNode[]} */
    const nodes = [];
    let branches = 0;

    /** @param {TreeNode} node */
    function add(node) {
        // The parts of a sum such as CPI get a colour each; percentages are parts already.
        const splits = node.depth === 0 && node.metric.unit !== "%";
        nodes.push(node);
        for (const metric of below(node.metric)) {
            add({ ...node, metric, depth: node.depth + 1, branch: splits ? branches++ : node.branch });
        }
    }
    roots.forEach((root) => add({ metric: root, depth: 0, root, branch: branches++ }));
    return nodes;
}

/** @param {Part} part @param {Column} metric */
function columnIn(part, metric) {
    const bare = metric.name.replace(RENAMED_METRIC, "");
    return part.table.column(RENAMED_METRIC + bare) || part.table.column(bare) || metric;
}

/** @param {Part} part @param {Column} metric */
function metricOf(part, metric) {
    return part.table.cell(part.row, columnIn(part, metric).name);
}

/** @param {Table} functions @returns {Part[]} */
function functionParts(functions) {
    return functions.rows.map((row) => ({
        name: functions.text(row, "function"),
        table: functions,
        row,
        isSampled: !isNumber(functions.cell(row, "calls")),
    })).filter((part) => !part.name.startsWith("["));
}

/** @param {Table} sites @returns {Part[]} */
function regionParts(sites) {
    return [...sites.where("kind", "region"), ...sites.where("kind", "wrap")].map(
        (row) => ({ name: sites.text(row, "api"), table: sites, row, isSampled: false }));
}

/** @param {TreeNode} node @param {Part} part @param {Part[]} parts */
function treeCell(node, part, parts) {
    const value = metricOf(part, node.metric);
    const whole = node.metric.unit === "%" ? 100
        : largest(parts.map((other) => Number(metricOf(other, node.root))));
    const share = isNumber(value) && whole > 0 ? Math.min(Math.max(value / whole, 0), 1) : 0;
    const bar = placed(element("div", `bar ${colourOf(node.branch)}`), 0, share);

    return element("td", isNumber(value) ? "" : "unknown", element("div", "gauge",
        element("span", "", formatCell(value, node.metric)), element("div", "track", share ? bar : null)));
}

/** @param {TreeNode[]} nodes @param {Part[]} parts */
function treeTable(nodes, parts) {
    const headings = parts.map((part) => {
        const isEstimate = part.isSampled || nodes.some((node) => columnIn(part, node.metric).estimated);
        const heading = element("th", "name", (isEstimate ? "~" : "") + part.name);
        heading.title = part.name;
        return heading;
    });
    const rows = nodes.map((node) => {
        const name = element("td", "name", node.metric.name);
        name.style.setProperty("--depth", String(node.depth));
        return element("tr", node.depth === 0 ? "root" : "", name,
            ...parts.map((part) => treeCell(node, part, parts)));
    });
    return element("table", "tree",
        element("thead", "", element("tr", "", element("th", "name", "Metric"), ...headings)),
        element("tbody", "", ...rows));
}

/** @param {Part[]} parts @param {(part: Part) => void} onChoice */
function partMenu(parts, onChoice) {
    const label = "Add a function or region";
    const menu = element("select", "", element("option", "", label),
        ...parts.slice(0, MOST_CHOICES).map((part) => element("option", "", part.name)));

    menu.setAttribute("aria-label", label);
    menu.addEventListener("change", () => {
        onChoice(parts[menu.selectedIndex - 1]);
        menu.selectedIndex = 0;
    });
    return menu;
}

/** @param {Page} page */
export function treeSection(page) {
    const totals = page.table("totals");
    const nodes = treeNodes(totals);
    const hasValue = (/** @type {Part} */ part) => nodes.some((node) => isNumber(metricOf(part, node.metric)));
    const run = { name: "Whole run", table: totals, row: totals.rows[0], isSampled: false };
    // The first level of top-down is four percentages without children.
    const isTree = nodes.some((node) => node.depth > 0) ||
        nodes.filter((node) => node.metric.unit === "%").length > 2;
    if (!isTree || !hasValue(run)) {
        return null;
    }
    const functions = functionParts(page.table("functions")).filter(hasValue);
    const regions = regionParts(page.table("sites")).filter(hasValue);
    const shown = new Set([run, ...functions.slice(0, FIRST_FUNCTIONS), ...regions.slice(0, FIRST_REGIONS)]);
    const holder = element("div", "scroller", treeTable(nodes, [...shown]));
    const choices = [...regions, ...functions];
    const menu = choices.length < shown.size ? null
        : partMenu(choices, (part) => holder.replaceChildren(treeTable(nodes, [...shown.add(part)])));

    return section("metric-tree", "Metric tree", [menu], holder,
        caption("An indented metric is a part of the one above it. ! marks a value below zero, " +
            "where the counts that were taken from it add up to more than the whole."));
}
