// Usage: node bench.js TOOL FOLDER
// Times how long the page for 10,000 call paths takes to open, against the page for 10.
"use strict";

const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const FEW_PATHS = 10;
const MANY_PATHS = 10000;
const LIMIT_MS = 2000;
const REPEATS = 5;

/** A binary tree of distinct functions. Each path has samples, and launches a kernel. */
function profileWith(pathCount) {
    const each = (item) => Array.from({ length: pathCount }, (_, i) => item(i));
    const ns = (i) => 1000 * (1 + (i * 7919) % 1000);

    return {
        format: "profshim-profile",
        version: 1,
        processes: [{
            program: "bench",
            gpu_tracing: "complete",
            finished: true,
            sample_hz: 200,
            frames: each((i) => ({ function: `solver::Level<double>::smooth_${i}`, file: "level.cu", line: i + 1 })),
            paths: each((i) => ({ frame: i, parent: i > 0 ? Math.floor((i - 1) / 2) : undefined })),
            samples: each((i) => ({ path: i, samples: 1, cpu_ns: ns(i), events: [] })),
            calls: each(
                (i) => ({ path: i, kind: "cuda", api: "cudaLaunchKernel", calls: 1, total_ns: ns(i), events: [] })),
            gpu_work: each((i) => ({ call: i, kind: "kernel", kernel: `k${i}`, count: 1, untimed: 0, gpu_ns: ns(i) })),
        }],
    };
}

/** Returns the median time to open, in milliseconds. */
function measure(tool, folder, pathCount) {
    const [profile, page] = ["json", "html"].map((extension) => path.join(folder, `paths-${pathCount}.${extension}`));
    fs.writeFileSync(profile, JSON.stringify(profileWith(pathCount)));

    const start = Date.now();
    execFileSync(tool, ["report", "--format", "html", "-o", page, profile]);
    const writingMs = Date.now() - start;
    const times = execFileSync(process.execPath, [path.join(__dirname, "drive.js"), page],
        { input: "time\n".repeat(REPEATS), encoding: "utf8" }).trim().split("\n").map(Number);
    const median = times.sort((one, other) => one - other)[Math.floor(REPEATS / 2)];

    console.log(`HTML for ${pathCount} call paths: ${(fs.statSync(page).size / 1e6).toFixed(1)} MB, ` +
        `written in ${writingMs} ms, loaded and painted in ${median} ms`);
    return median;
}

const [fewMs, manyMs] = [FEW_PATHS, MANY_PATHS].map((count) => measure(process.argv[2], process.argv[3], count));
console.log(`${MANY_PATHS / FEW_PATHS} times the paths take ${(manyMs / fewMs).toFixed(1)} times as long to open; ` +
    `the limit of ${LIMIT_MS} ms is ${manyMs < LIMIT_MS ? "met" : "MISSED"}`);
process.exitCode = manyMs < LIMIT_MS ? 0 : 1;
