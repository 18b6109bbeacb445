// A thread's life or a GPU's span, as one bar of parts that add up to it.
import { sum } from "./data.js";
import { element, legend, placed } from "./elements.js";
import { explain } from "./tooltip.js";
import { formatRoundShare, formatTime } from "./units.js";

/** @typedef {{category: string, label: string, ns: number}} TimePart */

const CATEGORY_COLOURS = new Map(Object.entries({
    "compute": "colour-0", "system": "colour-6", "gpu-api": "colour-3", "gpu-wait": "colour-2",
    "mpi": "colour-5", "openmp-wait": "colour-4", "blocked": "colour-1", "runnable": "colour-7",
    "profshim": "colour-mean", "kernel": "colour-2", "communication": "colour-5", "copy": "colour-4",
    "idle": "colour-neutral", "start-up": "colour-start-up",
}));

/** @param {string} category */
export function categoryColour(category) {
    return CATEGORY_COLOURS.get(category) || "colour-unknown";
}

/** @param {import("./data.js").Table} table @param {import("./data.js").Row} row @returns {TimePart} */
export function partOf(table, row) {
    return { category: table.text(row, "category"), label: table.text(row, "label"), ns: table.number(row, "ns") };
}

/** @param {string} title @param {string} detail @param {TimePart[]} parts @param {Element} picture */
export function sharesFigure(title, detail, parts, picture) {
    const totalNs = sum(parts.map((part) => part.ns));
    const keys = parts.filter((part) => part.ns > 0).map((part) => (
        { label: `${part.label} ${formatRoundShare(part.ns, totalNs)}`, colour: categoryColour(part.category) }));

    return element("figure", "split",
        element("figcaption", "", title, element("small", "", detail)), legend(keys), picture);
}

/** @param {string} title @param {TimePart[]} parts */
export function sharesBar(title, parts) {
    const shown = parts.filter((part) => part.ns > 0);
    const shareOf = (/** @type {number} */ count) =>
        sum(shown.slice(0, count).map((part) => part.ns)) / sum(shown.map((part) => part.ns));
    const bar = element("div", "shares", ...shown.map((part, i) =>
        placed(element("div", categoryColour(part.category)), shareOf(i), shareOf(i + 1))));

    explain(bar, () => [title, ...shown.map((part) => `${part.label}: ${formatTime(part.ns)}`)]);
    return bar;
}
