// The tables, as tools/render/html/html_data.c writes them.

/**
 * null is empty, where there is nothing to measure; false is unknown, where it was not measured.
 * @typedef {string | number | null | false} Cell
 * @typedef {Cell[]} Row
 *
 * @typedef {object} Column
 * @property {string} name
 * @property {string} type
 * @property {boolean} [hidden]
 * @property {boolean} [estimated]
 * @property {boolean} [quiet] It is a detail, such as an input of metrics.
 * @property {boolean} [event] It is an event or a metric, named by the user.
 * @property {string} [unit]
 * @property {string} [parent]
 *
 * @typedef {object} TableData
 * @property {Column[]} columns
 * @property {(Cell | number[])[][]} rows An array is a call path, as positions in `frames`.
 * @property {string[]} frames
 * @property {number} omitted How many further rows the page leaves out.
 *
 * @typedef {{kind: string, types: string[], tables: Record<string, TableData>}} PageData
 */

/** @param {TableData} data */
function withPathsSpelled(data) {
    const spell = (/** @type {number[]} */ path) => path.map((frame) => data.frames[frame]).join(";");
    return data.rows.map((row) => row.map((cell) => (Array.isArray(cell) ? spell(cell) : cell)));
}

export class Table {
    /** @param {TableData} data */
    constructor(data) {
        this.columns = data.columns;
        this.rows = /** @type {Row[]} */ (data.frames.length > 0 ? withPathsSpelled(data) : data.rows);
        this.omitted = data.omitted;
        this.positions = new Map(data.columns.map((column, position) => [column.name, position]));
    }

    /** @param {string} name */
    column(name) {
        const position = this.positions.get(name);
        return position === undefined ? null : this.columns[position];
    }

    /** @param {string} name @param {boolean} isHidden */
    hide(name, isHidden) {
        const column = this.column(name);
        if (column) {
            column.hidden = isHidden;
        }
    }

    /**
     * Empty if there is no such column.
     * @param {Row} row @param {string} name
     */
    cell(row, name) {
        const position = this.positions.get(name);
        return position === undefined ? null : row[position];
    }

    /**
     * 0 unless it has a value.
     * @param {Row} row @param {string} name
     */
    number(row, name) {
        const cell = this.cell(row, name);
        return isNumber(cell) ? cell : 0;
    }

    /**
     * "" unless it has a value.
     * @param {Row} row @param {string} name
     */
    text(row, name) {
        const cell = this.cell(row, name);
        return cell === null || cell === false ? "" : String(cell);
    }

    /**
     * For a table in which that depends on the row.
     * @param {Row} row
     */
    isEstimate(row) {
        const coverage = this.cell(row, "coverage_pct");
        return this.number(row, "estimated") > 0 || (isNumber(coverage) && coverage < 100);
    }

    /**
     * Whether a cell is an estimate although its column's heading cannot say so.
     * @param {Row} row @param {string} name
     */
    isEstimateAt(row, name) {
        if (["rank_min_ns", "rank_mean_ns", "rank_max_ns"].includes(name)) {
            const time = this.column(this.text(row, "rank_time"));
            return Boolean(time && time.estimated);
        }
        // Functions are compared by their samples, unless both sides timed them.
        if (["base_time_ns", "time_ns", "difference_ns"].includes(name) && this.column("base_cpu_self_ns")) {
            return !isNumber(this.cell(row, "base_self_ns")) || !isNumber(this.cell(row, "self_ns"));
        }
        return ["base", "value"].includes(name) && this.isEstimate(row);
    }

    /** @param {string} name @param {Cell} cell */
    where(name, cell) {
        return this.rows.filter((row) => this.cell(row, name) === cell);
    }

    /**
     * The column's texts, each once.
     * @param {string} name
     */
    distinct(name) {
        return [...new Set(this.rows.map((row) => this.text(row, name)))].filter(Boolean);
    }
}

export class Page {
    /** @param {PageData} data */
    constructor(data) {
        this.kind = data.kind;
        this.types = data.types;
        this.tables = new Map(
            Object.entries(data.tables).map(([name, table]) => [name, new Table(table)]));
    }

    /**
     * One without rows if there is none.
     * @param {string} name
     */
    table(name) {
        return this.tables.get(name) || new Table({ columns: [], rows: [], frames: [], omitted: 0 });
    }
}

/** @param {Cell} cell @returns {cell is number} */
export function isNumber(cell) {
    return typeof cell === "number";
}

/** @template T @param {T[]} items @param {(item: T) => string} keyOf */
export function groupBy(items, keyOf) {
    /** @type {Map<string, T[]>} */
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        const group = groups.get(key) || [];
        group.push(item);
        groups.set(key, group);
    }
    return groups;
}

/**
 * Math.max(...numbers) would overflow the stack.
 * @param {number[]} numbers
 */
export function largest(numbers) {
    return numbers.reduce((one, other) => Math.max(one, other), -Infinity);
}

/** @param {number[]} numbers */
export function smallest(numbers) {
    return numbers.reduce((one, other) => Math.min(one, other), Infinity);
}

/** @param {number[]} numbers */
export function sum(numbers) {
    return numbers.reduce((one, other) => one + other, 0);
}
