// What the screen opens with too: where the time went, and the lines to change.
import { groupBy, isNumber, sum } from "./data.js";
import { caption, element, link, section } from "./elements.js";
import { stripsAddNothing } from "./gpu_strips.js";
import { sourceAnchor } from "./source_view.js";
import { partOf, sharesBar, sharesFigure } from "./time_shares.js";
import { counted, formatRoundShare, formatTime } from "./units.js";

/** @typedef {import("./data.js").Page} Page */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */

/** @param {Table} splits @param {Row[]} rows */
function splitFigure(splits, rows) {
    const subject = splits.text(rows[0], "subject");
    const startupNs = splits.number(rows[0], "startup_ns");
    const parts = rows.map((row) => partOf(splits, row));
    const length = formatTime(sum(parts.map((part) => part.ns))) +
        (startupNs > 0 ? `, after ${formatTime(startupNs)} of start-up` : "");

    return sharesFigure(subject, length, parts, sharesBar(subject, parts));
}

/** @param {Page} page */
export function timeSection(page) {
    const splits = page.table("answer_splits");
    const figures = [...groupBy(splits.rows, (row) => splits.text(row, "split")).values()]
        .map((rows) => splitFigure(splits, rows));
    const remarks = stripsAddNothing(page) ? page.table("gpu_strips").distinct("remark") : [];

    return figures.length === 0 ? null
        : section("time", "Where the time went", [], ...figures, ...remarks.map(caption));
}

/** @param {Table} leads @param {Row} row @param {number} wallNs */
function leadTime(leads, row, wallNs) {
    const ns = leads.cell(row, "ns");
    if (!isNumber(ns)) {
        return "";
    }
    return (leads.text(row, "rule") ? "up to " : "") + formatTime(ns) +
        (wallNs > 0 && ns <= wallNs ? ` (${formatRoundShare(ns, wallNs)})` : "");
}

/** @param {Page} page @param {Row} row @param {number} wallNs */
function leadCard(page, row, wallNs) {
    const leads = page.table("answer_leads");
    const [place, rule, text, remedy] = ["place", "rule", "text", "remedy"].map((name) => leads.text(row, name));
    const anchor = sourceAnchor(page, leads.text(row, "file"), leads.number(row, "line"));
    const heading = element("div", "lead-heading",
        place ? element("span", "place", anchor ? link(anchor, place) : place) : null,
        element("strong", "", leadTime(leads, row, wallNs)), element("small", "", rule));

    return element("li", rule ? "lead finding" : "lead", heading,
        element("p", "problem", leads.text(row, "problem")),
        text.trim() ? element("code", "", text.trim()) : null,
        remedy ? element("p", "remedy", remedy) : null);
}

/** @param {Page} page */
export function leadsSection(page) {
    const answer = page.table("answer");
    const leads = page.table("answer_leads");
    const verdict = answer.text(answer.rows[0], "verdict");
    const more = answer.number(answer.rows[0], "more_findings");
    const cards = leads.rows.map((row) => leadCard(page, row, answer.number(answer.rows[0], "wall_ns")));

    if (!verdict && cards.length === 0) {
        return null;
    }
    return section("leads", leads.distinct("rule").length > 0 ? "What to change" : "What takes longest", [],
        verdict ? element("p", "verdict", verdict) : null, element("ol", "leads", ...cards),
        more > 0 ? element("p", "caption", link("table-findings", counted(more, "more finding"))) : null);
}
