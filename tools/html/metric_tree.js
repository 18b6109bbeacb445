// Top-down and CPI trees: a row for each metric, and a column for the run and each of its parts.
import { groupBy, isNumber, largest } from "./data.js";
import { button, caption, colourOf, element, placed, section } from "./elements.js";
import { labelsOf, nameShownAs } from "./names.js";
import { someOf } from "./overview.js";
import { counted, formatCell } from "./units.js";

/** @typedef {import("./data.js").Column} Column */
/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {{metric: Column, ancestors: TreeNode[], branch: number}} TreeNode */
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
        const splits = node.ancestors.length === 0 && node.metric.unit !== "%";
        nodes.push(node);
        for (const metric of below(node.metric)) {
            add({ metric, ancestors: [...node.ancestors, node], branch: splits ? branches++ : node.branch });
        }
    }
    roots.forEach((root) => add({ metric: root, ancestors: [], branch: branches++ }));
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
        : largest(parts.map((other) => Number(metricOf(other, (node.ancestors[0] || node).metric))));
    const share = isNumber(value) && whole > 0 ? Math.min(Math.max(value / whole, 0), 1) : 0;
    const bar = placed(element("div", `bar ${colourOf(node.branch)}`), 0, share);

    return element("td", isNumber(value) ? "" : "unknown", element("div", "gauge",
        element("span", "", formatCell(value, node.metric)), element("div", "track", share ? bar : null)));
}

/**
 * Why some metrics have no value for the run.
 * @param {Table} gaps @param {Row[]} rows
 */
function reasonsIn(gaps, rows) {
    return [...groupBy(rows, (row) => gaps.text(row, "reason"))].flatMap(([reason, own], i) => {
        const events = [...new Set(own.map((row) => gaps.text(row, "event")))].filter(Boolean);
        const spell = (/** @type {number} */ most) => `${someOf(events, most)} ${reason}`.trim();
        return [i > 0 ? "; " : ": ", nameShownAs(spell(2), spell(Infinity))];
    });
}

/**
 * Speaks for the folded ones too.
 * @param {Table} gaps
 */
function gapsCaption(gaps) {
    const count = gaps.distinct("metric").length;
    return count === 0 ? null : element("p", "caption gaps",
        `${counted(count, "metric is", "metrics are")} n/a`, ...reasonsIn(gaps, gaps.rows), ".");
}

class MetricTree {
    /** @param {TreeNode[]} nodes @param {Part[]} parts @param {Table} gaps */
    constructor(nodes, parts, gaps) {
        this.nodes = nodes;
        this.parts = parts;
        this.gaps = gaps;
        // A branch that has nothing but n/a starts folded.
        this.folded = new Set(nodes.filter((node) => this.below(node).length > 0 &&
            !this.below(node).some((other) => this.hasValue(other))));
        this.holder = element("div", "scroller");
        this.unfold = button("Unfold all", () => {
            this.folded.clear();
            this.draw();
        });
        this.draw();
    }

    /** @param {TreeNode} node */
    below(node) {
        return this.nodes.filter((other) => other.ancestors.includes(node));
    }

    /** @param {TreeNode} node */
    hasValue(node) {
        return this.parts.some((part) => isNumber(metricOf(part, node.metric)));
    }

    /** @param {TreeNode} node */
    folder(node) {
        const made = button(node.metric.name, () => {
            if (!this.folded.delete(node)) {
                this.folded.add(node);
            }
            this.draw(node);
        });
        made.setAttribute("aria-expanded", String(!this.folded.has(node)));
        return made;
    }

    /** @param {TreeNode} node */
    nameCell(node) {
        const below = this.below(node);
        const lacking = below.some((other) => this.hasValue(other)) ? "" : ", all n/a";
        const made = element("td", "name", below.length > 0 ? this.folder(node) : node.metric.name,
            this.folded.has(node) ? element("small", "", `${below.length} more${lacking}`) : null);
        made.style.setProperty("--depth", String(node.ancestors.length));
        return made;
    }

    /** @param {TreeNode} node */
    valueCells(node) {
        if (this.hasValue(node)) {
            return this.parts.map((part) => treeCell(node, part, this.parts));
        }
        const rows = this.gaps.where("metric", node.metric.name.replace(RENAMED_METRIC, ""));
        const made = element("td", "unknown reason", "n/a", ...reasonsIn(this.gaps, rows));
        made.colSpan = this.parts.length;
        return [made];
    }

    /** @param {TreeNode} [focused] */
    draw(focused) {
        const labels = labelsOf(this.parts.map((part) => part.name));
        const headings = this.parts.map((part) => {
            const isEstimate = part.isSampled || this.nodes.some((node) => columnIn(part, node.metric).estimated);
            return element("th", "name", isEstimate ? "~" : "", nameShownAs(labels.get(part.name) || "", part.name));
        });
        const shown = this.nodes.filter((node) => !node.ancestors.some((above) => this.folded.has(above)));
        const rows = shown.map((node) => element("tr", node.ancestors.length === 0 ? "root" : "",
            this.nameCell(node), ...this.valueCells(node)));

        this.holder.replaceChildren(element("table", "tree",
            element("thead", "", element("tr", "", element("th", "name", "Metric"), ...headings)),
            element("tbody", "", ...rows)));
        this.unfold.hidden = this.folded.size === 0;
        if (focused) {
            rows[shown.indexOf(focused)].querySelectorAll("button")[0].focus();
        }
    }

    /** @param {Part} part */
    add(part) {
        this.parts = [...new Set([...this.parts, part])];
        this.draw();
    }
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
    const isTree = nodes.some((node) => node.ancestors.length > 0) ||
        nodes.filter((node) => node.metric.unit === "%").length > 2;
    if (!isTree || !hasValue(run)) {
        return null;
    }
    const functions = functionParts(page.table("functions")).filter(hasValue);
    const regions = regionParts(page.table("sites")).filter(hasValue);
    const shown = [run, ...functions.slice(0, FIRST_FUNCTIONS), ...regions.slice(0, FIRST_REGIONS)];
    const tree = new MetricTree(nodes, shown, page.table("metric_gaps"));
    const choices = [...regions, ...functions];
    const menu = choices.length < shown.length ? null : partMenu(choices, (part) => tree.add(part));

    return section("metric-tree", "Metric tree", [tree.unfold, menu], tree.holder, gapsCaption(tree.gaps),
        caption("An indented metric is a part of the one above it, and a click on that folds it. " +
            "! marks a value below zero, where the counts that were taken from it add up to more than the whole."));
}
