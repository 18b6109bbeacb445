// Horizontal bars in labelled rows, over one axis.
import { element, placed } from "./elements.js";
import { labelsOf, nameShownAs } from "./names.js";
import { explain } from "./tooltip.js";

/**
 * @typedef {object} Bar
 * @property {string} label
 * @property {string} [detail] Tells apart the neighbours that share a label.
 * @property {{from: number, to: number, colour: string}[]} parts
 * @property {number[]} [interval] The ends of an error bar.
 * @property {string} value
 * @property {string} [remark]
 * @property {string[]} lines For the tooltip.
 * @property {boolean} [isSummary]
 *
 * @typedef {object} Axis
 * @property {number[]} ticks The first and the last are its ends.
 * @property {number} [end] If that lies beyond the last tick.
 * @property {(tick: number) => string} format
 * @property {boolean} [isLogarithmic]
 * @property {number} [reference] Gets a darker line.
 */

/**
 * From 0 to 1.
 * @param {Axis} axis @param {number} value
 */
function positionOn(axis, value) {
    const scale = axis.isLogarithmic ? Math.log : Number;
    const low = scale(axis.ticks[0]);
    const high = scale(axis.end || axis.ticks[axis.ticks.length - 1]);
    return Math.min(Math.max((scale(value) - low) / (high - low), 0), 1);
}

/** @param {Axis} axis @param {string} classes @param {number} from @param {number} to */
function span(axis, classes, from, to = from) {
    return placed(element("div", classes), positionOn(axis, from), positionOn(axis, to));
}

/** @param {Bar} bar @param {Axis} axis */
function track(bar, axis) {
    return element("div", "track",
        ...axis.ticks.map((tick) => span(axis, "gridline", tick)),
        ...bar.parts.map((part) => span(axis, `bar ${part.colour}`, part.from, part.to)),
        axis.reference === undefined ? null : span(axis, "gridline reference", axis.reference),
        bar.interval ? span(axis, "error-bar", bar.interval[0], bar.interval[1]) : null);
}

/** @param {Bar} bar @param {Axis} axis @param {string | null} label Null after the first of a group. */
function barRow(bar, axis, label) {
    const row = element("div", bar.isSummary ? "bar-row summary" : "bar-row",
        element("div", "bar-label", label && nameShownAs(label, bar.label)),
        element("div", "bar-detail", bar.detail || ""),
        track(bar, axis),
        element("div", "bar-value", bar.value),
        element("div", "bar-remark", bar.remark || ""));
    row.classList.toggle("starts-group", label !== null);
    explain(row, () => bar.lines);
    return row;
}

/** @param {Axis} axis */
export function axisRow(axis) {
    return element("div", "axis", ...axis.ticks.map((tick) => {
        const mark = span(axis, "tick", tick);
        mark.append(element("span", "", axis.format(tick)));
        return mark;
    }));
}

/** @param {Bar[]} bars @param {Axis} axis */
export function barChart(bars, axis) {
    const labels = labelsOf(bars.map((bar) => bar.label));
    const startsGroup = (/** @type {number} */ i) => i === 0 || bars[i - 1].label !== bars[i].label;

    return element("div", "bar-chart",
        ...bars.map((bar, i) => barRow(bar, axis, startsGroup(i) ? labels.get(bar.label) || "" : null)),
        axisRow(axis));
}
