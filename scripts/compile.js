// Turns src/ into dist/ for every package under the current folder, in one process because starting one costs
// more than compiling a package. It checks no types: `npm run typecheck` does that.
const { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const { basename, dirname, join, relative } = require("node:path");

const { transformFile } = require("@swc/core");

/** Loaded on first use. Each takes long to load, and many a process never uses it. */
const LAZY_LIBRARIES = { patterns: ["^ajv", "^es-toolkit", "^pg$"] };

const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** Gives the text of the module and of its source map, each with its path. */
async function compileFile(folder, name, lazy) {
  const source = join(folder, "src", name);
  const output = join(folder, "dist", name.replace(/\.ts$/, ".js"));
  const { code, map } = await transformFile(source, {
    jsc: { target: "es2024" },
    // Without the annotation, an ES module cannot import these exports by name.
    module: { type: "commonjs", exportInteropAnnotation: true, lazy },
    sourceMaps: true,
    inlineSourcesContent: false,
    sourceFileName: relative(dirname(output), source),
  });
  return [
    [output, `${code}\n//# sourceMappingURL=${basename(output)}.map\n`],
    [`${output}.map`, map],
  ];
}

/** Leaves unchanged files alone, since a running stack may be reading them. */
async function compilePackage(folder) {
  // A command needs few of the CLI's libraries, so there all are lazy.
  const lazy = manifestIn(folder).name === "@shelfsync/cli" || LAZY_LIBRARIES;
  const names = globSync("**/*.ts", { cwd: join(folder, "src"), exclude: ["**/*.test.ts"] });
  const outputs = new Map((await Promise.all(names.map((name) => compileFile(folder, name, lazy)))).flat());
  for (const file of globSync(join(folder, "dist/**/*.{js,map}"))) if (!outputs.has(file)) rmSync(file);
  for (const [file, text] of outputs) {
    if (existsSync(file) && readFileSync(file, "utf8") === text) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}

const { workspaces = ["."] } = manifestIn(".");
const folders = globSync(workspaces.map((pattern) => `${pattern}/package.json`))
  .map((manifest) => dirname(manifest))
  .filter((folder) => manifestIn(folder).scripts?.build?.endsWith("compile.js"));

Promise.all(folders.map(compilePackage)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
