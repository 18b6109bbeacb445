// Builds the page's elements. Texts only ever become text nodes, so no name can be markup.

/** @typedef {Node | string | null} Child */

const COLOUR_COUNT = 8;

/** @param {Child[]} children */
function present(children) {
    return /** @type {(Node | string)[]} */ (children.filter((child) => child !== null));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} classes @param {Child[]} children
 */
export function element(tag, classes = "", ...children) {
    const made = document.createElement(tag);
    if (classes) {
        made.className = classes;
    }
    made.append(...present(children));
    return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} text */
export function shape(tag, attributes, text = "") {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) {
        made.setAttribute(name, String(value));
    }
    made.textContent = text;
    return made;
}

/**
 * One that page.html has.
 * @param {string} selector
 */
export function fixture(selector) {
    return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Between two fractions of its parent's width.
 * @param {HTMLElement} child @param {number} from @param {number} to
 */
export function placed(child, from, to) {
    child.style.left = `${100 * Math.min(from, to)}%`;
    child.style.width = `${100 * Math.abs(to - from)}%`;
    return child;
}

/** @param {string} id @param {string} title @param {Child[]} controls @param {Child[]} content */
export function section(id, title, controls, ...content) {
    const heading = element("header", "", element("h2", "", title), ...controls);
    const made = element("section", "", heading, ...content);
    made.id = id;
    return made;
}

/** @param {string} text */
export function caption(text) {
    return element("p", "caption", text);
}

/** @param {string} id @param {string} label */
export function link(id, label) {
    const made = element("a", "", label);
    made.href = `#${id}`;
    return made;
}

/** @param {string} label @param {() => void} onClick */
export function button(label, onClick) {
    const made = element("button", "", label);
    made.addEventListener("click", onClick);
    return made;
}

/** @param {string} label @param {(query: string) => void} onInput It is given lower case. */
export function searchBox(label, onInput) {
    const box = element("input");
    box.type = "search";
    box.placeholder = label;
    box.setAttribute("aria-label", label);
    box.addEventListener("input", () => onInput(box.value.trim().toLowerCase()));
    return box;
}

/**
 * A row of buttons, of which the first is chosen at once.
 * @template {{label: string}} Option
 * @param {Option[]} options @param {(option: Option) => void} onChoice
 */
export function choice(options, onChoice) {
    const unprinted = element("small", "on-paper");
    const buttons = options.map((option, chosen) => button(option.label, () => {
        const others = options.filter((other) => other !== option).map((other) => other.label);
        unprinted.textContent = others.length > 0 ? `On screen also: ${others.join(", ")}` : "";
        buttons.forEach((other, i) => other.setAttribute("aria-pressed", String(i === chosen)));
        onChoice(option);
    }));
    buttons[0].click();
    return element("div", "choice", ...buttons, unprinted);
}

/**
 * The class of one of the palette's colours.
 * @param {number} number
 */
export function colourOf(number) {
    return `colour-${number % COLOUR_COUNT}`;
}

/** @param {{label: string, colour: string}[]} keys */
export function legend(keys) {
    return element("div", "legend",
        ...keys.map((key) => element("span", "", element("i", key.colour), key.label)));
}
