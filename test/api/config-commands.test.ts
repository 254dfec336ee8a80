import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { runCli } from "../stack";
import { emptyShop } from "../support/shop";

const folder = mkdtempSync(join(tmpdir(), "shelfsync-rules-"));
afterAll(() => rmSync(folder, { recursive: true }));

const run = (args, input = "") => runCli(args.split(" "), { input, cwd: folder });
const save = (name, content) => writeFileSync(join(folder, name), content);
const fails = (text) => ({ exitCode: 2, stderr: expect.stringContaining(text) });

test("an export is edited, planned, replayed, applied to one seller and then both, and reverted", async () => {
  const [first, second] = [await emptyShop(), await emptyShop()];
  const zones = async () =>
    (
      await first.sql(
        "SELECT time_zone FROM catalog.tenants WHERE id IN ($1, $2) ORDER BY id = $2",
        second.id,
      )
    ).map((row) => row.time_zone);
  const { stdout: exported } = await run(`config export --tenant ${first.id}`);
  const edited = `${exported.replace("timeZone: UTC", "timeZone: Asia/Tokyo")}  ${second.id}: { timeZone: Asia/Tokyo }\n`;
  // As Windows PowerShell saves it.
  save("rules.yaml", Buffer.from(`\uFEFF${edited.replaceAll("\n", "\r\n")}`, "utf16le"));

  const [fresh, planned, replayed, unasked] = await Promise.all([
    run("plan - --json", exported),
    run("plan rules.yaml"),
    run("replay rules.yaml --days 7"),
    run("apply rules.yaml"),
  ]);
  expect(JSON.parse(fresh.stdout)).toMatchObject({ changes: [], effects: [] });
  expect(planned.stdout).toMatch(/timeZone +UTC +Asia\/Tokyo +shop-\w+, shop-\w+\n/);
  expect(replayed.stdout).toMatch(/PRESENT +PROPOSED.*cannot know/s);
  expect(unasked).toMatchObject(fails("not a terminal"));
  expect(await zones()).toEqual(["UTC", "UTC"]);

  const early = await run(`apply rules.yaml --yes --tenant ${second.id}`);
  expect(await zones()).toEqual(["UTC", "Asia/Tokyo"]);
  const token = planned.stdout.match(/--plan (\S+)/)[1];
  expect(await run(`apply rules.yaml --yes --plan ${token}`)).toMatchObject(fails("Plan again"));
  const undo = ({ stdout }) => run(stdout.match(/shelfsync (revert .*)\n$/)[1]);
  await undo(early);

  const applied = await run(`apply rules.yaml --yes --plan ${token}`);
  expect(await zones()).toEqual(["Asia/Tokyo", "Asia/Tokyo"]);
  expect((await undo(applied)).stdout).toContain("Reverted 2 of 2 settings");
  expect(await zones()).toEqual(["UTC", "UTC"]);
});

test("every fault of a file is named by its line, as plain text", async () => {
  save("bad.yaml", 'sellers:\n  acme:\n    splitSafety: high\n    "colour\\e[2J": red\n');
  save("cp1251.yaml", Buffer.from([0x23, 0xcf, 0xf0, 0x0a]));
  const [bad, encoded, unnamed] = await Promise.all([
    run("apply bad.yaml --yes"),
    run("plan cp1251.yaml"),
    run("revert some-import"),
  ]);
  expect(bad).toMatchObject({ exitCode: 2, stdout: "" });
  expect(bad.stderr.split("\n")).toEqual([
    expect.stringMatching(/^bad\.yaml:3: sellers\.acme\.splitSafety: /),
    "bad.yaml:4: sellers.acme.colour [2J: there is no such setting here",
    "Nothing was changed.",
    "",
  ]);
  expect(encoded).toMatchObject(fails("Save it as UTF-8"));
  expect(unnamed).toMatchObject(fails("name its tenant"));
});
