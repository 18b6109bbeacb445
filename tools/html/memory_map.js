// The tool draws the map; this gives its boxes tooltips that appear at once.
import { caption, element, fixture, section } from "./elements.js";
import { explain } from "./tooltip.js";

export function memoryMapSection() {
    const template = /** @type {HTMLTemplateElement} */ (fixture("#memory-map-picture"));
    const picture = element("div", "scroller", template.content);
    if (!picture.querySelector("svg")) {
        return null;
    }
    /** @type {WeakMap<Node, string[]>} */
    const descriptions = new WeakMap();
    for (const title of picture.querySelectorAll("title")) {
        descriptions.set(title.parentNode || title, (title.textContent || "").split("\n"));
        title.remove();
    }
    explain(picture, (target) => descriptions.get(target));
    return section("memory-map", "Memory map", [], picture,
        caption("A box is as wide as its addresses and as tall as its life. Point at one for details."));
}
