// The manual must not fall behind the code, or point at something that is gone.
import { execFileSync } from "node:child_process";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const checkout = join(__dirname, "../..");
const read = (path: string): string => readFileSync(join(checkout, path), "utf8");
const prose = (page: string): string => read(page).replaceAll(/^ *```[^]*?^ *```/gm, "");
const files = (...patterns: string[]): string[] =>
  globSync(patterns, { cwd: checkout, exclude: ["**/node_modules", "**/dist"] });

const FOLDERS = "{apps,deploy,docs,examples,libs,scripts,services,test}";

/** As GitHub makes them of headings. */
const anchorsOf = (page: string): string[] =>
  [...prose(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/\]\([^)]*\)|[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

function exists(path: string, anchor: string | undefined): boolean {
  if (!existsSync(join(checkout, path))) return false;
  return !anchor || !path.endsWith(".md") || anchorsOf(path).includes(anchor);
}

test("the reference pages are current, and describe every setting and metric", () => {
  execFileSync(process.execPath, ["scripts/reference.js", "--check"], { cwd: checkout, stdio: "pipe" });
});

test("every relative link in Markdown leads to a file and a heading that exist", () => {
  const broken = files("*.md", `${FOLDERS}/**/*.md`).flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => !exists(path ? join(dirname(page), path) : page, anchor))
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("every page that code or an alert names exists", () => {
  // Migrations are left out, since they are never edited.
  const broken = files(`${FOLDERS}/**/*.{ts,tsx,js,yml,yaml}`, "examples/*.*").flatMap((file) =>
    [...read(file).matchAll(/(?<![\w/])(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)]
      .filter(([, path, anchor]) => !exists(path, anchor))
      .map(([pointer]) => `${file}: ${pointer}`),
  );
  expect(broken).toEqual([]);
});
