// What SQL a service can reach, found by following names from its service.ts through the source.
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { parseSync } from "@swc/core";

const checkout = join(__dirname, "../..");

interface Declaration {
  readonly file: string;
  readonly names: Set<string>;
  readonly strings: string[];
}

interface Module {
  /** By top-level name. Statements that declare nothing are under the empty name. */
  readonly declarations: Map<string, Declaration>;
  readonly imports: Map<string, { from: string; name: string }>;
  readonly reexportsAll: string[];
}

const packages = new Map(
  globSync("{libs,libs/*}/*/package.json", { cwd: checkout }).map((file) => [
    JSON.parse(readFileSync(join(checkout, file), "utf8")).name as string,
    join(checkout, dirname(file), "src/index.ts"),
  ]),
);
const modules = new Map<string, Module>();

function resolve(from: string, specifier: string): string | undefined {
  if (!specifier.startsWith(".")) return packages.get(specifier);
  const base = join(dirname(from), specifier.replace(/\.js$/, ""));
  return [`${base}.ts`, `${base}/index.ts`].find((file) => existsSync(file));
}

function collect(node, into: Declaration): void {
  if (typeof node !== "object" || node === null) return;
  if (/^Ts(Type|Interface)/.test(node.type ?? "")) return;
  if (node.type === "Identifier") into.names.add(node.value);
  if (node.type === "StringLiteral") into.strings.push(node.value);
  if (node.type === "TemplateLiteral") into.strings.push(node.quasis.map(({ raw }) => raw).join("${}"));
  for (const child of Object.values(node)) collect(child, into);
}

function addItem(module: Module, file: string, item): void {
  if (item.source) {
    const from = resolve(file, item.source.value);
    if (!from) return;
    if (!item.specifiers) module.reexportsAll.push(from);
    for (const { type, local, imported, orig, exported, name } of item.specifiers ?? [])
      module.imports.set((local ?? exported ?? orig ?? name).value, {
        from,
        name: type.includes("Namespace") ? "*" : (imported ?? orig ?? local).value,
      });
    return;
  }
  const statement = item.declaration ?? item;
  for (const { id, identifier } of statement.declarations ?? [statement]) {
    const name = (id ?? identifier)?.value ?? "";
    const declaration = module.declarations.get(name) ?? { file, names: new Set(), strings: [] };
    module.declarations.set(name, declaration);
    collect(statement, declaration);
  }
}

function parse(file: string): Module {
  const module: Module = { declarations: new Map(), imports: new Map(), reexportsAll: [] };
  for (const item of parseSync(readFileSync(file, "utf8"), { syntax: "typescript" }).body)
    addItem(module, file, item);
  modules.set(file, module);
  return module;
}

function lookUp(file: string, name: string, isExport: boolean): Declaration[] {
  const { declarations, imports, reexportsAll } = modules.get(file) ?? parse(file);
  if (name === "*") return [...declarations.values()];
  const [own, imported] = [declarations.get(name), imports.get(name)];
  if (own) return [own];
  if (imported) return lookUp(imported.from, imported.name, true);
  return isExport ? reexportsAll.flatMap((from) => lookUp(from, name, true)) : [];
}

/** Every string in what the service's entry point refers to. A template has `${}` for each of its gaps. */
export function reachableStrings(service: string): string[] {
  const reached = new Set(lookUp(join(checkout, "services", service, "src/service.ts"), "*", true));
  for (const { file, names } of reached)
    for (const name of names) for (const found of lookUp(file, name, false)) reached.add(found);
  return [...reached].flatMap(({ strings }) => strings);
}
