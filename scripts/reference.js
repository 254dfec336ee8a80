// Writes the generated pages of docs/reference from the code. With --check it only fails if one is out of date.
const { globSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const { columnOf } = require("@shelfsync/catalog");
const { MARKETPLACE_NAMES, marketplaceNamed } = require("@shelfsync/registry");
const { parseSync, Visitor } = require("oxc-parser");

const { buildProgram } = require("../apps/cli/dist/program");

const root = join(__dirname, "..");
const sources = globSync("{libs,services,apps,deploy}/**/src/**/*.ts", {
  cwd: root,
  exclude: ["**/node_modules", "**/dist", "**/*.test.ts"],
})
  .sort()
  .map((path) => ({ path, text: readFileSync(join(root, path), "utf8") }))
  .filter(({ text }) => /shelfsync_/i.test(text));

/** Settings that are read straight from the environment, and so have no schema to put a comment on. */
const SETTINGS_WITHOUT_SCHEMA = {
  SHELFSYNC_HOME:
    "The local stack's data: `.shelfsync` in a checkout, and otherwise `shelfsync` in `$XDG_DATA_HOME` or `~/.local/share`.",
  SHELFSYNC_CACHE_DIR:
    "Downloaded tools: `shelfsync` in `$XDG_CACHE_HOME` or `~/.cache`. For root it is `/var/cache/shelfsync`, and Postgres's user must be able to read it.",
};

/** Calls `visitor` on the nodes of each source file, with that file's text and comments. */
function visitSources(visitor) {
  for (const { path, text } of sources) {
    const { program, comments } = parseSync(path, text);
    new Visitor(visitor(text, comments)).visit(program);
  }
}

/** The choices and the default, as the source of a setting's schema gives them. */
function summarise(schema) {
  const choices = /z\s*\.enum\(\[([^\]]+)\]/.exec(schema)?.[1].match(/[\w-]+/g);
  const fallback = /(?:default|prefault|positiveInteger)\(("[^"]+"|[\d_]+)\)/.exec(schema)?.[1];
  return [
    choices && !choices.includes("true") && choices.map((choice) => `\`${choice}\``).join(", "),
    fallback && `default \`${fallback.replaceAll(/"|(?<=\d)_/g, "")}\``,
  ]
    .filter(Boolean)
    .join("; ");
}

/** Those that are declared together stay together and in order, since one's comment may refer to the one before. */
function settings() {
  const groups = [Object.entries(SETTINGS_WITHOUT_SCHEMA).map(([name, text]) => [name, { text }])];
  groups.push(...MARKETPLACE_NAMES.map(consentSettings));
  visitSources((text, comments) => {
    const group = [];
    groups.push(group);
    return {
      Property({ key, value, start }) {
        if (!key.name?.startsWith("SHELFSYNC_")) return;
        const above = comments.findLast(({ end }) => end <= start);
        if (!above?.value.startsWith("*") || text.slice(above.end, start).trim()) return;
        const description = above.value.replaceAll(/(^|\s*\n)\s*\*\s*/g, " ").trim();
        group.push([key.name, { note: summarise(text.slice(value.start, value.end)), text: description }]);
      },
    };
  });
  const found = new Map(groups.sort().flat());
  // Every name that the code mentions needs a description, however it is read.
  for (const { text } of sources)
    for (const [name] of text.matchAll(/\bSHELFSYNC_[A-Z_]*[A-Z]\b/g))
      if (!found.has(name)) found.set(name, {});
  return [...found];
}

function consentSettings(marketplace) {
  const { applicationFields = [], applicationFlags = [] } = marketplaceNamed(marketplace).consent ?? {};
  const nameOf = (field) => `SHELFSYNC_${marketplace}_${columnOf(field)}`.replaceAll("-", "_").toUpperCase();
  return [
    ...applicationFields.map((field) => [
      nameOf(field),
      { text: "From your application, for consent links." },
    ]),
    ...applicationFlags.map((flag) => [nameOf(flag), { text: `\`true\` if that application is a ${flag}.` }]),
  ];
}

function metrics() {
  const found = new Map();
  const isMetric = (name) => /^shelfsync_/.test(name);
  visitSources(() => ({
    // Gauges for observeGauges, as `name: "description"`.
    Property({ key, value }) {
      if (isMetric(key.name) && !found.get(key.name)?.text)
        found.set(key.name, { text: typeof value.value === "string" && value.value });
    },
    CallExpression({ callee, arguments: [name, options] }) {
      const type = /^create\w*(Counter|Gauge|Histogram)$/.exec(callee.property?.name)?.[1];
      if (!type || !isMetric(name.value)) return;
      found.set(type === "Counter" ? `${name.value}_total` : name.value, {
        note: type === "Histogram" && "histogram",
        text: options?.properties.find(({ key }) => key.name === "description")?.value.value,
      });
    },
  }));
  return [...found].sort();
}

/** The commands that do something. A group such as `tenant` appears only through those under it. */
function commands(parent = buildProgram(), prefix = []) {
  return parent
    .createHelp()
    .visibleCommands(parent)
    .filter((command) => command.name() !== "help")
    .flatMap((command) => {
      const words = [...prefix, command.name()];
      if (command.commands.length > 0) return commands(command, words);
      return [[words.join(" "), { text: command.description() }]];
    });
}

function page(title, introduction, entries) {
  const undescribed = entries.filter(([, { text }]) => !text).map(([name]) => name);
  if (undescribed.length > 0)
    throw new Error(`These have no description in the code: ${undescribed.join(", ")}`);
  const lines = entries.map(
    ([name, { note, text }]) => `- \`${name}\`${note ? ` (${note})` : ""}: ${text}\n`,
  );
  return `# ${title}\n\n${introduction} \`npm run docs\` generates this page from the code.\n\n${lines.join("")}`;
}

const pages = {
  "settings.md": page(
    "Settings",
    "These environment variables are read at start, and an empty one counts as unset. A missing or bad one ends the process with code 2.",
    settings(),
  ),
  "metrics.md": page(
    "Metrics",
    "Those ending in `_total` are counters, and the rest gauges unless marked. [Monitoring](../production/monitoring.md#metrics) has their labels.",
    metrics(),
  ),
  "cli.md": page(
    "Commands",
    "Run these as `shelfsync COMMAND`, or in a checkout as `npm run -s shelfsync -- COMMAND`. Add `--help` for the options.",
    commands(),
  ),
};

for (const [name, text] of Object.entries(pages)) {
  const file = join(root, "docs/reference", name);
  if (!process.argv.includes("--check")) writeFileSync(file, text);
  else if (readFileSync(file, "utf8") !== text) {
    console.error(`docs/reference/${name} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  }
}
