// Chromium's headless shell, which starts three times as fast as the whole browser. It is spoken to
// in the DevTools protocol over a pipe.
"use strict";

const { spawn } = require("child_process");
const { EventEmitter, once } = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");

const FLAGS = [
    "--remote-debugging-pipe", "--disable-gpu", "--hide-scrollbars", "--no-first-run",
    // Chromium's sandbox does not start as root or in most containers; the pages are our own.
    "--no-sandbox", "--disable-dev-shm-usage",
    "--disable-background-networking", "--disable-component-update", "--disable-extensions",
    "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
];

/** Emits the protocol's events by name. */
class Chromium extends EventEmitter {
    constructor() {
        super();
        this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "profshim-browser-"));
        this.process = spawn("chromium-headless-shell", [...FLAGS, `--user-data-dir=${this.folder}`],
            { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
        this.ended = once(this.process, "close");
        this.lastId = 0;

        let unfinished = "";
        this.process.stdio[4].setEncoding("utf8").on("data", (text) => {
            const messages = (unfinished + text).split("\0");
            unfinished = messages.pop();
            for (const message of messages.map((json) => JSON.parse(json))) {
                this.emit(message.method || `reply ${message.id}`, message.params || message);
            }
        });
    }

    write(method, params, sessionId) {
        this.process.stdio[3].write(`${JSON.stringify({ id: ++this.lastId, method, params, sessionId })}\0`);
    }

    async send(method, params = {}) {
        this.write(method, params, this.sessionId);
        const [reply] = await Promise.race([once(this, `reply ${this.lastId}`), this.ended]);
        if (!reply || !reply.result) {
            throw new Error(`${method}: ${reply && reply.error ? reply.error.message : "Chromium ended"}`);
        }
        return reply.result;
    }

    /** Later commands go to the tab. */
    async openTab() {
        const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
        const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
        this.sessionId = sessionId;
        for (const domain of ["Page", "Runtime", "Log", "Network"]) {
            await this.send(`${domain}.enable`);
        }
        // A tab that is not in front gets no focus events.
        await this.send("Emulation.setFocusEmulationEnabled", { enabled: true });
    }

    /** Runs a function in the page. */
    async call(inPage, ...values) {
        const { result, exceptionDetails } = await this.send("Runtime.evaluate",
            { expression: `(${inPage})(...${JSON.stringify(values)})`, returnByValue: true, awaitPromise: true });
        if (exceptionDetails) {
            throw new Error(`${values}: ${result.description}`);
        }
        return result.value;
    }

    async close() {
        this.write("Browser.close");
        await this.ended;
        fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    }
}

module.exports = { Chromium };
