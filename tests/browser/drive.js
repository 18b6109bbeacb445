// Usage: node drive.js PAGE.html < STEPS
// Opens a page and takes the steps, one to a line: a name from STEPS below, and its argument.
// Prints a line for each step that looks at something. Fails if the page logs anything, throws, or
// asks for another file.
"use strict";

const { once } = require("events");
const fs = require("fs");
const { pathToFileURL } = require("url");
const { Chromium } = require("./chromium.js");

function middleOf(selector) {
    const target = document.querySelector(selector);
    target.scrollIntoView({ block: "center", inline: "center" });
    // Text that wraps has a box for each line.
    const [box] = target.getClientRects();
    return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

function chooseLast(selector) {
    const menu = document.querySelector(selector);
    menu.selectedIndex = menu.length - 1;
    menu.dispatchEvent(new Event("change"));
}

function visibleTexts(selector) {
    return [...document.querySelectorAll(selector)].filter((found) => found.getClientRects().length > 0)
        .map((found) => found.textContent).join("|");
}

/** The texts that can be read whole without scrolling sideways: not cut, covered or off the screen. */
function legibleTexts(selector) {
    return [...document.querySelectorAll(selector)].filter((found) => {
        scrollBy(0, found.getBoundingClientRect().top - innerHeight / 2);
        const range = document.createRange();
        range.selectNodeContents(found);
        const boxes = [...range.getClientRects()].filter((box) => box.width > 2);
        return boxes.length > 0 && boxes.every((box) => [box.left + 1, box.right - 1].every(
            (x) => found.contains(document.elementFromPoint(x, box.top + box.height / 2))));
    }).map((found) => found.textContent).join("|");
}

/** "left-right" of each, in whole percent of its parent. */
function spans(selector) {
    return [...document.querySelectorAll(selector)].map((found) => {
        const [box, whole] = [found.getBoundingClientRect(), found.parentNode.getBoundingClientRect()];
        return [box.left, box.right].map((x) => Math.round(100 * (x - whole.left) / whole.width)).join("-");
    }).join("|");
}

/** Milliseconds from the start of loading until the page has been painted. */
async function timeOfPainting() {
    await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
    return Math.round(performance.now());
}

async function mouse(browser, selector, types) {
    const place = await browser.call(middleOf, selector);
    for (const type of types) {
        await browser.send("Input.dispatchMouseEvent",
            { type, ...place, button: type === "mouseMoved" ? "none" : "left", clickCount: 1 });
    }
}

/** With a finger, so nothing hovers. */
async function tap(browser, selector) {
    await browser.send("Emulation.setTouchEmulationEnabled", { enabled: true });
    const place = await browser.call(middleOf, selector);
    await browser.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [place] });
    await browser.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await browser.call(timeOfPainting);
}

async function press(browser, key) {
    const windowsVirtualKeyCode = { Tab: 9, Enter: 13, Escape: 27 }[key];
    const text = key === "Enter" ? "\r" : undefined;
    await browser.send("Input.dispatchKeyEvent", { type: "keyDown", key, windowsVirtualKeyCode, text });
    await browser.send("Input.dispatchKeyEvent", { type: "keyUp", key, windowsVirtualKeyCode });
}

async function open(browser, url) {
    const [{ errorText }] = await Promise.all(
        [browser.send("Page.navigate", { url }), once(browser, "Page.loadEventFired")]);
    if (errorText) {
        throw new Error(`${url}: ${errorText}`);
    }
}

const STEPS = {
    hover: (browser, selector) => mouse(browser, selector, ["mouseMoved"]),
    click: (browser, selector) => mouse(browser, selector, ["mouseMoved", "mousePressed", "mouseReleased"]),
    tap,
    press,
    focus: (browser, selector) => browser.call((wanted) => document.querySelector(wanted).focus(), selector),
    "choose-last": (browser, selector) => browser.call(chooseLast, selector),
    async type(browser, text) {
        await browser.send("Input.insertText", { text });
    },
    async theme(browser, value) {
        await browser.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
    },
    async window(browser, size) {
        const [width, height] = size.split("x").map(Number);
        await browser.send("Emulation.setDeviceMetricsOverride",
            { width, height, deviceScaleFactor: 1, mobile: false });
    },
    async paper(browser) {
        const features = [{ name: "prefers-color-scheme", value: "dark" }];
        await browser.send("Emulation.setEmulatedMedia", { media: "print", features });
    },
    async screenshot(browser, file) {
        fs.writeFileSync(file, (await browser.send("Page.captureScreenshot")).data, "base64");
    },
    async print(browser, file) {
        const { data } = await browser.send("Page.printToPDF", { preferCSSPageSize: true });
        fs.writeFileSync(file, data, "base64");
    },
    legible: (browser, selector) => browser.call(legibleTexts, selector),
    text: (browser, selector) => browser.call(visibleTexts, selector),
    spans: (browser, selector) => browser.call(spans, selector),
    evaluate: (browser, expression) => browser.call(`async () => ${expression}`),
    // Opens the page afresh, so that the browser's own start is not timed.
    async time(browser) {
        const url = await browser.call(() => location.href);
        await open(browser, "about:blank");
        await open(browser, url);
        return browser.call(timeOfPainting);
    },
};

function watchForProblems(browser, url) {
    const complain = (problem) => {
        console.error(problem);
        process.exitCode = 1;
    };
    browser.on("Log.entryAdded", ({ entry }) => complain(entry.text));
    browser.on("Runtime.consoleAPICalled", ({ args }) => complain(JSON.stringify(args)));
    browser.on("Runtime.exceptionThrown", ({ exceptionDetails }) => complain(exceptionDetails.exception.description));
    browser.on("Network.requestWillBeSent", ({ request }) => {
        if (request.url !== url) {
            complain(`asked for ${request.url.slice(0, 200)}`);
        }
    });
}

async function drive(browser, url, steps) {
    await browser.openTab();
    watchForProblems(browser, url);
    await STEPS.window(browser, "1280x900");
    await open(browser, url);
    for (const step of steps) {
        const [name, ...words] = step.split(" ");
        const seen = await STEPS[name](browser, words.join(" "));
        if (seen !== undefined) {
            console.log(String(seen));
        }
    }
}

function main() {
    const steps = fs.readFileSync(process.stdin.fd, "utf8").split("\n").filter(Boolean);
    const browser = new Chromium();
    return drive(browser, pathToFileURL(process.argv[2]).href, steps).finally(() => browser.close());
}

main();
