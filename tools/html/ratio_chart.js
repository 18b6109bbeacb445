// Each variant over its baseline, on a logarithmic axis, so that half is as far from 1 as double.
import { barChart } from "./bar_chart.js";
import { groupBy, isNumber, largest, smallest } from "./data.js";
import { caption, choice, element, legend, section } from "./elements.js";
import { counted, formatCell, formatReal } from "./units.js";

/** @typedef {import("./bar_chart.js").Bar} Bar */
/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */

const BASES = new Map([
    ["wall_ns", "Wall time"], ["gpu_ns", "Kernel + transfer time"], ["cpu_ns", "CPU time"],
    ["kernel_ns", "Kernel time"],
]);
const GPU_RATIOS = [
    { label: "Kernel time", quantity: "kernel_ns", mean: "kernel_ratio" },
    { label: "Kernel + transfer", quantity: "gpu_ns", mean: "gpu_ratio" },
];
const RATIO_KEYS = [
    { label: "more than the baseline", colour: "colour-1" },
    { label: "less", colour: "colour-0" },
    { label: "within noise", colour: "colour-neutral" },
];
// The last tick of an axis, and those before it.
const RATIO_STEPS = [[1.05, 1.1], [1.1, 1.25], [1.25, 1.5], [1.5, 2], [2, 3, 5], [2, 5, 10], [3, 10, 30]];

/**
 * What the benchmarks' ratios are of.
 * @param {Table} benchmarks
 */
export function ratioBasis(benchmarks) {
    const bases = benchmarks.distinct("basis");
    return (bases.length === 1 && BASES.get(bases[0])) || "Time";
}

/** @param {number} ratio */
export function formatRatio(ratio) {
    return `${formatReal(ratio)}×`;
}

/**
 * "" without repeats.
 * @param {Table} table @param {Row} row
 */
export function intervalText(table, row) {
    const [low, high] = [table.cell(row, "ratio_low"), table.cell(row, "ratio_high")];
    return isNumber(low) && isNumber(high) ? `${formatReal(low)} to ${formatReal(high)}` : "";
}

/**
 * The ticks on one side of 1.
 * @param {number} farthest
 */
function ticksUpTo(farthest) {
    const decades = Math.ceil(Math.log10(farthest));
    const stride = Math.ceil(decades / 4);
    return RATIO_STEPS.find((steps) => largest(steps) >= farthest) ||
        Array.from({ length: Math.ceil(decades / stride) }, (_, i) => 10 ** (stride * (i + 1)));
}

/** @param {Bar[]} bars */
function ratioAxis(bars) {
    const values = [1, ...bars.flatMap((bar) => [...bar.parts.map((part) => part.to), ...bar.interval || []])]
        .filter((value) => value > 0);
    const steps = ticksUpTo(Math.max(largest(values), 1 / smallest(values)));
    const reaching = (/** @type {number} */ end) => steps.filter((_, i) => i === 0 || steps[i - 1] < end);
    const below = reaching(1 / smallest(values)).map((step) => 1 / step).reverse();

    return {
        ticks: [...below, 1, ...reaching(largest(values))],
        format: (/** @type {number} */ tick) => `${Number(tick.toPrecision(tick < 1 ? 2 : 3))}×`,
        isLogarithmic: true,
        reference: 1,
    };
}

/** @param {number} ratio @param {string} verdict */
function ratioPart(ratio, verdict) {
    const isChange = verdict !== "noise" && verdict !== "same";
    return { from: 1, to: ratio, colour: RATIO_KEYS[isChange ? Number(ratio < 1) : 2].colour };
}

/** @param {Table} table @param {Row} row @param {string} label @param {string} variant @returns {Bar} */
function ratioBar(table, row, label, variant) {
    const ratio = table.cell(row, "ratio");
    const interval = intervalText(table, row);
    const verdict = table.text(row, "verdict");
    const value = isNumber(ratio) ? formatRatio(ratio) : "n/a";

    return {
        label,
        detail: variant,
        // Zero has no place on a logarithmic axis.
        parts: isNumber(ratio) && ratio > 0 ? [ratioPart(ratio, verdict)] : [],
        interval: interval ? [table.number(row, "ratio_low"), table.number(row, "ratio_high")] : undefined,
        value,
        remark: interval,
        lines: [label, `${variant} over ${table.text(row, "baseline")}: ${value} ${verdict}`,
            interval ? `Confidence interval ${interval}` : "Too few runs for an interval"],
    };
}

