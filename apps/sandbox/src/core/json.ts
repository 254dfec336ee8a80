// Vendors' ids and cursors are int64. Those that a float would round are bigints here, and bare digits in JSON.

export function parseJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : value,
  );
}

export function stringifyJson(value: unknown): string {
  const json = JSON as JSON & { rawJSON(text: string): unknown };
  return json.stringify(value, (_key, each: unknown) =>
    typeof each === "bigint" ? json.rawJSON(String(each)) : each,
  );
}
