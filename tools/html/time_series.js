// A chart for each event and metric over time, with a line for each scope.
import { groupBy, isNumber, largest, smallest } from "./data.js";
import { button, caption, colourOf, element, legend, section, shape } from "./elements.js";
import { omissionCaption } from "./table_view.js";
import { explain } from "./tooltip.js";
import { baseName, formatCell, formatTime, formatTimeTick, roundTicks } from "./units.js";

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
const OTHER_LINES = "colour-neutral";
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
 * Breaks where a value or an interval is missing.
 * @param {Line} line @param {Scale} x @param {Scale} y
 */
function lineShapes(line, x, y) {
    const points = line.points.filter((point) => isNumber(point.value));
    const places = points.map((point) => `${x(point.ns).toFixed(1)} ${y(Number(point.value)).toFixed(1)}`);
    const joins = line.points.flatMap((point, i) => {
        const before = line.points[i - 1];
        return isNumber(point.value) ? [i > 0 && isNumber(before.value) && areNeighbours(before, point)] : [];
    });
    // An empty stroke with round ends is a dot.
    const dots = places.filter((_, i) => !joins[i] && !joins[i + 1]).map((place) => `M${place}h0`);
    const steps = places.map((place, i) => (joins[i] ? "L" : "M") + place);

    return [shape("path", { class: `line ${line.colour}`, d: steps.join("") }),
        shape("path", { class: `dots ${line.colour}`, d: dots.join("") })];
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

/**
 * Gives each line a colour of its own. Where there are too many, only the highest get one.
 * @param {Line[]} lines @param {string[]} labels Those of all the charts.
 * @returns The keys of the legend.
 */
function colourLines(lines, labels) {
    if (labels.length <= MOST_NAMED_LINES) {
        lines.forEach((line) => Object.assign(line, { colour: colourOf(labels.indexOf(line.label)) }));
        return labels.length > 1 ? lines : [];
    }
    const peaks = new Map(lines.map((line) => [line, largest(line.points.map((point) => Number(point.value)))]));
    const highest = lines.slice().sort((one, other) => Number(peaks.get(other)) - Number(peaks.get(one)))
        .slice(0, MOST_NAMED_LINES);
    const named = lines.filter((line) => highest.includes(line));
    const others = { label: `${lines.length - named.length} with lower peaks`, colour: OTHER_LINES };

    named.forEach((line, i) => Object.assign(line, { colour: colourOf(i) }));
    return named.length < lines.length ? [...named, others] : named;
}

/** @param {string} event @param {string} unit @param {Line[]} lines @param {number} endNs */
function seriesPlot(event, unit, lines, endNs) {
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
    const greyFirst = lines.slice().sort(
        (one, other) => Number(other.colour === OTHER_LINES) - Number(one.colour === OTHER_LINES));
    plot.append(...greyFirst.flatMap((line) => lineShapes(line, x, y)), cursor);
    explain(plot, (_, spot) => {
        const box = plot.getBoundingClientRect();
        const across = (spot.x - box.left) * PLOT.width / box.width;
        const { ns } = nearestPoint(points, scaleOver([PLOT.left, PLOT.right], 0, endNs)(across));
        cursor.setAttribute("d", `M${x(ns)} ${PLOT.top}V${PLOT.bottom}`);
        return [`${event} at ${formatTime(ns)}`, ...valuesAt(lines, ns, unit)];
    });
    return plot;
}

/**
 * What tells each process from the others: its pid, or else its file, or else its turn in that file.
 * @param {Table} series
 */
function processNames(series) {
    const processes = [...groupBy(series.rows, (row) => series.text(row, "first_position"))];
    const texts = (/** @type {string} */ name) => processes.map(([, rows]) => series.text(rows[0], name));
    const inputs = texts("input");
    const turns = inputs.map((input, i) => `${input} #${inputs.slice(0, i + 1).filter((one) => one === input).length}`);
    const areDistinct = (/** @type {string[]} */ names) => new Set(names.filter(Boolean)).size === processes.length;
    const names = [texts("pid"), inputs.map(baseName), inputs].find(areDistinct) || turns;

    return new Map(processes.map(([key], i) => [key, processes.length > 1 ? ` (${names[i]})` : ""]));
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
    const names = processNames(series);
    const scopeOf = (/** @type {Row} */ row) =>
        series.text(row, "scope") + names.get(series.text(row, "first_position"));
    const timed = series.rows.filter((row) => isNumber(series.cell(row, "time_ns")));
    const moments = timed.map((row) => series.number(row, "time_ns"));
    const events = [...groupBy(timed, (row) => series.text(row, "event"))]
        .filter(([, rows]) => rows.some((row) => isNumber(series.cell(row, "value"))));
    if (events.length === 0 || smallest(moments) === largest(moments)) {
        return null;
    }
    const scopes = [...new Set(timed.map(scopeOf))];
    const ends = new Map([...groupBy(timed, (row) => series.text(row, "first_position"))]
        .map(([process, rows]) => [process, largest(rows.map((row) => series.number(row, "time_ns")))]));
    const chartOf = (/** @type {[string, Row[]]} */ [event, rows]) => {
        const lines = [...groupBy(rows, scopeOf)].map(
            ([label, own]) => ({ label, colour: OTHER_LINES, points: own.map((row) => pointOf(series, row)) }));
        const keys = colourLines(lines, scopes);
        const unit = series.text(rows[0], "unit");
        const endNs = largest(rows.map((row) => Number(ends.get(series.text(row, "first_position")))));
        const mark = rows.some((row) => series.isEstimate(row)) ? "~" : "";

        return element("figure", "",
            element("figcaption", "", mark + event, element("small", "", unit === "ns" ? "" : unit)),
            seriesPlot(event, unit, lines, endNs || 1), keys.length > 0 ? legend(keys) : null);
    };
    const charts = element("div", "series", ...events.slice(0, FIRST_CHARTS).map(chartOf));
    const showAll = () => {
        charts.append(...events.slice(charts.children.length).map(chartOf));
        more.hidden = true;
    };
    const more = button(`Show all ${events.length}`, showAll);

    addEventListener("beforeprint", showAll);
    more.hidden = events.length <= FIRST_CHARTS;
    return section("time-series", "Over time", [], charts, more, omissionCaption(series),
        caption("Each point is for the interval that ends there. A gap was not measured."));
}
