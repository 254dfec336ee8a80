// Values that a JSON Schema allows, chosen to be awkward. The same seed gives the same values.
import type { Json } from "../specs/vendor";

const SEED = 20261231;
const RANDOM_MIXES = 20;
const DEEPEST = 12;
const UNLISTED = "A_VALUE_ADDED_LATER";
const TEXTS = ["", "text", "7001", "12.50", "Ёлка «5+1»;\u0000"];

/** A JSON number with exactly these digits. */
export const rawNumber = (digits: string): unknown =>
  (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(digits);

interface Style {
  /** The chances that an optional field is absent, that null stands where it may, and that a list is empty. */
  readonly absent: number;
  readonly nulls: number;
  readonly empty: number;
  readonly largestIds?: boolean;
  /** Which value every enum takes. One past its last is a value that it does not list. */
  readonly enumIndex?: number;
}

const FULL: Style = { absent: 0, nulls: 0, empty: 0 };

/** By a name that says what is awkward about each. `root` is the document that `$ref`s point into. */
export function awkwardValues(schema: Json, root: Json = schema): Map<string, unknown> {
  let state = SEED;
  const random = (): number => (state = (state * 48271) % 2147483647) / 2147483647;
  const oneOf = <T>(choices: readonly T[]): T => choices[Math.floor(random() * choices.length)]!;
  let longestEnum = 0;

  function generate(node: Json, style: Style, depth: number): unknown {
    const next = (child: Json): unknown => generate(child, style, depth + 1);
    if (node.$ref) return next(follow(root, node.$ref));
    const branches: Json[] | undefined =
      node.anyOf ??
      node.oneOf ??
      (Array.isArray(node.type) ? node.type.map((type) => ({ ...node, type })) : undefined);
    if ((node.nullable || branches?.some(isNull)) && random() < style.nulls) return null;
    if (branches && !node.properties) {
      const others = branches.filter((branch) => !isNull(branch));
      return generate(style.absent > 0 ? oneOf(others) : others[0]!, style, depth);
    }
    if ("const" in node) return node.const;
    if (node.enum) {
      longestEnum = Math.max(longestEnum, node.enum.length);
      const values = [...node.enum, typeof node.enum[0] === "number" ? 9999 : UNLISTED];
      return style.enumIndex === undefined ? oneOf(node.enum) : values[style.enumIndex % values.length];
    }
    switch (node.type ?? (node.items ? "array" : "object")) {
      case "object": {
        const kept = Object.entries<Json>(node.properties ?? {}).filter(
          ([name]) => node.required?.includes?.(name) || (depth < DEEPEST && random() >= style.absent),
        );
        return Object.fromEntries(kept.map(([name, child]) => [name, next(child)]));
      }
      case "array": {
        const length = Math.max(node.minItems ?? 0, depth >= DEEPEST || random() < style.empty ? 0 : 1);
        return Array.from({ length }, () => next(node.items ?? {}));
      }
      case "integer": {
        const largest = node.format === "int32" ? 2 ** 31 - 1 : (node.maximum ?? Infinity);
        if (!style.largestIds) return Math.min(largest, Math.max(node.minimum ?? 0, oneOf([0, 1, 2, 7001])));
        return largest < Number.MAX_SAFE_INTEGER ? largest : rawNumber("9223372036854775807");
      }
      case "number":
        return Math.min(node.maximum ?? Infinity, Math.max(node.minimum ?? 0, oneOf([0, 1, 19.99])));
      case "boolean":
        return oneOf([true, false]);
      case "null":
        return null;
      default:
        if (node.format === "date-time")
          return oneOf(["2026-06-01T12:00:00Z", "2026-06-01T15:00:00.123456+03:00"]);
        if (node.format === "date") return "2026-06-01";
        if (style.largestIds && node.format === "int64") return "9223372036854775807";
        return oneOf(style.absent > 0 ? TEXTS : TEXTS.slice(1, 4)).padEnd(node.minLength ?? 0, "1");
    }
  }

  const values = new Map<string, unknown>();
  const add = (name: string, style: Partial<Style>) =>
    values.set(name, generate(schema, { ...FULL, ...style }, 0));
  add("every field", {});
  add("required fields only", { absent: 1 });
  add("null where allowed", { nulls: 1 });
  add("empty lists", { empty: 1 });
  add("the largest ids", { largestIds: true });
  for (let enumIndex = 0; longestEnum > 0 && enumIndex <= longestEnum; enumIndex++)
    add(`enum value ${enumIndex}`, { enumIndex });
  for (let mix = 0; mix < RANDOM_MIXES; mix++)
    add(`mix ${mix}`, { absent: 0.25, nulls: 0.25, empty: 0.15, largestIds: mix % 5 === 0 });
  return values;
}

const isNull = (schema: Json): boolean => schema.type === "null";

function follow(root: Json, reference: string): Json {
  return reference
    .split("/")
    .slice(1)
    .reduce((parent, step) => parent[step], root);
}

/** The schema of the items of the list at this path. */
export function itemSchema(schema: Json, path: readonly string[], root: Json = schema): Json | undefined {
  if (schema.$ref) return itemSchema(follow(root, schema.$ref), path, root);
  const [name, ...rest] = path;
  if (name === undefined && schema.items) return schema.items;
  const child = name === undefined ? undefined : (schema.properties?.[name] ?? schema.items);
  if (child) return itemSchema(child, rest, root);
  const branches: Json[] = schema.anyOf ?? schema.oneOf ?? [];
  return branches.map((branch) => itemSchema(branch, path, root)).find(Boolean);
}

/** Copies of a value, each with one field absent or null, by that field's path. */
export function withOneFieldLost(value: unknown, path = ""): [string, unknown][] {
  if (Array.isArray(value))
    return withOneFieldLost(value[0], `${path}[0]`).map(([name, first]) => [name, value.with(0, first)]);
  // A raw number has no prototype.
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) === null) return [];
  return Object.entries(value).flatMap(([key, child]): [string, unknown][] =>
    [
      [`${path}.${key} absent`, undefined] as const,
      [`${path}.${key} null`, null] as const,
      ...withOneFieldLost(child, `${path}.${key}`),
    ].map(([name, changed]) => [name, { ...value, [key]: changed }]),
  );
}
