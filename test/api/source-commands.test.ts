import { runCli } from "../stack";
import { publishFeed } from "../support/feed-file";
import { emptyShop } from "../support/shop";

test("a feed is added with its URL on standard input, run, paused and deleted", async () => {
  const shop = await emptyShop();
  const source = (args, input = "") => runCli(["source", ...args.split(" "), "--tenant", shop.id], { input });
  const says = (text) => ({ exitCode: 0, stdout: expect.stringContaining(text) });
  const fails = (exitCode, text) => ({ exitCode, stderr: expect.stringContaining(text) });
  const add = "add shop --kind feed --sandbox";
  const url = await publishFeed(shop, "");

  expect(await source(add)).toMatchObject(fails(2, "URL on standard input"));
  expect(await source(add, `${url}\n`)).toMatchObject(says("Added shop."));
  expect(await source("run shop")).toMatchObject(fails(1, "The file is empty"));

  expect(await source("pause shop")).toMatchObject(says("Paused shop."));
  await publishFeed(shop, "sku,on_hand\nMUG,4\n");
  expect(await source(`${add} --every-seconds 120`)).toMatchObject(says("stays paused"));
  expect(await source("resume shop")).toMatchObject(says("Resumed shop."));
  expect(await source("run shop")).toMatchObject({ exitCode: 0 });
  expect(await shop.level("MUG")).toMatchObject({ onHand: 4 });

  const { stdout } = await source("show shop");
  expect(stdout).toMatch(/everySeconds +120\n.*shop\.example +done +1/s);
  expect(stdout).not.toContain("hidden-path");
  expect(await source("delete shop")).toMatchObject(says("Deleted shop."));
  expect(await source("list")).toMatchObject(says("There are no sources."));
});
