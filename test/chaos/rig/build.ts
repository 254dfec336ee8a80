import { cpSync, globSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import { checkout } from "./stack.ts";

/** Copies the built services, so that a bug can be planted in them and a rebuild cannot disturb a run. */
export function copyBuild(root: string): void {
  rmSync(root, { recursive: true, force: true });
  const parts = "{libs/*,libs/*/*,services/*}/{package.json,dist,schemas,migrations,node_modules}";
  // The workspace's links are relative, and so lead to the copies.
  for (const path of [...globSync(parts, { cwd: checkout }), "node_modules/@shelfsync"])
    cpSync(join(checkout, path), join(root, path), { recursive: true, verbatimSymlinks: true });
  for (const name of readdirSync(join(checkout, "node_modules")).filter((name) => name !== "@shelfsync"))
    symlinkSync(join(checkout, "node_modules", name), join(root, "node_modules", name));
}
