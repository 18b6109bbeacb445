// Call paths from the root down, each as wide as its time.
import { isNumber } from "./data.js";
import { button, caption, choice, element, placed, searchBox, section } from "./elements.js";
import { shortNameOf } from "./names.js";
import { explain } from "./tooltip.js";
import { formatShare, formatTime } from "./units.js";

/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Table} Table */
/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {Frame | null} parent
 * @property {Frame[]} children
 * @property {number} totalNs
 * @property {number} selfNs
 */

const WEIGHTS = [
    { label: "CPU time", table: "cpu_stacks", hue: 24, mark: "~" },
    { label: "API time", table: "api_stacks", hue: 208, mark: "" },
    { label: "GPU time", table: "gpu_stacks", hue: 152, mark: "" },
];
const FRAME_HEIGHT = 22;
// Of the graph's width. Narrower frames appear on zooming in, so their number stays bounded.
const NARROWEST_FRAME = 1 / 400;
const NARROWEST_LABEL = 1 / 40;

/** @param {string} name @param {Frame | null} parent @returns {Frame} */
function newFrame(name, parent, selfNs = 0) {
    return { name, parent, children: [], totalNs: selfNs, selfNs };
}

/**
 * Each row is a frame, and names its caller by the position of an earlier row.
 * @param {Table} stacks
 */
function frameTree(stacks) {
    const root = newFrame("all", null);
    /** @type {Frame[]} */
    const frames = [];

    for (const row of stacks.rows) {
        const caller = stacks.cell(row, "caller");
        const parent = isNumber(caller) ? frames[caller] : root;
        const frame = newFrame(stacks.text(row, "name"), parent, stacks.number(row, "self_ns"));
        parent.children.push(frame);
        frames.push(frame);
    }
    for (const frame of frames.reverse()) {
        (frame.parent || root).totalNs += frame.totalNs;
    }
    return root;
}

/**
 * From 0 to 1, and the same wherever the name appears.
 * @param {string} name
 */
function shadeOf(name) {
    let hash = 0;
    for (let i = 0; i < name.length; i++) {
        hash = (hash * 31 + name.charCodeAt(i)) % 1009;
    }
    return hash / 1009;
}

class FlameGraph {
    constructor() {
        this.weight = WEIGHTS[0];
        this.root = newFrame("all", null);
        this.focus = this.root;
        this.query = "";
        /** @type {WeakMap<Element, Frame>} */
        this.frames = new WeakMap();
        this.canvas = element("div", "flame");
        this.matched = element("span", "row-count");
        this.reset = button("Reset zoom", () => this.zoom(this.root));

        this.canvas.addEventListener("click", (event) => {
            this.zoom(this.frames.get(/** @type {Element} */ (event.target)) || this.focus);
            // The clicked box is gone. Its successor takes the focus, and so shows its whole name.
            const boxes = [...this.canvas.querySelectorAll("button")];
            boxes.filter((box) => this.frames.get(box) === this.focus).forEach((box) => box.focus());
        });
        explain(this.canvas, (target) => this.describe(this.frames.get(target)));
    }

    /** @param {number} ns */
    amount(ns) {
        return `${this.weight.mark}${formatTime(ns)} (${formatShare(ns, this.root.totalNs)})`;
    }

    /** @param {Frame | undefined} frame */
    describe(frame) {
        return frame && [frame.name, `Total ${this.amount(frame.totalNs)}`,
            `Self ${this.amount(frame.selfNs)}`];
    }

    /** @param {Frame} frame */
    matches(frame) {
        return this.query !== "" && frame !== this.root && frame.name.toLowerCase().includes(this.query);
    }

    /**
     * A match inside a match counts once.
     * @param {Frame} frame @returns {number}
     */
    matchedNs(frame) {
        if (this.matches(frame)) {
            return frame.totalNs;
        }
        return frame.children.reduce((ns, child) => ns + this.matchedNs(child), 0);
    }

