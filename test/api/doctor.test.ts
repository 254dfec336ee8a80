import { BUYER_MARKER } from "@shelfsync/sandbox";

import { openBudget } from "../../libs/delivery/budgets/src/budget";
import { runCli, stackAddresses, waitFor } from "../stack";
import { api, request } from "../support/api";
import { launchBrowser, openConsole } from "../support/browser";
import { connected, VENDOR_WORDS } from "../support/doctor";
import { sandbox } from "../support/sandbox";
import { ALL_SIX, database, emptyShop } from "../support/shop";

/** A read of each marketplace, a reply to it with a buyer's name where a list belongs, and what is said of that. */
const ODD_REPLIES = {
  ozon: ["/v4/posting/fbs/list", { postings: BUYER_MARKER }, "postings"],
  wildberries: ["/api/v3/orders/new", { orders: BUYER_MARKER }, "orders"],
  "yandex-market": ["/orders", { orders: BUYER_MARKER }, "orders"],
  bol: ["/retailer/orders", { orders: BUYER_MARKER }, "orders"],
  amazon: ["/orders/", { orders: BUYER_MARKER }, "orders"],
  marktplaats: ["/sellside/ad", { ads: BUYER_MARKER }, "ads"],
};

test.concurrent.each(ALL_SIX)(
  "G12, %s: an odd reply, an error and a refused key are told apart, and nothing is quoted",
  async (marketplace) => {
    const { channel, examine } = await connected(marketplace);
    const [path, body, field] = ODD_REPLIES[marketplace];
    /** The account's other work meets the fault as well, and may leave the doctor no budget for a while. */
    async function under(kind, fault, expected) {
      await channel.fault(kind, fault);
      await waitFor(async () => expect(await examine()).toMatchObject({ exitCode: 1, ...expected }), 90_000);
      await channel.heal();
    }
    const some = (finding) => expect.arrayContaining([expect.objectContaining(finding)]);

    const details = expect.arrayContaining([`${field}: expected array or object or null, found string`]);
    await under("status", { path, status: 200, body }, { differs: some({ details }) });
    await under(
      "status",
      { path, status: 503, body: { message: VENDOR_WORDS } },
      { failed: some({ status: 503 }) },
    );
    await under("echo-credentials", { path }, { refused: some({ status: 400 }) });

    await sandbox("POST", `accounts/${channel.name}/revoke`);
    await waitFor(async () =>
      expect(await examine()).toMatchObject({ exitCode: 1, refused: some({ code: expect.any(String) }) }),
    );
  },
);

test.concurrent(
  "a missing role is named, with the days left on the key, in the terminal and in the console",
  async () => {
    const { shop, channel, doctor } = await connected("ozon");
    await sandbox("PATCH", `accounts/${channel.name}`, {
      behaviour: { roles: ["Product", "Warehouse", "Posting FBS"] },
    });

    const browser = await launchBrowser();
    try {
      const { page, faults } = await openConsole(browser, `#key=${stackAddresses().apiKey}`);
      await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
      await page.getByRole("heading", { name: "Fleet" }).waitFor();
      await page.goto(`${stackAddresses().apiUrl}/#/sellers/${shop.id}`);
      await page.getByRole("link", { name: "Ozon", exact: true }).click();
      await page.getByRole("button", { name: "Run the doctor" }).click();
      await page
        .getByRole("row")
        .filter({ hasText: "Refused" })
        .getByText("It needs: Returns")
        .first()
        .waitFor();
      await page.getByRole("button", { name: "Copy the report" }).click();
      await page.getByText("The report is copied.").waitFor();
      expect(JSON.parse(await page.evaluate("navigator.clipboard.readText()"))).toMatchObject({
        marketplace: "ozon",
      });
      expect(faults).toEqual([]);
    } finally {
      await browser.close();
    }

    const { exitCode, stdout } = await doctor();
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/Days left on the key: \d+\./);
    expect(stdout).toMatch(/^refused .*\/v1\/returns\/list$/m);
    expect(stdout).toContain("It needs: Returns");
  },
  400_000,
);

test.concurrent("G6: a call that one of its limits cannot spare takes nothing from the others", async () => {
  const { id } = await emptyShop();
  const account = {
    tenantId: id,
    account: "shop",
    marketplace: "ozon",
    sellerId: id,
    sandbox: true,
    speed: 1,
  };
  const budget = openBudget(database, account, "read-back", new AbortController().signal);
  const [roomy, tight] = [9, 3].map((burst) => ({
    name: `burst-${burst}`,
    requests: 1,
    perMs: 3_600_000,
    burst,
  }));
  const taken = [];
  for (const limits of [[roomy, tight], [roomy, tight], [roomy], [roomy]])
    taken.push(await budget.takeSpare(limits));
  expect(taken).toEqual([true, false, true, false]);
});

test.concurrent("an account in a test environment is separate from the same seller's real one", async () => {
  const { shop, channel, path } = await connected("marktplaats");
  const run = (command, account, ...flags) =>
    runCli(
      [
        command,
        "--tenant",
        shop.id,
        "--account",
        account,
        "--marketplace",
        "marktplaats",
        "--sandbox",
        ...flags,
      ],
      {
        input: JSON.stringify(channel.credentials),
      },
    );
  const refusal = { exitCode: 2, stderr: expect.stringContaining("An account cannot switch") };
  expect(await run("connect", channel.name, "--environment", "test")).toMatchObject(refusal);

  await sandbox("PATCH", `accounts/${channel.name}`, { behaviour: { environment: "test" } });
  const { url } = JSON.parse((await run("consent", "trial", "--environment", "test", "--json")).stdout);
  expect(await (await fetch(`${url}&account=${channel.name}`)).text()).toContain("<h1>Connected");
  expect(await run("connect", "trial")).toMatchObject(refusal);

  const { sellerId } = await api("GET", path);
  expect((await api("GET", `/tenants/${shop.id}/accounts`)).items).toMatchObject([
    { id: channel.name, testEnvironment: false },
    { id: "trial", testEnvironment: true, sellerId: `test/${sellerId}` },
  ]);
  await shop.examined();
  expect((await api("GET", `/tenants/${shop.id}/accounts/trial/doctor`)).report.testEnvironment).toBe(true);
  const [{ accounts }] = (await api("GET", `/fleet?tenant=${shop.id}`)).items;
  expect(accounts.map(({ testEnvironment }) => testEnvironment)).toEqual([false, true]);

  const credentials = { clientId: "1", apiKey: "key", environment: "test" };
  const ozon = await request("PUT", `${path}-ozon/credentials`, {
    marketplace: "ozon",
    sandbox: true,
    credentials,
  });
  expect(ozon.body.detail).toBe("environment: this marketplace has no test environment");
});
