import { exec } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

import { chromium } from "playwright-core";

import { stackStatus } from "../stack";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const OFF_THE_NETWORK = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
const installed = () => NAMES.map(onPath).find(Boolean) ?? [chromium.executablePath()].find(existsSync);

async function findOrInstall() {
  if (!installed() && process.getuid() === 0 && onPath("apt-get")) {
    process.stderr.write("Installing Chromium with apt-get, for the console's test.\n");
    await promisify(exec)("apt-get update -qq && apt-get install -qq -y --no-install-recommends chromium", {
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
  }
  const path = installed();
  if (path) return path;
  throw new Error(
    "The console's test needs Chromium or Chrome on PATH. Install one (on Debian: sudo apt-get install chromium), or run: npx playwright-core install chromium",
  );
}

export async function launchBrowser() {
  return chromium.launch({ executablePath: await findOrInstall(), args: OFF_THE_NETWORK });
}

/** A window of its own. `faults` gathers what must never happen in it. */
export async function openConsole(
  browser,
  hash = "",
  locale = "en-US",
  { apiUrl = stackStatus().apiUrl, issuer } = {},
) {
  const page = await browser.newPage({ locale, viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(45_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) => [apiUrl, issuer].includes(new URL(request.url()).origin) || faults.push(request.url()),
  );
  page.on("console", (message) => {
    // Chromium also logs the API's refusals of a wrong key and of a bad file, which the page must show instead.
    if (message.type() === "error" && !/status of (401|422)/.test(message.text()))
      faults.push(`${message.text()} ${message.location().url}`);
  });
  await page.goto(`${apiUrl}/${hash}`);
  // The console starts, and reads its address, only once its language has loaded.
  await page.locator("#root > *").first().waitFor({ state: "attached" });
  return { page, faults };
}

export function operating(page) {
  const within = (role, name) => page.getByRole(role, { name, exact: typeof name === "string" });
  return {
    within,
    press: (name) => within("button", name).click(),
    follow: (name) => within("link", name).click(),
    field: (label) => page.getByLabel(label, { exact: true }),
    sees: (text, scope = page) => scope.getByText(text).first().waitFor(),
    row: (text) => page.getByRole("row").filter({ hasText: text }),
  };
}
