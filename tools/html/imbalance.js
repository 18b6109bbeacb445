// How evenly the ranks share the time, in all and in each function, call site and kernel.
import { barChart } from "./bar_chart.js";
import { largest, sum } from "./data.js";
import { caption, choice, element, section } from "./elements.js";
import { someOf } from "./overview.js";
import { baseName, formatReal, formatTime, formatTimeTick, inWords, roundTicks } from "./units.js";

/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {{rank: string, host: string, ns: number}} RankTime */

const RANK_TIMES = [
    { label: "CPU time", column: "cpu_ns" },
    { label: "Wall time", column: "wall_ns" },
    { label: "GPU time", column: "gpu_ns" },
];
const SPREAD_TABLES = [
    { label: "Functions", table: "functions", name: "function" },
    { label: "Call sites", table: "sites", name: "api" },
    { label: "Kernels", table: "kernels", name: "kernel" },
];
const MOST_RANKS = 24;
const MOST_SPREADS = 8;

/**
 * Of the ranks that have it.
 * @param {Table} ranks @param {string} column
 */
function timesOfRanks(ranks, column) {
    return ranks.rows.filter((row) => ranks.cell(row, column) !== false).map((row) => ({
        rank: ranks.text(row, "rank"),
        host: ranks.text(row, "host"),
        ns: ranks.number(row, column),
    }));
}

/**
 * Of many, the slowest and the fastest.
 * @param {RankTime[]} ranks
 */
function tellingRanks(ranks) {
    if (ranks.length <= MOST_RANKS) {
        return ranks;
    }
    const sorted = ranks.slice().sort((one, other) => other.ns - one.ns);
    return [...sorted.slice(0, MOST_RANKS / 2), ...sorted.slice(-MOST_RANKS / 2)];
}

/**
 * The gaps in the numbering, such as "2" and "5 to 7".
 * @param {Table} ranks
 */
function absentRanks(ranks) {
    const numbers = ranks.rows.map((row) => ranks.number(row, "rank"));
    return numbers.flatMap((rank, i) => {
        const first = i > 0 ? numbers[i - 1] + 1 : 0;
        return first >= rank ? [] : [first === rank - 1 ? `${first}` : `${first} to ${rank - 1}`];
    });
}

/**
 * Why the slowest rank may be none of those on show.
 * @param {Page} page
 */
function rankDoubts(page) {
    const absent = absentRanks(page.table("rank_runs"));
    const runs = page.table("runs");
    const unfinished = [...new Set(runs.where("cut_short", 1).map((row) => runs.text(row, "rank")))].filter(Boolean);

    return [
        ...page.table("unread").distinct("text").map((text) => `${text}.`),
        absent.length > 0 ? `Ranks without a profile: ${someOf(absent, 6)}.` : "",
        unfinished.length > 0 ? `Ranks that did not finish: ${someOf(unfinished, 6)}.` : "",
    ].filter(Boolean);
}

/** @param {RankTime[]} ranks @param {boolean} areAll */
function rankChart(ranks, areAll) {
    const longest = largest(ranks.map((rank) => rank.ns));
    const mean = sum(ranks.map((rank) => rank.ns)) / ranks.length;
    const bars = tellingRanks(ranks).map(({ rank, host, ns }) => ({
        label: `Rank ${rank}`,
        parts: [{ from: 0, to: ns, colour: areAll && ns === longest ? "colour-1" : "colour-0" }],
        value: formatTime(ns),
        remark: `${formatReal(ns / mean)}× mean`,
        lines: [`Rank ${rank}`, host, formatTime(ns)],
    }));
    const selection = bars.length < ranks.length
        ? ` These are the slowest and the fastest of ${ranks.length}.` : "";

    return [
        barChart(bars, { ticks: roundTicks(0, longest), format: formatTimeTick, reference: mean }),
        caption(`The line is the mean, ${formatTime(mean)}; the slowest ${areAll ? "rank" : "of these"} takes ` +
            `${formatReal(longest / mean)} times that.${selection}`),
    ];
}

/**
 * The rows in which the slowest rank is furthest behind.
 * @param {Table} table @param {string} name
 */
function spreadChart(table, name) {
    const excess = (/** @type {Row} */ row) => table.number(row, "rank_max_ns") - table.number(row, "rank_mean_ns");
    const rows = table.rows.filter((row) => excess(row) > 0)
        .sort((one, other) => excess(other) - excess(one)).slice(0, MOST_SPREADS);
    const bars = rows.map((row) => {
        const [least, mean, most] = ["min", "mean", "max"].map((part) => table.number(row, `rank_${part}_ns`));
        const mark = table.isEstimateAt(row, "rank_mean_ns") ? "~" : "";
        const spell = (/** @type {number} */ ns) => mark + formatTime(ns);
        const file = baseName(table.text(row, "file"));
        return {
            label: table.text(row, name),
            detail: file && `${file}:${table.text(row, "line")}`,
            parts: [{ from: 0, to: mean, colour: "colour-0" }],
            interval: [least, most],
            value: spell(mean),
            remark: `rank ${table.text(row, "slowest_rank")}: ${spell(most)}`,
            lines: [table.text(row, name),
                `${inWords(table.text(row, "rank_time"))}: ${spell(least)} to ${spell(most)}`],
        };
    });
    return bars.length === 0 ? [] : [
        barChart(bars, { ticks: roundTicks(0, largest(bars.map((bar) => bar.interval[1]))), format: formatTimeTick }),
        caption("A bar is the mean over the ranks, and its line runs from the fastest to the slowest."),
    ];
}

/** @param {Page} page */
export function imbalanceSection(page) {
    const whole = page.table("rank_runs");
    const options = RANK_TIMES
        .map((time) => ({ label: time.label, ranks: timesOfRanks(whole, time.column) }))
        .filter(({ ranks }) => ranks.length > 1 && ranks.some((rank) => rank.ns > 0));
    if (options.length === 0) {
        return null;
    }
    const doubts = rankDoubts(page);
    const areAll = (/** @type {RankTime[]} */ ranks) => doubts.length === 0 && ranks.length === whole.rows.length;
    const charts = [
        ...options.map(({ label, ranks }) => ({ label, content: rankChart(ranks, areAll(ranks)) })),
        ...SPREAD_TABLES.map(({ label, table, name }) => ({ label, content: spreadChart(page.table(table), name) })),
    ].filter(({ content }) => content.length > 0);
    const holder = element("div");
    const runs = largest(whole.rows.map((row) => whole.number(row, "runs")));

    return section("ranks", "Rank imbalance",
        [choice(charts, ({ content }) => holder.replaceChildren(...content))],
        doubts.length > 0 ? element("p", "warning", `The slowest rank is not known. ${doubts.join(" ")}`) : null,
        holder,
        runs > 1 ? caption(`The inputs hold ${runs} runs. A rank's times are its mean over them; ` +
            "the tables add them up.") : null);
}
