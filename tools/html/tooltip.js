// A box of text beside the pointer, a finger, or what has the focus.
import { element, fixture } from "./elements.js";

/** @typedef {{x: number, y: number}} Spot */

const TOOLTIP_GAP = 14;

/** @param {HTMLElement} tooltip @param {Spot} spot */
function moveBeside(tooltip, spot) {
    const { clientWidth, clientHeight } = document.documentElement;
    // Its width depends on the room to its right.
    tooltip.style.left = "0";
    const left = Math.min(spot.x + TOOLTIP_GAP, clientWidth - tooltip.offsetWidth - 4);
    const below = spot.y + TOOLTIP_GAP;
    const above = spot.y - TOOLTIP_GAP - tooltip.offsetHeight;
    const top = below + tooltip.offsetHeight <= clientHeight || above < 0 ? below : above;

    // It scrolls with the page, so one that is taller than the screen can be read to its end.
    tooltip.style.left = `${scrollX + Math.max(left, 0)}px`;
    tooltip.style.top = `${scrollY + top}px`;
}

function hideTooltip() {
    fixture("#tooltip").hidden = true;
}

export function dismissTooltipsOnRequest() {
    document.addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
    document.addEventListener("pointerdown", hideTooltip);
}

/**
 * Shows lines of text, the first as a heading.
 * @param {HTMLElement | SVGElement} area
 * @param {(target: Element, spot: Spot) => string[] | undefined} linesAt
 */
export function explain(area, linesAt) {
    const tooltip = fixture("#tooltip");
    const show = (/** @type {Element} */ target, /** @type {Spot} */ spot) => {
        const lines = linesAt(target, spot);
        tooltip.hidden = !lines;
        if (lines) {
            tooltip.replaceChildren(...lines.map((line) => element("div", "", line)));
            moveBeside(tooltip, spot);
        }
    };

    // A tap ends with a move of the mouse too.
    area.addEventListener("mousemove", (event) => {
        const { clientX, clientY } = /** @type {MouseEvent} */ (event);
        show(/** @type {Element} */ (event.target), { x: clientX, y: clientY });
    });
    // A finger leaves at once, before anything can be read.
    area.addEventListener("pointerleave", (event) => {
        if (/** @type {PointerEvent} */ (event).pointerType === "mouse") {
            hideTooltip();
        }
    });
    area.addEventListener("focusin", (event) => {
        const target = /** @type {Element} */ (event.target);
        const box = target.getBoundingClientRect();
        show(target, { x: box.left, y: box.top + box.height / 2 });
    });
    area.addEventListener("focusout", hideTooltip);
}
