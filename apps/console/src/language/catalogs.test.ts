import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { parseSync } from "@swc/core";
import { memoize } from "es-toolkit";
import { IntlMessageFormat } from "intl-messageformat";

const SOURCES = join(__dirname, "..");
const PLURAL_FORMS = { ru: ["one", "few", "many", "other"], nl: ["one", "other"] };
const WORDED =
  /^(about|alt|aria-label|blank|body|empty|hint|label|leave|meaning|no|placeholder|submit|summary|title|under|unit|yes|[xy]Label)$/;
/** The same in every language. */
const AS_THEY_ARE = ["Shelfsync", "1C", "main", "Основной склад = main"];

const read = (file) => readFileSync(join(SOURCES, file), "utf8");
function nodesOf(node, found = []) {
  if (!node || typeof node !== "object") return found;
  if ("type" in node) found.push(node);
  for (const key in node) if (key !== "span") nodesOf(node[key], found);
  return found;
}
const parse = (source, tsx = true) => nodesOf(parseSync(source, { syntax: "typescript", tsx }));
const isTranslating = (node) => node?.type === "CallExpression" && /^(t|rich)$/.test(node.callee.value);
const englishOf = (call) => call.arguments[0].expression.value;

const sources = globSync("**/*.{ts,tsx}", { cwd: SOURCES })
  .filter((file) => !file.endsWith(".test.ts"))
  .map((file) => ({ file, nodes: parse(read(file), file.endsWith("x")) }));
const nodes = sources.flatMap((source) => source.nodes);
const used = new Set(nodes.filter(isTranslating).map(englishOf));

const entriesOf = (language) =>
  globSync(`**/${language}.json`, { cwd: SOURCES }).flatMap((file) => Object.entries(JSON.parse(read(file))));
const partsOf = memoize((message) => nodesOf(new IntlMessageFormat(message, "en").getAst()));
/** A part of type 0 is plain text. */
const placeholdersOf = (message) =>
  [...new Set(partsOf(message).flatMap(({ type, value }) => (type > 0 && value ? value : [])))].sort().join();

/** The texts that an expression may show as they are written. */
function literalsOf(node) {
  switch (node?.type) {
    case "StringLiteral":
    case "JSXText":
      return [node.value];
    case "TemplateLiteral":
      return node.quasis.map(({ raw }) => raw);
    case "JSXExpressionContainer":
    case "ParenthesisExpression":
      return literalsOf(node.expression);
    case "ConditionalExpression":
      return [node.consequent, node.alternate].flatMap(literalsOf);
    case "BinaryExpression":
      return /^(&&|\|\||\?\?)$/.test(node.operator) ? literalsOf(node.right) : [];
    default:
      return [];
  }
}

function untranslatedIn(node) {
  if (node.type === "JSXElement" && node.opening.name.value === "code") return [];
  if (node.type === "JSXElement" || node.type === "JSXFragment") return node.children.flatMap(literalsOf);
  if (node.type === "JSXAttribute") return WORDED.test(node.name.value) ? literalsOf(node.value) : [];
  if (node.type === "KeyValueProperty") {
    const key = String(node.key.value);
    // Columns and figures have their headings as keys. A component's key has a capital too.
    if (/^(?!Actions$|Arrow)[A-Z][a-z]/.test(key) && !/^[A-Z][a-z]/.test(node.value.value ?? ""))
      return [key];
    // Intl's options have a `unit` too.
    return WORDED.test(key) && key !== "unit" ? literalsOf(node.value) : [];
  }
  if (node.type === "ReturnStatement")
    return literalsOf(node.argument).filter((text) => /^[A-Z].* /.test(text));
  const isSaid = /^(Error|toast|inform)$/.test(node.callee?.value);
  return isSaid ? literalsOf(node.arguments?.[0]?.expression) : [];
}

const bypassesIn = (all) =>
  all
    .flatMap(untranslatedIn)
    .map((text) => text.trim())
    .filter((text) => /[a-z]{2}/i.test(text) && !AS_THEY_ARE.includes(text));

test("no words bypass translation", () => {
  expect(
    sources.flatMap((source) => bypassesIn(source.nodes).map((text) => `${source.file}: ${text}`)),
  ).toEqual([]);
  // Only a literal can be looked for in the catalogs.
  expect(used).not.toContain(undefined);
});

test("words that bypass translation are found", () => {
  const page = `<Card title="One" hint={a ? "Two" : t("Fine")} of={{ Three: 3 }}>Four {a && \`\${n} five\`}</Card>`;
  expect(bypassesIn(parse(page)).sort()).toEqual(["Four", "One", "Three", "Two", "five"]);
});

describe.each(["ru", "nl"])("%s", (language) => {
  const entries = entriesOf(language);
  const catalog = new Map(entries);
  const messages = entries.filter(([key]) => !key.startsWith("code:"));

  test("has every sentence, and every code that the other language has", () => {
    const codes = [...entriesOf("ru"), ...entriesOf("nl")]
      .map(([key]) => key)
      .filter((key) => key.startsWith("code:"));
    expect([...used, ...codes].filter((key) => !catalog.get(key))).toEqual([]);
  });

  test("has no sentence that is not used", () => {
    expect(messages.filter(([english]) => !used.has(english))).toEqual([]);
  });

  test("translates a sentence in one way", () => {
    expect(entries.filter(([key, text]) => catalog.get(key) !== text)).toEqual([]);
  });

  test("keeps the placeholders", () => {
    expect(messages.filter(([english, text]) => placeholdersOf(english) !== placeholdersOf(text))).toEqual(
      [],
    );
  });

  test("has every plural form", () => {
    const isShort = ({ pluralType, options }) =>
      pluralType && PLURAL_FORMS[language].some((form) => !options[form]);
    expect(messages.filter(([, text]) => partsOf(text).some(isShort))).toEqual([]);
  });

  test("gives no two columns of a table one heading, which would hide one", () => {
    const tables = nodes
      .filter(({ type }) => type === "ObjectExpression")
      .map(({ properties }) => properties.map(({ key }) => key?.expression).filter(isTranslating))
      .map((headings) => headings.map((call) => catalog.get(englishOf(call)) ?? englishOf(call)));
    expect(tables.filter((headings) => new Set(headings).size < headings.length)).toEqual([]);
  });
});
