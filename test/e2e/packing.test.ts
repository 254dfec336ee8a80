import { readFile } from "node:fs/promises";

import { PDFDocument } from "@cantoo/pdf-lib";

import { stackStatus, waitFor } from "../stack";
import { api } from "../support/api";
import { launchBrowser, openConsole, operating } from "../support/browser";
import { sandbox } from "../support/sandbox";
import { emptyShop, liveChannel, liveShop } from "../support/shop";

const CARRIED = ["ozon", "wildberries", "yandex-market"];
const FIVE = [...CARRIED, "bol", "amazon"];
const MARKING_CODE = "010460000000002421a\x1d93Qw3r";
const MUG_BARCODE = "4006381333931";

const CONTROL = 2;

let browser;
beforeAll(async () => (browser = await launchBrowser()), 400_000);
afterAll(() => browser?.close());

const openOrders = async (shop) => (await api("GET", `/tenants/${shop.id}/orders-to-ship`)).items;
const requestsOf = async (shop) => (await api("GET", `/tenants/${shop.id}/order-requests`)).items;

async function packing(shop) {
  const { page, faults } = await openConsole(browser, `#key=${stackStatus().apiKey}`);
  const operator = operating(page);
  const keyboard = await page.context().newCDPSession(page);
  await operator.sees("Kill switch");
  await page.goto(`${stackStatus().apiUrl}/#/sellers/${shop.id}/to-ship`);
  await operator.within("navigation", "Stages").waitFor();
  return {
    ...operator,
    page,
    faults,
    scanned: operator.within("status", "Scan"),
    selected: operator.within("group", "Selected rows"),
    /** The keys carry their own times, so that they are a scanner's however busy the machine is. */
    async scan(code) {
      const startMs = Date.now();
      for (const [index, key] of [...code, "Enter"].entries()) {
        const event = { key, timestamp: (startMs + index * 5) / 1000 };
        const typed =
          key === "\x1d"
            ? { key: "]", code: "BracketRight", modifiers: CONTROL }
            : { text: key === "Enter" ? "\r" : key };
        await keyboard.send("Input.dispatchKeyEvent", { type: "keyDown", ...event, ...typed });
        await keyboard.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
      }
    },
    async pagesOf(button) {
      const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
      return (await PDFDocument.load(await readFile(await download.path()))).getPageCount();
    },
  };
}

