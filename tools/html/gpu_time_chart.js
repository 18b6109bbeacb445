// Each benchmark's time in kernels, copies and migrations.
import { barChart } from "./bar_chart.js";
import { groupBy, isNumber, largest, sum } from "./data.js";
import { caption, choice, element, legend, section } from "./elements.js";
import { formatCell, formatTime, formatTimeTick, roundTicks } from "./units.js";

/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */

const SPLIT_KEYS = [
    { label: "kernels", colour: "colour-0" },
    { label: "migrations during kernels", colour: "colour-1" },
    { label: "migrations outside kernels", colour: "colour-4" },
    { label: "copies", colour: "colour-2" },
];

/**
 * In the order of SPLIT_KEYS. A kernel's time includes the migrations that it waited for.
 * @param {Table} benchmarks @param {Row} row
 */
function splitOf(benchmarks, row) {
    const kernels = benchmarks.number(row, "kernel_ns");
    const during = Math.min(benchmarks.number(row, "overlap_ns"), kernels);
    return [kernels - during, during, benchmarks.number(row, "outside_ns"), benchmarks.number(row, "copy_ns")];
}

/**
 * What the bar leaves out, or "".
 * @param {Table} benchmarks @param {Row} row
 */
function splitRemark(benchmarks, row) {
    const isUnknown = (/** @type {string} */ name) => benchmarks.cell(row, name) === false;
    if (benchmarks.text(row, "status") !== "ok") {
        return benchmarks.text(row, "status");
    }
    if (isUnknown("kernel_ns") || isUnknown("copy_ns")) {
        return isUnknown("kernel_ns") ? "kernels n/a" : "copies n/a";
    }
    if (isUnknown("migration_ns")) {
        return "migrations n/a";
    }
    const migrations = benchmarks.number(row, "migration_ns");
    return isUnknown("overlap_ns") ? `migrations ${formatTime(migrations)}, overlap n/a` : "";
}

/** @param {Table} benchmarks @param {Row} row @param {number} unitNs */
function splitBar(benchmarks, row, unitNs) {
    const split = splitOf(benchmarks, row);
    const variant = benchmarks.text(row, "variant");
    const parts = split.map((ns, i) => ({
        from: sum(split.slice(0, i)) / unitNs,
        to: sum(split.slice(0, i + 1)) / unitNs,
        colour: SPLIT_KEYS[i].colour,
    }));

    return {
        label: benchmarks.text(row, "benchmark"),
        detail: variant,
        parts: parts.filter((_, i) => split[i] > 0),
        value: benchmarks.number(row, "runs") > 0 ? formatCell(benchmarks.cell(row, "gpu_ns"), { type: "ns" }) : "n/a",
        remark: splitRemark(benchmarks, row),
        lines: [variant, ...split.flatMap((ns, i) => (ns > 0 ? [`${SPLIT_KEYS[i].label}: ${formatTime(ns)}`] : []))],
    };
}

/** @param {Table} benchmarks @param {boolean} isRelative */
function splitChart(benchmarks, isRelative) {
    const longestOf = (/** @type {Row[]} */ rows) => largest(rows.map((row) => sum(splitOf(benchmarks, row))));
    const groups = [...groupBy(benchmarks.rows, (row) => benchmarks.text(row, "benchmark")).values()];
    const bars = groups.flatMap(
        (rows) => rows.map((row) => splitBar(benchmarks, row, isRelative ? longestOf(rows) / 100 : 1)));

    return barChart(bars, isRelative
        ? { ticks: roundTicks(0, 100), format: (percent) => `${percent}%` }
        : { ticks: roundTicks(0, longestOf(benchmarks.rows)), format: formatTimeTick });
}

/** @param {Page} page @param {boolean} isSuite */
export function splitSection(page, isSuite) {
    const benchmarks = page.table("benchmarks");
    if (!benchmarks.rows.some((row) => isNumber(benchmarks.cell(row, "gpu_ns")))) {
        return null;
    }
    const options = [{ label: "Of the slowest variant", isRelative: true }, { label: "Time", isRelative: false }];
    const holder = element("div");
    const scales = choice(isSuite ? options : options.slice(1),
        ({ isRelative }) => holder.replaceChildren(splitChart(benchmarks, isRelative)));

    return section("time-split", "GPU time", [isSuite ? scales : null], legend(SPLIT_KEYS), holder,
        caption("Migrations during a kernel are taken out of its time, so they count once. " +
            "With repeats, each part and each total is a median of its own."));
}
