import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Plant } from "./plants.ts";

/** Throws unless the code to spoil is there exactly once, as a bug that was never planted would prove nothing. */
export function spoiled(root: string, file: string, { name, sound, faulty }: Plant): string {
  const parts = readFileSync(join(root, file), "utf8").split(sound);
  if (parts.length !== 2) throw new Error(`To plant ${name}, ${file} must have this exactly once: ${sound}`);
  return parts.join(faulty);
}

export function plantIn(root: string, plant: Plant): void {
  for (const file of plant.files) writeFileSync(join(root, file), spoiled(root, file, plant));
}
