// A chart for each event and metric over time, with a line for each scope.
import { groupBy, isNumber, largest, smallest } from "./data.js";
import { button, caption, colourOf, element, legend, section, shape } from "./elements.js";
import { omissionCaption } from "./table_view.js";
import { explainOnHover } from "./tooltip.js";
import { formatCell, formatTime, formatTimeTick, roundTicks } from "./units.js";

/** @typedef {import("./data.js").Cell} Cell */
/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {{ns: number, intervalNs: number, value: Cell, isEstimate: boolean}} Point */
/** @typedef {{label: string, colour: string, points: Point[]}} Line */
/** @typedef {(value: number) => number} Scale */

const PLOT = { width: 560, height: 190, left: 56, right: 536, top: 10, bottom: 166 };
const FIRST_CHARTS = 8;
const MOST_NAMED_LINES = 8;
const SHORT_NUMBERS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

/** @param {number} tick */
function shortNumber(tick) {
    const power = Math.min(Math.floor(Math.log10(Math.max(Math.abs(tick), 1)) / 3), 5);
    return SHORT_NUMBERS.format(tick / 1000 ** power) + ["", "k", "M", "G", "T", "P"][power];
}

/** @param {number[]} ticks @param {number} from @param {number} to @returns {Scale} */
function scaleOver(ticks, from, to) {
    return (value) => from + (to - from) * (value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0]);
}

/**
 * perf leaves out a thread's idle intervals. pqos's lengths are rough, hence the slack.
 * @param {Point} before @param {Point} point
 */
function areNeighbours(before, point) {
    return before.ns < point.ns && (point.intervalNs === 0 || point.ns - before.ns < 1.5 * point.intervalNs);
}

/**
 * Breaks where a value or an interval is missing, and where another file with the same scope begins.
 * @param {Line} line @param {Scale} x @param {Scale} y
 */
function lineShape(line, x, y) {
    const steps = line.points.map((point, i) => {
        if (!isNumber(point.value)) {
            return "";
        }
        const place = `${x(point.ns).toFixed(1)} ${y(point.value).toFixed(1)}`;
        const before = line.points[i - 1];
        // The empty stroke makes a lone point a dot.
        return before && isNumber(before.value) && areNeighbours(before, point) ? `L${place}` : `M${place}h0`;
    });
    return shape("path", { class: `line ${line.colour}`, d: steps.join("") });
}

/** @param {Point[]} points @param {number} ns */
function nearestPoint(points, ns) {
    return points.reduce((best, point) => (Math.abs(point.ns - ns) < Math.abs(best.ns - ns) ? point : best));
}

/**
 * The largest values of the intervals that a time is in.
 * @param {Line[]} lines @param {number} ns @param {string} unit
 */
function valuesAt(lines, ns, unit) {
    const column = { type: unit === "ns" ? "ns" : "metric", unit };
    const covers = (/** @type {Point} */ point) =>
        point.ns === ns || (point.ns > ns && point.ns - point.intervalNs < ns);
    return lines.flatMap(({ label, points }) => points.filter(covers).slice(0, 1).map((point) => ({ label, ...point })))
        .sort((one, other) => Number(other.value) - Number(one.value))
        .slice(0, MOST_NAMED_LINES)
        .map(({ label, value, isEstimate }) => `${label}: ${isEstimate ? "~" : ""}${formatCell(value, column)}`);
}

/** @param {string} event @param {string} unit @param {Line[]} lines @param {number} endNs */
function seriesChart(event, unit, lines, endNs) {
    const points = lines.flatMap((line) => line.points);
    const values = [0, ...points.map((point) => point.value).filter(isNumber)];
    const levels = roundTicks(smallest(values), largest(values));
    const x = scaleOver([0, endNs], PLOT.left, PLOT.right);
    const y = scaleOver(levels, PLOT.bottom, PLOT.top);
    const cursor = shape("path", { class: "cursor" });
    const plot = shape("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": event });
    const formatLevel = unit === "ns" ? formatTimeTick : shortNumber;

    for (const level of levels) {
        plot.append(shape("path", { class: "level", d: `M${PLOT.left} ${y(level)}H${PLOT.right}` }),
            shape("text", { x: PLOT.left - 8, y: y(level) + 4, "text-anchor": "end" }, formatLevel(level)));
    }
    for (const ns of roundTicks(0, endNs).filter((tick) => tick <= endNs)) {
        plot.append(shape("text", { x: x(ns), y: PLOT.bottom + 18, "text-anchor": "middle" }, formatTimeTick(ns)));
    }
    plot.append(...lines.map((line) => lineShape(line, x, y)), cursor);
    explainOnHover(plot, (_, pointer) => {
        const box = plot.getBoundingClientRect();
        const across = (pointer.clientX - box.left) * PLOT.width / box.width;
        const { ns } = nearestPoint(points, scaleOver([PLOT.left, PLOT.right], 0, endNs)(across));
        cursor.setAttribute("d", `M${x(ns)} ${PLOT.top}V${PLOT.bottom}`);
        return [`${event} at ${formatTime(ns)}`, ...valuesAt(lines, ns, unit)];
    });

    const mark = points.some((point) => point.isEstimate) ? "~" : "";
    const hasLegend = lines.length > 1 && lines.length <= MOST_NAMED_LINES;
    const heading = element("figcaption", "", mark + event, element("small", "", unit === "ns" ? "" : unit));
    return element("figure", "", heading, plot, hasLegend ? legend(lines) : null);
}

/** @param {Table} series @param {Row} row @returns {Point} */
function pointOf(series, row) {
    return {
        ns: series.number(row, "time_ns"),
        intervalNs: series.number(row, "interval_ns"),
        value: series.cell(row, "value"),
        isEstimate: series.isEstimate(row),
    };
}

/** @param {Page} page */
export function seriesSection(page) {
    const series = page.table("series");
    const hasProcesses = series.distinct("pid").length > 1;
    const scopeOf = (/** @type {Row} */ row) =>
        series.text(row, "scope") + (hasProcesses ? ` ${series.text(row, "pid")}` : "");
    const timed = series.rows.filter((row) => isNumber(series.cell(row, "time_ns")));
    const moments = timed.map((row) => series.number(row, "time_ns"));
    const events = [...groupBy(timed, (row) => series.text(row, "event"))]
        .filter(([, rows]) => rows.some((row) => isNumber(series.cell(row, "value"))));
    if (events.length === 0 || smallest(moments) === largest(moments)) {
        return null;
    }
    const scopes = [...new Set(timed.map(scopeOf))];
    const chartOf = (/** @type {[string, Row[]]} */ [event, rows]) => {
        const lines = [...groupBy(rows, scopeOf)].map(([label, own]) => ({
            label,
            colour: colourOf(scopes.indexOf(label)),
            points: own.map((row) => pointOf(series, row)),
        }));
        return seriesChart(event, series.text(rows[0], "unit"), lines, largest(moments));
    };
    const charts = element("div", "series", ...events.slice(0, FIRST_CHARTS).map(chartOf));
    const more = button(`Show all ${events.length}`, () => {
        charts.append(...events.slice(FIRST_CHARTS).map(chartOf));
        more.hidden = true;
    });

    more.hidden = events.length <= FIRST_CHARTS;
    return section("time-series", "Over time", [], charts, more, omissionCaption(series),
        caption("Each point is for the interval that ends there. A gap was not measured."));
}
