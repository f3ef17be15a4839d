// drive_browser.mjs chromium|firefox PROGRAM MODULES: works a browser as browser.sh says, through Puppeteer.
// A request is an id, an action and its arguments, parted by unit separators. Its answer is the id, "ok" or
// "failed", and a text. Both end in a NUL byte.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [name, executablePath, modules] = process.argv.slice(2);
const puppeteer = createRequire(`${modules}/`)("puppeteer-core");
const inPage = readFileSync(new URL("in_page.js", import.meta.url), "utf8");

let browser;
let tab;
let scheme;

// Firefox takes its colour scheme only when it starts.
async function start(wanted) {
	if (wanted === scheme) return;
	const isDark = wanted === "dark";
	const flags = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
	if (process.getuid() === 0) flags.push("--no-sandbox");
	const options =
		name === "firefox"
			? { browser: "firefox", extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": +!isDark } }
			: { args: [...flags, `--blink-settings=preferredColorScheme=${+!isDark}`], pipe: true };
	await browser?.close();
	browser = await puppeteer.launch({ executablePath, timeout: 300_000, protocolTimeout: 300_000, ...options });
	tab = await browser.newPage();
	tab.setDefaultTimeout(300_000);
	await tab.evaluateOnNewDocument(`{${inPage}}`);
	scheme = wanted;
}

const call = (method, ...texts) => tab.evaluate(`page.${method}(...${JSON.stringify(texts)})`);

// Fails if the page has met an error, or has tried to load anything.
async function settle() {
	const errors = await call("settle");
	if (errors.length) throw new Error(`the page failed: ${errors.join("\n")}`);
}

async function press(chord) {
	const [key, ...held] = chord.split(/(?<=\w)\+/).reverse();
	for (const modifier of held) await tab.keyboard.down(modifier);
	await tab.keyboard.press(key);
	for (const modifier of held) await tab.keyboard.up(modifier);
	await settle();
}

const actions = {
	scheme: start,
	settle,
	call,
	evaluate: (expression) => tab.evaluate(expression),
	window: (width, height) => tab.setViewport({ width: Number(width), height: Number(height) }),
	async visit(url) {
		await tab.goto(url);
		await settle();
	},
	async click(...which) {
		const { left, top, width, height } = await call("reveal", ...which);
		await tab.mouse.click(left + Math.min(width / 2, 20), top + height / 2);
		await settle();
	},
	async drag(selector, from, to) {
		const { left, top, width, height } = await call("reveal", selector);
		await tab.mouse.move(Math.round(left + from * width), Math.round(top + height / 2));
		await tab.mouse.down();
		await tab.mouse.move(Math.round(left + to * width), Math.round(top + height / 2), { steps: 2 });
		await tab.mouse.up();
		await settle();
	},
	async press(...chords) {
		for (const chord of chords) await press(chord);
	},
	async type(text) {
		await tab.keyboard.type(text);
		await settle();
	},
	screenshot: (path) => tab.screenshot({ path }).then(() => ""),
};

async function answer(request) {
	const [id, action, ...texts] = request.split("\x1f");
	try {
		return `${id} ok ${[(await actions[action](...texts)) ?? []].flat().join("\n")}`;
	} catch (error) {
		return `${id} failed ${action} ${texts.join(" ")}: ${error.message}`;
	}
}

let unread = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
	const requests = (unread + chunk).split("\0");
	unread = requests.pop();
	for (const request of requests) process.stdout.write(`${await answer(request)}\0`);
}
await browser?.close();
