import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Plant } from "./plants.ts";

/** Throws unless the code to spoil is there exactly once, as a bug that was never planted would prove nothing. */
export function spoiled(root: string, { name, file, sound, faulty }: Plant): string {
  const parts = readFileSync(join(root, file), "utf8").split(sound);
  if (parts.length !== 2) throw new Error(`To plant ${name}, ${file} must have this exactly once: ${sound}`);
  return parts.join(faulty);
}

export function plantIn(root: string, plant: Plant): void {
  writeFileSync(join(root, plant.file), spoiled(root, plant));
}
