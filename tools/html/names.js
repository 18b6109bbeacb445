// Long names are shown short, but never so that two look alike.
import { groupBy } from "./data.js";
import { element } from "./elements.js";
import { explain } from "./tooltip.js";

const LONGEST_NAME = 52;
const NAME_START = 24;
// So much of what leads up to a difference is shown with it.
const BEFORE_DIFFERENCE = 12;

/**
 * The tool's short name for each kernel.
 * @type {Map<string, string>}
 */
const shortNames = new Map();

/** @param {import("./data.js").Table} kernels */
export function learnShortNames(kernels) {
    for (const row of kernels.rows.filter((one) => kernels.text(one, "short_name"))) {
        shortNames.set(kernels.text(row, "kernel"), kernels.text(row, "short_name"));
    }
}

/** @param {string} name */
export function shortNameOf(name) {
    return shortNames.get(name) || name;
}

/**
 * The name's start, and what follows a position.
 * @param {string} name @param {number} position
 */
function excerpt(name, position) {
    const room = LONGEST_NAME - NAME_START;
    const from = Math.max(Math.min(position, name.length - room), NAME_START);
    return name.slice(0, NAME_START) + (from > NAME_START ? "…" : "") + name.slice(from, from + room) +
        (from + room < name.length ? "…" : "");
}

/** @param {string[]} names */
function sharedLength(names) {
    return names.reduce((length, name) => {
        let shared = 0;
        while (shared < length && name[shared] === names[0][shared]) {
            shared++;
        }
        return shared;
    }, names[0].length);
}

/**
 * A label for each name. A long one keeps its start and its end, or else where it differs from its like.
 * @param {string[]} names
 */
export function labelsOf(names) {
    /** @type {Map<string, string>} */
    const labels = new Map();
    const labelOf = (/** @type {string} */ name) => labels.get(name) || "";
    const alike = () => [...groupBy([...labels.keys()], labelOf).values()].filter((group) => group.length > 1);

    for (const name of names) {
        const short = shortNameOf(name);
        labels.set(name, short.length > LONGEST_NAME ? excerpt(short, Infinity) : short);
    }
    for (const group of alike()) {
        const position = sharedLength(group.map(shortNameOf)) - BEFORE_DIFFERENCE;
        group.forEach((name) => labels.set(name, excerpt(shortNameOf(name), position)));
    }
    for (const group of alike()) {
        group.forEach((name, i) => labels.set(name, `${labelOf(name)} (${i + 1})`));
    }
    return labels;
}

/**
 * A label that gives its whole name to the pointer, a tap or the Tab key.
 * @param {string} label @param {string} name
 */
export function nameShownAs(label, name) {
    if (label === name) {
        return label;
    }
    const made = element("span", "abridged", label);
    made.tabIndex = 0;
    explain(made, () => [name]);
    return made;
}
