import { api } from "../support/api";
import { launchBrowser, openConsole, operating } from "../support/browser";
import { guarded } from "../support/routes";
import { emptyShop, liveChannel } from "../support/shop";
import { startSignIn, Visitor } from "../support/sign-in";

/** An import and a retry go by their content, and so reach only stock. */
const WAREHOUSE_WRITES =
  /^(POST|PATCH) \/tenants\/:tenant\/(stock|orders|order-requests|returns|imports|retry)(\/|$)/;

const cleanup = new AsyncDisposableStack();
let browser, site;
beforeAll(
  async () => ([browser, site] = await Promise.all([launchBrowser(), startSignIn(cleanup)])),
  400_000,
);
afterAll(() => Promise.all([browser?.close(), cleanup.disposeAsync()]));

async function signIn(email, button, { hash = "", locale } = {}) {
  site.provider.accounts.set(email, { email, email_verified: true });
  const opened = await openConsole(browser, hash, locale, { apiUrl: site.url, issuer: site.provider.issuer });
  const person = operating(opened.page);
  await person.press(button);
  await person.field("Account").fill(email);
  await person.press("Continue");
  return { ...opened, ...person };
}

test.concurrent(
  "a warehouse user signs in, in Russian, ships an order, sets stock and can do nothing else",
  async () => {
    const { shop, channel } = await liveChannel("ozon", { MUG: 5 });
    await channel.buy("MUG", 1);
    const email = `anna@${shop.id}.example`;
    await site.asOperator("POST", "/people", { email, role: "warehouse", tenant: shop.id });
    const { page, faults, within, press, follow, sees, row } = await signIn(
      email,
      "Войти через организацию",
      { locale: "ru-RU" },
    );
    const textsOf = async (scope, role) =>
      (await scope.getByRole(role).allInnerTexts()).map((text) => text.trim());

    await row("MUG").getByRole("checkbox").check();
    await sees("Кладовщик");
    expect(await textsOf(page.locator("aside"), "link")).toEqual(["Товары", "К отгрузке", "Заказы"]);
    expect(await textsOf(page.locator(".top"), "button")).toEqual([]);
    await press("Отгрузить");
    await press("Отгрузить 1 заказ");
    await within("link", /^Собрано 1/).waitFor();
    expect((await api("GET", `/tenants/${shop.id}/order-requests`)).items).toMatchObject([
      { requestedBy: `person:${shop.id}/${email}` },
    ]);

    await follow("Товары");
    await follow("MUG");
    await press("Задать остаток");
    await within("dialog", "Задать остаток").getByLabel("На складе").fill("12");
    await within("dialog", "Задать остаток").getByRole("button", { name: "Задать остаток" }).click();
    await sees(`person:${shop.id}/${email}`, within("region", "История"));
    expect(await textsOf(page.locator(".page > header"), "button")).toEqual(["Задать остаток"]);
    await shop.shows({ MUG: 11 });

    const cookies = new Map((await page.context().cookies()).map(({ name, value }) => [name, value]));
    const session = Object.assign(new Visitor(site.url), { cookies });
    const allowed = [];
    for (const { name } of guarded.filter((route) => !route.name.startsWith("GET"))) {
      const [method, path] = name.replace(":tenant", shop.id).replaceAll(/:\w+/g, "x").split(" ");
      if ((await session.call(shop.id, method, path)).status !== 403) allowed.push(name);
    }
    expect(allowed).toContain("PATCH /tenants/:tenant/stock");
    expect(allowed.filter((name) => !WAREHOUSE_WRITES.test(name))).toEqual([]);

    await press("Выйти");
    await within("button", "Войти через организацию").waitFor();
    expect((await session.call(shop.id, "GET", "/me")).status).toBe(401);
    expect(faults).toEqual([]);
  },
);

test.concurrent(
  "an operator invites someone who had no access, who then switches between sellers",
  async () => {
    const [first, second] = [await emptyShop(), await emptyShop()];
    const [olga, email] = ["olga", "piet"].map((name) => `${name}@${first.id}.example`);
    await site.asOperator("POST", "/people", { email: olga, role: "operator" });
    const operator = await signIn(olga, "Sign in with your organisation", { hash: "#/people" });
    const piet = await signIn(email, "Sign in with your organisation");
    await piet.sees(`You are signed in as ${email}, who has no role here`);

    await operator.press("Invite a person");
    await operator.field("E-mail address").fill(email);
    await operator
      .within("dialog", "Invite a person")
      .getByLabel("Seller", { exact: true })
      .selectOption(first.id);
    await operator.within("radio", /^Admin/).check();
    await operator.press("Invite");
    await operator.sees(`${email} is invited`);
    await site.asOperator("POST", "/people", { email, role: "viewer", tenant: second.id });
    await piet.press("Try again");
    await piet.field("Work for").selectOption(second.id);
    await piet.sees("Viewer");
    await piet.page.goto(`${site.url}/#/sellers/${first.id}/products`);
    await piet.sees("Admin");

    await operator
      .row(email)
      .filter({ hasText: "Admin" })
      .getByRole("button", { name: "Remove role" })
      .click();
    await operator.page.getByRole("dialog").getByRole("button", { name: "Remove role" }).click();
    await operator.sees("The role is removed.");
    await piet.page.goto(`${site.url}/#/inbox`);
    await piet.sees("Viewer");

    await operator.follow("Keys");
    await operator.press("Make a key");
    // Other tests' keys must not push it off the first page.
    await operator.field("Name").fill(`0-${first.id}`);
    await operator.field("Narrow it to some permissions").check();
    await operator.field("Reports").check();
    await operator.press("Make key");
    await operator.press("Done");
    await operator.sees("Reports", operator.row(first.id).filter({ hasText: `person:${olga}` }));
    expect([...operator.faults, ...piet.faults]).toEqual([]);
  },
);