test.concurrent(
  "an order on each marketplace is shipped, another is cancelled, and stock ends right",
  async () => {
    const shop = await liveShop({ MUG: 20, PAN: 20 }, { marketplaces: FIVE });
    await shop.sql(
      "UPDATE catalog.products SET barcode = $2, title = 'Enamel mug, blue' WHERE (tenant_id, sku) = ($1, 'MUG')",
      MUG_BARCODE,
    );
    await sandbox("PATCH", `accounts/${shop.wildberries.name}`, { behaviour: { needsShippingPoint: true } });
    await sandbox("PATCH", `accounts/${shop.ozon.name}`, { behaviour: { labelDelayMs: 0 } });
    for (const channel of shop.channels) {
      await channel.buy("MUG", 1, { marked: channel === shop.ozon });
      await channel.buy("PAN", 1);
    }
    await waitFor(async () =>
      expect((await openOrders(shop)).map(({ stage }) => stage)).toEqual(Array(10).fill("to-pack")),
    );
    const mugs = (await openOrders(shop)).filter(({ picks }) => picks[0].sku === "MUG");
    const mugOn = (marketplace) => mugs.find(({ account }) => account === shop[marketplace].name);
    const { page, faults, within, press, follow, field, sees, row, scan, scanned, selected, pagesOf } =
      await packing(shop);

    await press("Pick list for all");
    await sees("10 units for 10 orders", within("dialog", "Pick list"));
    await press("Close");

    // The focus is back on the button, which the scanner's Enter must not press.
    await scan(`0${MUG_BARCODE}`);
    await sees(`Order ${mugs[0].orderId} on ${mugs[0].account}, match 1 of 5`, scanned);
    await scan(`0${MUG_BARCODE}`);
    await sees(`Order ${mugs[1].orderId} on ${mugs[1].account}, match 2 of 5`, scanned);
    await sees("1 selected", selected);
    await scan("NO SUCH THING");
    await sees("No open order matches NO SUCH THING", scanned);
    expect(await page.getByRole("dialog").count()).toBe(0);
    for (const { account, orderId } of mugs) {
      await scan(orderId);
      await sees(`Order ${orderId} on ${account}.`, scanned);
    }
    await sees("5 selected", selected);

    await press("Ship");
    await field("Carrier for all").fill("DHL");
    for (const marketplace of ["bol", "amazon"]) {
      await within("group", `Order ${mugOn(marketplace).orderId}`)
        .getByLabel("Tracking number")
        .focus();
      await scan(`JVGL-${marketplace}`);
    }
    await field("Marking codes of MUG").focus();
    await scan(MARKING_CODE);
    await within("button", "Ship 5 orders").focus();
    await scan(MUG_BARCODE);
    await sees("A scan was ignored");
    expect(await requestsOf(shop)).toEqual([]);
    await press("Ship 5 orders");
    await within("link", /^To pack 5/).waitFor();
    await within("link", /^Packed 3/).waitFor();
    await sees("5 selected", selected);

    await press("Labels");
    await sees(mugOn("amazon").orderId, within("dialog", "No label for 2 orders"));
    expect(await pagesOf(within("button", "Download the other 3"))).toBe(3);

    await press("Clear");
    await field("Select all on this page").check();
    await press("Cancel orders");
    await field("Reason").selectOption("Out of stock");
    await press("Continue");
    await sees("stay off sale on every marketplace", within("dialog", "Cancel 5 orders?"));
    await press("Cancel 5 orders");
    await within("link", /^To pack 0/).waitFor();

    await follow("Hand-over");
    const closing = (marketplace) =>
      within("region", "To hand over").getByRole("row").filter({ hasText: shop[marketplace].name });
    for (const marketplace of CARRIED) {
      await closing(marketplace).getByRole("button", { name: "Hand over" }).click();
      await press("Close the hand-over");
    }
    await sees("Give the drop-off point", closing("wildberries"));
    await closing("wildberries").getByRole("button", { name: "Hand over" }).click();
    await field("Drop-off point").fill("102");
    await press("Close the hand-over");
    for (const marketplace of CARRIED)
      expect(
        await pagesOf(row(shop[marketplace].name).getByRole("button", { name: "Papers" })),
      ).toBeGreaterThan(0);

    await shop.holds("MUG", { onHand: 15, reserved: 0 });
    await waitFor(async () => expect(await openOrders(shop)).toEqual([]));
    expect(await shop.level("PAN")).toEqual({ onHand: 20, reserved: 5 });
    await page.goto(`${stackStatus().apiUrl}/#/inbox?tenant=${shop.id}`);
    await follow("Shelf to count");
    await press("Count");
    await field("On hand").fill("12");
    await press("Set stock");
    await shop.shows({ MUG: 15, PAN: 12 });

    for (const { name } of shop.channels) {
      const states = (await sandbox("GET", `orders?account=${name}`)).map(({ parts }) => parts[0].state);
      expect([name, ...states]).toEqual([name, "shipped", "cancelled"]);
    }
    expect((await requestsOf(shop)).flatMap(({ terms }) => Object.values(terms.markingCodes ?? {}))).toEqual([
      [MARKING_CODE],
    ]);
    const tracked = (await requestsOf(shop)).filter(({ terms }) => terms.trackingNumber);
    expect(Object.fromEntries(tracked.map(({ account, terms }) => [account, terms.trackingNumber]))).toEqual({
      [shop.bol.name]: "JVGL-bol",
      [shop.amazon.name]: "JVGL-amazon",
    });

    await page.goto(`${stackStatus().apiUrl}/#/sellers/${shop.id}/accounts/${shop["yandex-market"].name}`);
    await press("Turn on");
    expect(await field("Secret URL").inputValue()).toContain("/v1/notifications/");
    await press("Done");
    await press("Turn off");
    await press("Turn them off");
    await sees("They are off.");
    expect(faults.filter((fault) => !/status of 409.*labels$/.test(fault))).toEqual([]);
  },
);

test.concurrent("an address that will be hidden is shown first, and a stop is explained", async () => {
  const { shop, channel } = await liveChannel(
    "wildberries",
    { MUG: 5 },
    { behaviour: { sellerDeliversFrom: ["main"] } },
  );
  await channel.buy("MUG", 1);
  const { page, faults, within, press, field, sees, row } = await packing(shop);

  await row("MUG").getByRole("checkbox").check();
  await api("POST", "/controls", { tenant: shop.id, action: "stop" });
  await press("Ship");
  const address = await within("dialog", "Ship").locator("address").innerText();
  await press("Ship 1 order");
  await field("I have printed or copied every address").check();
  await page.emulateMedia({ media: "print" });
  expect((await page.locator("body").innerText()).trim()).toBe(address);
  await page.emulateMedia({ media: "screen" });
  await press("Ship 1 order");
  await sees("is under a stop", within("dialog", "1 of 1 order rejected"));
  await press("Done");
  await sees(`Nothing can be shipped, cancelled or handed over on ${channel.name}`);

  await api("POST", "/controls/lift", { tenant: shop.id, action: "stop" });
  await press("Ship 1 order");
  await shop.holds("MUG", { onHand: 4, reserved: 0 });
  await waitFor(async () => expect(await page.locator("address").count()).toBe(0));
  expect(await page.evaluate("[...Object.keys(localStorage), ...Object.keys(sessionStorage)]")).toEqual([
    "shelfsync-key",
  ]);
  expect(faults).toEqual([]);
});