    /** @param {Frame} frame @param {number} depth @param {number} left @param {number} width */
    drawBox(frame, depth, left, width) {
        const box = placed(element(width >= NARROWEST_LABEL ? "button" : "div", "frame"), left, left + width);
        if (width >= NARROWEST_LABEL) {
            box.append(shortNameOf(frame.name), element("small", "", this.weight.mark + formatTime(frame.totalNs)));
        }
        box.style.top = `${depth * FRAME_HEIGHT}px`;
        box.style.setProperty("--shade", shadeOf(frame.name).toFixed(2));
        box.classList.toggle("synthetic", frame === this.root || frame.name.startsWith("["));
        box.classList.toggle("match", this.matches(frame));
        box.dataset.name = frame.name;
        this.frames.set(box, frame);
        this.canvas.append(box);
        return box;
    }

    /**
     * @param {Frame} frame @param {number} depth @param {number} left
     * @returns {number} The deepest level drawn.
     */
    drawFrom(frame, depth, left) {
        const widthOf = (/** @type {Frame} */ part) => part.totalNs / this.focus.totalNs;
        const children = frame.children.sort((one, other) => other.totalNs - one.totalNs);
        let deepest = depth;
        let edge = left;

        this.drawBox(frame, depth, left, widthOf(frame));
        for (const child of children.filter((part) => widthOf(part) >= NARROWEST_FRAME)) {
            deepest = Math.max(deepest, this.drawFrom(child, depth + 1, edge));
            edge += widthOf(child);
        }
        this.drawRest(children.filter((part) => widthOf(part) < NARROWEST_FRAME), depth + 1, edge);
        return children.length > 0 ? Math.max(deepest, depth + 1) : deepest;
    }

    /**
     * One box for many narrow frames, or they would pass for their caller's own time.
     * @param {Frame[]} narrow @param {number} depth @param {number} left
     */
    drawRest(narrow, depth, left) {
        const rest = newFrame(`[${narrow.length} narrow]`, narrow.length > 0 ? narrow[0].parent : null);
        rest.totalNs = narrow.reduce((ns, frame) => ns + frame.totalNs, 0);
        rest.children = narrow;
        if (rest.totalNs / this.focus.totalNs >= NARROWEST_FRAME) {
            this.drawBox(rest, depth, left, rest.totalNs / this.focus.totalNs);
        }
    }

    /** @param {Frame} focus */
    zoom(focus) {
        const callers = [];
        for (let caller = focus.parent; caller; caller = caller.parent) {
            callers.unshift(caller);
        }
        this.focus = focus;
        this.canvas.replaceChildren();
        callers.forEach((caller, depth) => this.drawBox(caller, depth, 0, 1).classList.add("caller"));
        this.canvas.style.height = `${(this.drawFrom(focus, callers.length, 0) + 1) * FRAME_HEIGHT}px`;
        this.reset.hidden = focus === this.root;
        this.matched.textContent = this.query ? `${this.amount(this.matchedNs(this.root))} matched` : "";
    }

    /** @param {typeof WEIGHTS[0]} weight @param {Table} stacks */
    show(weight, stacks) {
        this.weight = weight;
        this.root = frameTree(stacks);
        this.canvas.style.setProperty("--hue", String(weight.hue));
        this.zoom(this.root);
    }

    /** @param {string} query */
    search(query) {
        this.query = query;
        this.zoom(this.focus);
    }
}

/** @param {Page} page */
export function flameSection(page) {
    const weights = WEIGHTS.filter((weight) => page.table(weight.table).rows.length > 0);
    if (weights.length === 0) {
        return null;
    }
    const graph = new FlameGraph();
    const controls = [
        graph.matched,
        graph.reset,
        choice(weights, (weight) => graph.show(weight, page.table(weight.table))),
        searchBox("Highlight", (query) => graph.search(query)),
    ];
    return section("flame-graph", "Flame graph", controls, graph.canvas,
        caption("Callers are above what they call, and width is time. Click a frame to zoom."));
}
