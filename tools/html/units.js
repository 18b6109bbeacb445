// Numbers and names for people.

/** @typedef {import("./data.js").Cell} Cell */
/** @typedef {import("./data.js").Column} Column */

const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const NEEDS_TIME = /^((?:base_)?(?:api|cpu|gpu|kernel|copy|transfer|migration))_ns$/;
// These events count nanoseconds.
const CLOCK_EVENTS = /^(cpu|task)-clock(:|$)/;
const OTHER_WORDS = new Map([["ns", "time"], ["mostly_in_pct", "its share"]]);
const ACRONYMS = /\b(cpu|gpus?|api|pid|tid|id|uuid|h2d|d2h|cuda)\b/g;

/**
 * Three significant digits.
 * @param {number} amount @param {number} step @param {string[]} units
 */
function scaled(amount, step, units) {
    let size = Math.abs(amount);
    let unit = 0;
    while (size >= step - 0.5 && unit + 1 < units.length) {
        size /= step;
        unit++;
    }
    const decimals = unit === 0 ? 0 : Number(size < 99.95) + Number(size < 9.995);
    return `${amount < 0 ? "−" : ""}${size.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} ns */
export function formatTime(ns) {
    return scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} bytes */
export function formatBytes(bytes) {
    return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
}

/**
 * Past 53 bits the last digits are lost, so they are not shown.
 * @param {number} value @param {(value: number) => string} spell
 */
export function withTrueDigits(value, spell) {
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toPrecision(12) : spell(value);
}

/** @param {number} count */
export function formatCount(count) {
    return withTrueDigits(count, WHOLE_NUMBERS.format);
}

/**
 * Never rounds a value to zero.
 * @param {number} value
 */
export function formatReal(value) {
    const size = Math.abs(value);
    if (size >= 100 || size === 0) {
        return formatCount(value);
    }
    return size >= 0.1 ? value.toFixed(size < 9.995 ? 2 : 1) : value.toPrecision(2);
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
    return `${(100 * part / whole).toFixed(1)}%`;
}

/**
 * As the screen has it.
 * @param {number} part @param {number} whole
 */
export function formatRoundShare(part, whole) {
    return part > 0 && part <= whole / 200 ? "<1%" : `${(100 * part / whole).toFixed(0)}%`;
}

/** @param {number} count @param {string} noun @param {string} [nouns] */
export function counted(count, noun, nouns = `${noun}s`) {
    return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/**
 * A negative one is flagged, as in the terminal.
 * @param {number} value @param {string} [unit]
 */
function formatMetric(value, unit) {
    const flag = value < 0 ? "!" : "";
    if (unit === "%") {
        return `${value.toFixed(1)}%${flag}`;
    }
    return (Number.isInteger(value) ? formatCount(value) : formatReal(value)) + flag;
}

/** @type {Record<string, (value: number, unit?: string) => string>} */
const FORMATS = {
    label: String,
    count: formatCount,
    ns: formatTime,
    bytes: formatBytes,
    rate: (rate) => `${formatBytes(rate)}/s`,
    percent: (percent) => `${percent.toFixed(0)}%`,
    ratio: formatReal,
    gpu_metric: formatMetric,
    metric: formatMetric,
    amount: formatMetric,
};

/** @param {Cell} cell @param {{type: string, name?: string, unit?: string}} column */
export function formatCell(cell, column) {
    if (cell === null || cell === false) {
        return cell === null ? "–" : "n/a";
    }
    if (typeof cell === "string") {
        return column.type === "file" ? baseName(cell) : cell;
    }
    const isClock = column.type === "count" && CLOCK_EVENTS.test(column.name || "");
    return FORMATS[isClock ? "ns" : column.type](cell, column.unit);
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * "cpu_self_ns" becomes "CPU self". Each value brings its own unit.
 * @param {string} name
 */
export function inWords(name) {
    const words = (OTHER_WORDS.get(name) || name).replace(NEEDS_TIME, "$1 time").replace(/_(ns|pct)$/, "")
        .replace(/_per_s$/, "/s").replace(/[_-]/g, " ")
        .replace(ACRONYMS, (word) => word.toUpperCase().replace(/S$/, "s"));
    return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {Column} column */
export function headingOf(column) {
    return (column.estimated ? "~" : "") + (column.event ? column.name : inWords(column.name));
}

/**
 * Round values that enclose the range.
 * @param {number} low @param {number} high
 */
export function roundTicks(low, high) {
    const rough = (high - low || 1) / 5;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) || 10);
    const first = Math.floor(low / step);
    const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
    return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/**
 * "2.50 ms" becomes "2.5 ms".
 * @param {number} ns
 */
export function formatTimeTick(ns) {
    return ns === 0 ? "0" : formatTime(ns).replace(/(\.\d*?)0+ /, "$1 ").replace(". ", " ");
}