test.concurrent(
  "a refusal and a buyer's request are dealt with from the inbox, and a return is accepted",
  async () => {
    const { shop, channel } = await liveChannel("bol", { MUG: 5 });
    const order = await channel.buy("MUG", 2);
    const { page, faults, within, press, follow, field, sees, row } = await packing(shop);
    const open = async (cause) => {
      await page.goto(`${stackStatus().apiUrl}/#/inbox?tenant=${shop.id}`);
      await follow(cause);
      await row("rder").getByText("Open", { exact: true }).click();
    };

    await row("MUG").getByRole("checkbox").check();
    await press("Ship");
    await field("Carrier").fill("Pigeon");
    await field("Tracking number").fill("1");
    await press("Ship 1 order");
    await sees("Shipping was refused", row("MUG"));
    await open("Request refused");
    await row("Shipping was refused").getByRole("button", { name: "Dismiss" }).click();
    await sees("1 refusal dismissed");

    await channel.act(order, "request-cancellation");
    await within("link", /^On hold 1.*1 to answer/).waitFor();
    await open("Buyer asks to cancel");
    await press("Accept");
    await press("Accept the request");
    await sees("It has nothing left to ship");
    await shop.holds("MUG", { onHand: 5, reserved: 0 });

    const returned = await channel.buy("MUG", 1);
    for (const action of ["ship", "deliver", "return"]) await channel.act(returned, action);
    await waitFor(async () =>
      expect((await api("GET", `/tenants/${shop.id}/returns`)).items).toHaveLength(1),
    );
    await follow("Orders");
    await follow("Returns");
    await row("To inspect").getByRole("checkbox").check();
    await press("Accept on the marketplace");
    await sees("may refund the buyer");
    await press("Accept 1 return");
    await follow("Requests");
    await sees("Done", row("Accepting a return"));
    expect(faults).toEqual([]);
  },
);

test.concurrent(
  "sales from elsewhere are entered, found among many, shipped in part and returned",
  async () => {
    const shop = await emptyShop();
    await shop.addProducts({ MUG: 5000, PAN: 9 });
    const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
    const sell = (orderIds, placedAt) =>
      api("POST", `/tenants/${shop.id}/orders`, {
        items: orderIds.map((orderId) => ({
          channel: "till",
          orderId,
          placedAt,
          lines: [{ sku: "MUG", quantity: 1 }],
        })),
      });
    for (const [day, hours] of [
      ["A", 25],
      ["B", 22],
    ])
      await sell(
        Array.from({ length: 60 }, (_, index) => `${day}-${index}`),
        hoursAgo(hours),
      );
    const { page, faults, within, press, follow, field, sees, row, scan, scanned, selected } =
      await packing(shop);
    await within("link", /^To pack 120 60 late 60 due soon/).waitFor();

    await follow("Orders");
    await press("Enter a sale");
    await field("Order number").fill("W 17");
    await field("SKU 1").fill("PAN");
    await field("Units 1").fill("3");
    await press("Reserve it");
    await sees("Order W 17 is reserved");
    await follow("To ship");
    await within("navigation", "Stages").waitFor();
    await scan("PAN");
    await sees("Order W 17 on shop", scanned);
    await sees("estimate", row("W 17"));
    await sees("Page 3");

    // A more urgent order comes in while a form is being filled.
    await press("Ship");
    await field("Ship only a part").check();
    await field("Units of PAN").fill("2");
    await sell(["C-0"], hoursAgo(48));
    await sees("Show 1 new");
    await press("Ship 1 order");
    await sees("A part was shipped", row("W 17"));
    await sees("1 selected", selected);
    expect(await page.locator(".packing tbody tr").count()).toBe(21);
    expect(await shop.level("PAN")).toEqual({ onHand: 7, reserved: 1 });

    await follow("Orders");
    await row("W 17").getByRole("button", { name: "Return" }).click();
    await field("Return number").fill("R-1");
    await press("Enter the return");
    await follow("Returns");
    await sees("To inspect", row("R-1"));
    expect(faults).toEqual([]);
  },
);
