// The tool joins these modules into one and drops their imports, so top-level names must differ.
import { comparisonSections } from "./comparison_page.js";
import { Page } from "./data.js";
import { caption, fixture, link } from "./elements.js";
import { learnShortNames } from "./names.js";
import { reportSections } from "./report_page.js";
import { dismissTooltipsOnRequest } from "./tooltip.js";

/** @param {HTMLElement} target */
function linkTo(target) {
    const heading = target.querySelector("h2");
    return link(target.id, (heading && heading.textContent) || "Summary");
}

function drawPage() {
    const page = new Page(JSON.parse(fixture("#data").textContent || ""));
    learnShortNames(page.table(page.kind === "report" ? "kernels" : "short_names"));
    const sections = (page.kind === "report" ? reportSections(page) : comparisonSections(page))
        .flatMap((made) => (made ? [made] : []));

    fixture("nav").append(...sections.map(linkTo));
    fixture("main").replaceChildren(...sections,
        caption("~ is an estimate, n/a could not be measured, and – does not apply."));
    dismissTooltipsOnRequest();
}

// By then every module has been evaluated, whatever their order.
document.addEventListener("DOMContentLoaded", drawPage);
