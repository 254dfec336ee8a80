import { execFile } from "node:child_process";
import { join } from "node:path";

import { stackAddresses } from "../../stack";

const SEED = "3";

test("G1 to G13 hold through a short seed of faults, with a second replica of each service", async () => {
  const args = [
    join(__dirname, "../../chaos/main.ts"),
    "--seed",
    SEED,
    "--short",
    "--json",
    "--home",
    stackAddresses().home,
  ];
  const { stdout, stderr } = await new Promise((resolve) =>
    execFile(process.execPath, args, { timeout: 220_000 }, (_error, stdout, stderr) =>
      resolve({ stdout, stderr }),
    ),
  );
  const { met, figures } = JSON.parse(stdout);
  if (!met) throw new Error(stderr);
  expect(figures.faults).toMatchObject({ "kill stock-sync": 1, "zombie order-ingest": 1 });
});
