// Runs the commands of docs/tutorial.md as they stand, and expects the output that the page shows below each.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { stackStatus, waitFor } from "../stack";
import { cliEnvironment } from "../stack/cli";

const checkout = join(__dirname, "../..");
// A name of its own, so that the test can run twice on one stack.
const seller = `teashop-${randomBytes(4).toString("hex")}`;
const squeeze = (text: string): string => text.replaceAll(/ +/g, " ");

function readSteps(): { commands: string; shown: string[] }[] {
  const page = readFileSync(join(checkout, "docs/tutorial.md"), "utf8").replaceAll("teashop", seller);
  return [...page.matchAll(/^```sh\n([^`]+)```\n(?:\n```text\n([^`]+)\n```)?/gm)].map(
    ([, commands, shown]) => ({
      commands,
      shown: shown ? squeeze(shown).split("\n") : [],
    }),
  );
}

test("the tutorial takes a seller from a spreadsheet to live, and holds a mistaken price", async () => {
  const [setUp, ...steps] = readSteps();
  const env = cliEnvironment(stackStatus().home);
  const bash = async (script: string): Promise<string> =>
    (await promisify(execFile)("bash", ["-euo", "pipefail", "-c", script], { cwd: checkout, env })).stdout;
  // Each step has a shell of its own, which starts with what the first one defined.
  const definitions = await bash(`${setUp.commands} declare -f shelfsync; declare -p SANDBOX`);

  let output = "";
  for (const { commands, shown } of steps) {
    if (shown.length === 0) await bash(definitions + commands);
    else
      await waitFor(
        async () => {
          output = squeeze(await bash(definitions + commands));
          for (const line of shown) expect(output).toContain(line);
        },
        60_000,
        500,
      );
  }
  expect(output).toContain("below-floor");
  const offers = await fetch(`${stackStatus().sandboxUrl}/_sandbox/offers?account=${seller}&sku=KETTLE`);
  expect(await offers.json()).toMatchObject([{ quantity: 35, priceMinor: 4995 }]);
});
