// What each GPU did and when, from its first work to its last.
import { axisRow } from "./bar_chart.js";
import { largest, smallest, sum } from "./data.js";
import { caption, section, shape } from "./elements.js";
import { categoryColour, partOf, sharesBar, sharesFigure } from "./time_shares.js";
import { explain } from "./tooltip.js";
import { counted, formatShare, formatTime, formatTimeTick, roundTicks } from "./units.js";

/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {import("./time_shares.js").TimePart} TimePart */
/** @typedef {{startNs: number, endNs: number, busyNs: number[]}} Slice */
/** @typedef {{fromNs: number, toNs: number}} Span */

// From the bottom of a strip up.
const BUSY_CATEGORIES = ["kernel", "communication", "copy"];
const STRIP = { width: 1000, height: 100 };

/** @param {Table} slices @param {Row} row @returns {Slice} */
function sliceOf(slices, row) {
    const startNs = slices.number(row, "start_ns");
    return {
        startNs,
        endNs: startNs + slices.number(row, "ns"),
        busyNs: BUSY_CATEGORIES.map((category) => slices.number(row, category)),
    };
}

/**
 * @param {Slice[]} slices @param {Span} span
 * @param {(slice: Slice) => number} nsOf The part of a slice that lies under the outline.
 */
function outline(slices, span, nsOf) {
    const x = (/** @type {number} */ ns) => (STRIP.width * (ns - span.fromNs) / (span.toNs - span.fromNs)).toFixed(2);
    const steps = slices.map((slice) =>
        `V${(STRIP.height * (1 - nsOf(slice) / (slice.endNs - slice.startNs))).toFixed(1)}H${x(slice.endNs)}`);
    return `M${x(slices[0].startNs)} ${STRIP.height}${steps.join("")}V${STRIP.height}Z`;
}

/** @param {string} title @param {Slice[]} slices @param {Span} span @param {TimePart[]} parts */
function stripPicture(title, slices, span, parts) {
    const rest = parts.some((part) => part.category === "unknown" && part.ns > 0) ? "unknown" : "idle";
    const categories = [...BUSY_CATEGORIES, rest];
    const labels = categories.map((category) => parts.filter((part) => part.category === category)[0].label);
    const timesOf = (/** @type {Slice} */ slice) => [...slice.busyNs, slice.endNs - slice.startNs - sum(slice.busyNs)];
    const picture = shape("svg", {
        "class": "strip", "viewBox": `0 0 ${STRIP.width} ${STRIP.height}`, "preserveAspectRatio": "none",
        "role": "img", "aria-label": `${title} over time`,
    });

    picture.append(...categories.map((category, i) => shape("path", {
        class: categoryColour(category),
        d: outline(slices, span, (slice) => sum(timesOf(slice).slice(0, i + 1))),
    })).reverse());
    explain(picture, (_, spot) => {
        const box = picture.getBoundingClientRect();
        const ns = span.fromNs + (span.toNs - span.fromNs) * (spot.x - box.left) / box.width;
        const slice = slices.find((one) => one.startNs <= ns && ns < one.endNs);
        return slice && [`${formatTime(slice.endNs - slice.startNs)} at ${formatTime(slice.startNs - span.fromNs)}`,
            ...timesOf(slice).flatMap((time, i) =>
                (time > 0 ? [`${labels[i]} ${formatShare(time, slice.endNs - slice.startNs)}`] : []))];
    });
    return picture;
}

/** @param {Page} page @param {Row} row */
function stripTitle(page, row) {
    const strips = page.table("gpu_strips");
    const owner = ["rank", "pid"].find((name) => strips.text(row, name) !== "");
    const isShared = page.table("processes").rows.length > 1;
    return `GPU ${strips.text(row, "device")}` + (owner && isShared ? `, ${owner} ${strips.text(row, owner)}` : "");
}

/** @param {Page} page @param {Row} row @param {Slice[]} slices @param {Span} span */
function stripFigure(page, row, slices, span) {
    const strips = page.table("gpu_strips");
    const shares = page.table("gpu_strip_parts");
    const title = stripTitle(page, row);
    const parts = shares.where("strip", strips.cell(row, "strip")).map((part) => partOf(shares, part));
    const details = [strips.text(row, "name"), formatTime(sum(parts.map((part) => part.ns)))].filter(Boolean);

    return sharesFigure(title, details.join(", "), parts,
        slices.length > 0 ? stripPicture(title, slices, span, parts) : sharesBar(title, parts));
}

/**
 * As when there is no trace, and the answer has the shares of each GPU already.
 * @param {Page} page
 */
export function stripsAddNothing(page) {
    const splits = page.table("answer_splits");
    const answered = new Set(splits.where("is_gpu", 1).map((row) => splits.cell(row, "split")));
    return page.table("gpu_slices").rows.length === 0 && page.table("gpu_strips").rows.length <= answered.size;
}

/** @param {Page} page */
export function stripsSection(page) {
    const strips = page.table("gpu_strips");
    const table = page.table("gpu_slices");
    const slices = strips.rows.map((row) => table.where("strip", strips.cell(row, "strip"))
        .map((slice) => sliceOf(table, slice)));
    const span = {
        fromNs: smallest(slices.flat().map((slice) => slice.startNs)),
        toNs: largest(slices.flat().map((slice) => slice.endNs)),
    };
    const figures = (/** @type {boolean} */ areTimed) => strips.rows.flatMap(
        (row, i) => (slices[i].length > 0 === areTimed ? [stripFigure(page, row, slices[i], span)] : []));
    const timeAxis = () => {
        const end = span.toNs - span.fromNs;
        // A label at the very end would stick out.
        const ticks = roundTicks(0, end).filter((tick) => tick <= 0.95 * end);
        return [axisRow({ ticks, end, format: formatTimeTick }),
            caption(`Time runs from the first work, ${formatTime(span.fromNs)} into its process. ` +
                "A colour's height is its share of that moment.")];
    };

    return stripsAddNothing(page) ? null : section("gpu-activity", "GPU activity", [],
        ...figures(true), ...table.rows.length > 0 ? timeAxis() : [], ...figures(false),
        ...strips.distinct("remark").map(caption),
        strips.omitted > 0 ? caption(`The table Time has ${counted(strips.omitted, "more GPU")}.`) : null);
}
