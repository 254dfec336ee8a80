// Vendors' ids and cursors are int64. Those that a float would round are bigints here, and bare digits in JSON.

/** Has the digits of every integer past 2^53. */
const MAYBE_UNSAFE = /\d{17}|9\d{15}/;

export function parseJson(text: string): unknown {
  if (!MAYBE_UNSAFE.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : value,
  );
}

export function stringifyJson(value: unknown): string {
  try {
    // Several times faster without a replacer. It throws on a bigint.
    return JSON.stringify(value);
  } catch {
    const json = JSON as JSON & { rawJSON(text: string): unknown };
    return json.stringify(value, (_key, each: unknown) =>
      typeof each === "bigint" ? json.rawJSON(String(each)) : each,
    );
  }
}
