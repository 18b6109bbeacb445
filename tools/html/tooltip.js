// A box of text beside the pointer.
import { element, fixture } from "./elements.js";

const TOOLTIP_GAP = 14;

/** @param {HTMLElement} tooltip @param {MouseEvent} event */
function moveBeside(tooltip, event) {
    const { clientWidth, clientHeight } = document.documentElement;
    const left = Math.min(event.clientX + TOOLTIP_GAP, clientWidth - tooltip.offsetWidth - 4);
    const below = event.clientY + TOOLTIP_GAP;
    const above = event.clientY - TOOLTIP_GAP - tooltip.offsetHeight;

    tooltip.style.left = `${Math.max(left, 0)}px`;
    tooltip.style.top = `${below + tooltip.offsetHeight <= clientHeight ? below : above}px`;
}

/**
 * Shows lines of text beside the pointer, the first as a heading.
 * @param {HTMLElement | SVGElement} area
 * @param {(target: Element, event: MouseEvent) => string[] | undefined} linesAt
 */
export function explainOnHover(area, linesAt) {
    const tooltip = fixture("#tooltip");
    const hide = () => {
        tooltip.hidden = true;
    };

    area.addEventListener("mousemove", (anyEvent) => {
        const event = /** @type {MouseEvent} */ (anyEvent);
        const lines = linesAt(/** @type {Element} */ (event.target), event);
        tooltip.hidden = !lines;
        if (lines) {
            tooltip.replaceChildren(...lines.map((line) => element("div", "", line)));
            moveBeside(tooltip, event);
        }
    });
    area.addEventListener("mouseleave", hide);
    area.addEventListener("click", hide);
}
