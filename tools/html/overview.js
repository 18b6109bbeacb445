// The top of a page: what it is about, its main figures, and what to bear in mind.
import { element, section } from "./elements.js";

/** @typedef {{label: string, value: string, detail?: string}} Tile */

/**
 * @param {string} title
 * @param {string[][]} facts Names and values; those without a value are left out.
 * @param {Tile[]} tiles
 */
export function overviewSection(title, facts, tiles) {
    const shownFacts = facts.filter(([, value]) => value).map(
        ([name, value]) => element("div", "", element("dt", "", name), element("dd", "", value)));
    const shownTiles = tiles.map((tile) => element("div", "tile",
        element("span", "", tile.label), element("strong", "", tile.value),
        tile.detail ? element("small", "", tile.detail) : null));
    const made = element("section", "", element("h1", "", title),
        element("dl", "facts", ...shownFacts), element("div", "tiles", ...shownTiles));

    document.title = `${title} – profshim`;
    made.id = "summary";
    return made;
}

/** @param {string} id @param {string} title @param {string[]} texts */
export function listSection(id, title, texts) {
    if (texts.length === 0) {
        return null;
    }
    return section(id, title, [], element("ul", "notes", ...texts.map((text) => element("li", "", text))));
}

/**
 * "a, b, c and 5 more".
 * @param {string[]} names
 */
export function someOf(names, most = 3) {
    const rest = names.length > most ? ` and ${names.length - most} more` : "";
    return names.slice(0, most).join(", ") + rest;
}
