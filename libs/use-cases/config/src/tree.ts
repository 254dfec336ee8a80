// Settings are trees of plain objects, and a path leads from a seller's entry or from a rule set to one value.
// A list is one value.

import { isEqual, isPlainObject } from "es-toolkit";

export type Path = readonly string[];

export interface Difference {
  readonly path: Path;
  /** Undefined where there is no such setting. */
  readonly from?: unknown;
  readonly to?: unknown;
}

type Branch = Readonly<Record<string, unknown>>;

/** Objects that are one value too, or no key could be taken out of them. `*` is any id. */
const WHOLE = [
  "accounts/*/contentTerms",
  "marketplaces/*/contentTerms",
  "everyAccount/contentTerms",
  "sources/*/*",
].map((pattern) => pattern.split("/"));

const isWhole = (path: Path): boolean =>
  WHOLE.some(
    (keys) => keys.length === path.length && keys.every((key, at) => key === "*" || key === path[at]),
  );

const isBranch = (value: unknown, path: Path): value is Branch => isPlainObject(value) && !isWhole(path);

/** Keys are users' text, so `constructor` must find nothing. */
export const child = <Value>(
  parent: Readonly<Record<string, Value>> | undefined,
  key: string,
): Value | undefined => (parent && Object.hasOwn(parent, key) ? parent[key] : undefined);

export const valueAt = (tree: unknown, path: Path): unknown =>
  path.reduce((value, key) => (isPlainObject(value) ? child<unknown>(value, key) : undefined), tree);

const keysOf = (...branches: readonly Branch[]): string[] => [...new Set(branches.flatMap(Object.keys))];

/** What `patch` gives replaces what `base` has, and the rest stays. An explicit `undefined` removes a key. */
export function merge<Tree>(base: Tree, patch: unknown, path: Path = []): Tree {
  if (!isBranch(patch, path)) return patch as Tree;
  const kept: Branch = isBranch(base, path) ? base : {};
  const entries = keysOf(kept, patch).map((key) => [
    key,
    Object.hasOwn(patch, key) ? merge(child(kept, key), patch[key], [...path, key]) : kept[key],
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Tree;
}

/** Each value that differs, as deep down as both trees go. */
export function differences(from: unknown, to: unknown, path: Path = []): Difference[] {
  const [before, after] = [from === undefined ? {} : from, to === undefined ? {} : to];
  if (from === to) return [];
  if (!isBranch(before, path) || !isBranch(after, path)) return isEqual(from, to) ? [] : [{ path, from, to }];
  return keysOf(before, after).flatMap((key) =>
    differences(child(before, key), child(after, key), [...path, key]),
  );
}

/** The patch that sets each of these paths to its `to`. */
export function patchOf(values: readonly Difference[], depth = 0): unknown {
  const whole = values.find(({ path }) => path.length === depth);
  if (whole) return whole.to;
  const groups = Map.groupBy(values, ({ path }) => path[depth]);
  return Object.fromEntries([...groups].map(([key, group]) => [key, patchOf(group, depth + 1)]));
}