/** @param {Table} means @param {string} ratioName @returns {Bar[]} */
function meanBars(means, ratioName) {
    return means.where("of", ratioName).filter((row) => means.number(row, "pairs") > 0).map((row) => ({
        label: "Geometric mean",
        detail: means.text(row, "variant"),
        parts: [{ from: 1, to: means.number(row, "geometric"), colour: "colour-mean" }],
        value: formatRatio(means.number(row, "geometric")),
        remark: counted(means.number(row, "pairs"), "pair"),
        lines: ["Geometric mean", `Arithmetic: ${formatRatio(means.number(row, "arithmetic"))}`],
        isSummary: true,
    }));
}

/**
 * Why a pair lacks runs, or "".
 * @param {Table} benchmarks @param {Row} row
 */
function troubleOf(benchmarks, row) {
    const status = benchmarks.text(row, "status");
    const baseline = benchmarks.where("benchmark", benchmarks.cell(row, "benchmark"))
        .find((other) => benchmarks.cell(other, "variant") === benchmarks.cell(row, "baseline"));
    const baseStatus = baseline ? benchmarks.text(baseline, "status") : "ok";

    if (status !== "ok") {
        return status;
    }
    return baseStatus === "ok" ? "" : `baseline: ${baseStatus}`;
}

/**
 * A bar for each benchmark and variant, by each kind of time.
 * @param {Page} page
 */
function suiteOptions(page) {
    const benchmarks = page.table("benchmarks");
    const quantities = page.table("quantities");
    const keyOf = (/** @type {Table} */ table, /** @type {Row} */ row) =>
        JSON.stringify([table.cell(row, "benchmark"), table.cell(row, "variant")]);
    const barsOf = (/** @type {Table} */ table, /** @type {Row[]} */ rows) => {
        const found = groupBy(rows, (row) => keyOf(table, row));
        return benchmarks.rows.filter((row) => benchmarks.text(row, "baseline")).map((pair) => {
            const [row] = found.get(keyOf(benchmarks, pair)) || [table.columns.map(() => null)];
            const bar = ratioBar(table, row, benchmarks.text(pair, "benchmark"), benchmarks.text(pair, "variant"));
            return { ...bar, remark: troubleOf(benchmarks, pair) || bar.remark };
        });
    };
    const gpuOptions = GPU_RATIOS.map(({ label, quantity, mean }) => ({
        label,
        bars: [...barsOf(quantities, quantities.where("quantity", quantity)), ...meanBars(page.table("means"), mean)],
    }));

    return [{
        label: ratioBasis(benchmarks),
        bars: [...barsOf(benchmarks, benchmarks.rows), ...meanBars(page.table("means"), "ratio")],
    }, ...gpuOptions.filter(({ bars }) => bars.some((bar) => bar.parts.length > 0))];
}

/**
 * The type that a row's base and value would have in a column of their own.
 * @param {Page} page @param {Row} row
 */
export function quantityType(page, row) {
    const quantities = page.table("quantities");
    return { type: page.types[quantities.number(row, "type")], unit: quantities.text(row, "unit") };
}

/**
 * A bar for each whole quantity of one program.
 * @param {Page} page
 */
function programOptions(page) {
    const quantities = page.table("quantities");
    const isPart = (/** @type {Row} */ row) => quantities.text(row, "label").startsWith(" ");
    const hasAmount = (/** @type {Row} */ row) => quantities.number(row, "base") || quantities.number(row, "value");
    const bars = quantities.rows
        .filter((row) => !isPart(row) && !quantities.number(row, "quiet") && hasAmount(row))
        .map((row) => {
            const label = (quantities.number(row, "estimated") ? "~" : "") + quantities.text(row, "label");
            const bar = ratioBar(quantities, row, label, quantities.text(row, "variant"));
            const sides = ["base", "value"].map(
                (name) => formatCell(quantities.cell(row, name), quantityType(page, row)));
            return { ...bar, remark: sides.join(" → ") };
        });
    return [{ label: "Whole run", bars }];
}

/** @param {Page} page @param {boolean} isSuite */
export function ratioSection(page, isSuite) {
    const options = isSuite ? suiteOptions(page) : programOptions(page);
    if (options[0].bars.length === 0) {
        return null;
    }
    const holder = element("div");
    const kinds = choice(options, ({ bars }) => holder.replaceChildren(barChart(bars, ratioAxis(bars))));

    return section("ratios", "Ratios", [isSuite ? kinds : null], legend(RATIO_KEYS), holder,
        caption("The variant's median over its baseline's, on a logarithmic axis. Error bars are " +
            "confidence intervals; without repeats there are none, and a difference may be noise."));
}
