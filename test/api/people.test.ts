import { randomUUID } from "node:crypto";

import { beginSignIn } from "@shelfsync/people";
import { openKeyring } from "@shelfsync/catalog";

import { runCli, stackAddresses, stackEnvironment } from "../stack";
import { api, request } from "../support/api";
import { guarded } from "../support/routes";
import { database, emptyShop, FAST } from "../support/shop";
import { startSignIn, Visitor } from "../support/sign-in";

const cleanup = new AsyncDisposableStack();
let site;
beforeAll(async () => (site = await startSignIn(cleanup)));
afterEach(() => site.trust(Object.assign(site.provider, { isDown: false })));
afterAll(() => cleanup.disposeAsync());

function newAccount(claims = {}, provider = site.provider) {
  const subject = randomUUID();
  const account = { subject, email: `${subject.slice(0, 8)}@example.com`, email_verified: true, ...claims };
  provider.accounts.set(account.subject, account);
  return account;
}

async function invite(email, role, shop?, more = {}) {
  const reply = await site.asOperator("POST", "/people", { email, role, tenant: shop?.id, ...more });
  expect(reply).toMatchObject({ status: 200 });
}

async function signedIn({ subject }) {
  const visitor = new Visitor(site.url);
  expect(await visitor.signIn(subject)).toBe(`${site.url}/`);
  return visitor;
}

async function personWith(role, shop?) {
  const account = newAccount();
  await invite(account.email, role, shop);
  return Object.assign(await signedIn(account), account);
}

const statusOfMe = async (visitor, actingFor) => (await visitor.call(actingFor, "GET", "/me")).status;

async function expectFailure(visitor, address, reason) {
  expect((await visitor.redirectOf(address)).href).toBe(`${site.url}/#sign-in=${reason}`);
  expect(await visitor.person()).toBeNull();
}

test("an invited person signs in across replicas, and the history names them", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 1 });
  const { subject, email } = newAccount();
  await invite(email.toUpperCase(), "warehouse", shop);
  const visitor = new Visitor(site.url);
  const back = await visitor.answer({ account: subject });
  const finished = await visitor.fetch(`${await site.addReplica()}${back.pathname}${back.search}`);
  expect(finished.headers.get("location")).toBe(`${site.url}/`);
  expect(finished.headers.getSetCookie()[0]).toMatch(
    /^shelfsync-session=[\w-]{43}; .*HttpOnly; SameSite=Lax$/,
  );

  expect(await visitor.person()).toMatchObject({ email, roles: [{ tenant: shop.id, role: "warehouse" }] });
  const items = [{ sku: "MUG", warehouse: "main", onHand: 7 }];
  await visitor.call(shop.id, "PATCH", `/tenants/${shop.id}/stock`, { items });
  expect(
    await shop.sql("SELECT actor FROM catalog.history WHERE tenant_id = $1 ORDER BY id DESC LIMIT 1"),
  ).toEqual([{ actor: `person:${shop.id}/${email}` }]);

  const token = visitor.cookies.get("shelfsync-session");
  const stored = await database.rows(
    "SELECT s::text, hash = sha256($1) AS hashed FROM api.sessions s WHERE subject = $2",
    [Buffer.from(token), subject],
  );
  expect(stored).toEqual([{ s: expect.not.stringContaining(token), hashed: true }]);
  // What a link or a form on another site could send.
  expect((await visitor.fetch(`${site.url}/v1/me`)).status).toBe(401);
});

test("a sign-in is finished only by the browser that began it, with its state, in time and once", async () => {
  const { subject } = newAccount();
  const [visitor, other] = [new Visitor(site.url), new Visitor(site.url)];
  const back = await visitor.answer({ account: subject });
  const changed = (name, value) => {
    const address = new URL(back);
    address.searchParams.set(name, value);
    return address;
  };
  await expectFailure(other, back, "stale");
  const othersState = (await other.begin()).searchParams.get("state");
  await expectFailure(other, back, "stale");
  await expectFailure(visitor, changed("state", othersState), "stale");
  await expectFailure(visitor, changed("iss", "http://127.0.0.1/another"), "failed");

  const again = Object.assign(new Visitor(site.url), { cookies: new Map(visitor.cookies) });
  expect((await visitor.redirectOf(back)).href).toBe(`${site.url}/`);
  await expectFailure(again, back, "failed");
  expect(site.logged.at(-1)[0].detail).toContain("invalid_grant");
  expect(JSON.stringify(site.logged)).not.toContain(back.searchParams.get("code"));

  const call = { settings: site.settings, keyring: openKeyring(stackEnvironment()) };
  const { url, attempt } = await beginSignIn(call, { asksAgain: false }, Date.now() - 601_000);
  other.cookies.set("shelfsync-sign-in", attempt);
  await expectFailure(other, await other.answer({ account: subject }, url), "stale");
});

test.each(["nonce", "code_challenge"])("a code that was given for another %s is refused", async (name) => {
  const visitor = new Visitor(site.url);
  const page = await visitor.begin();
  page.searchParams.set(name, "x".repeat(43));
  await expectFailure(visitor, await visitor.answer({ account: newAccount().subject }, page), "failed");
});

test("a refusal, a wrong secret and a provider that is down each give a reason, and keys work meanwhile", async () => {
  const visitor = new Visitor(site.url);
  await expectFailure(visitor, await visitor.answer({ deny: "" }), "denied");
  site.trust(site.provider, "wrong");
  await expectFailure(visitor, await visitor.answer({ account: newAccount().subject }), "failed");
  expect(site.logged.at(-1)[0].detail).toContain("invalid_client");

  site.trust(site.provider);
  const viewer = await personWith("viewer");
  site.provider.isDown = true;
  await expectFailure(visitor, `${site.url}/v1/session/start`, "unreachable");
  expect([(await site.asOperator("GET", "/me")).status, await statusOfMe(viewer, "*")]).toEqual([200, 200]);
});

test.each([false, undefined])("an address whose email_verified is %s needs the subject", async (verified) => {
  const shop = await emptyShop();
  const account = newAccount({ email_verified: verified });
  const { email, subject } = account;
  await invite(email, "viewer", shop);
  const visitor = await signedIn(account);
  expect(await visitor.person()).toMatchObject({ email, subject, isEmailVerified: false, roles: [] });
  expect([await statusOfMe(visitor, shop.id), await statusOfMe(visitor, "*")]).toEqual([401, 401]);
  await site.asOperator("PATCH", `/people/${email}`, { tenant: shop.id, subject });
  expect(await statusOfMe(visitor, shop.id)).toBe(200);
});

test("once bound, a person is their issuer and subject, whoever has the address", async () => {
  const shop = await emptyShop();
  const anna = await personWith("admin", shop);
  const { email, subject } = anna;
  expect((await (await signedIn(newAccount({ email }))).person()).roles).toEqual([]);
  newAccount({ subject, email: "married@example.com" });
  expect((await (await signedIn(anna)).call(shop.id, "GET", "/me")).body.name).toBe(email);
  const rebinding = await site.asOperator("PATCH", `/people/${email}`, { tenant: shop.id, subject: "other" });
  expect(rebinding.body.code).toBe("other-identity");

  const another = await site.addProvider({ emailInIdToken: true });
  site.trust(another);
  expect(await statusOfMe(anna, shop.id)).toBe(401);
  const namesake = newAccount({ subject, email }, another);
  expect((await (await signedIn(namesake)).person()).roles).toEqual([]);
  await site.asOperator("DELETE", `/people/${email}`);
  await invite(email, "viewer", shop);
  expect(await statusOfMe(await signedIn(namesake), shop.id)).toBe(200);
});

test("a session ends when it expires or is signed out of, and then the provider asks again", async () => {
  const first = await personWith("viewer");
  await database.rows("UPDATE api.sessions SET expires_at = now() WHERE subject = $1", [first.subject]);
  expect(await statusOfMe(first, "*")).toBe(401);
  expect((await first.begin()).searchParams.get("prompt")).toBeNull();

  const second = await signedIn(first);
  const copy = Object.assign(new Visitor(site.url), { cookies: new Map(second.cookies) });
  expect(await statusOfMe(copy, "*")).toBe(200);
  await second.fetch(`${site.url}/v1/session`, { method: "DELETE" });
  expect(await statusOfMe(copy, "*")).toBe(401);
  expect((await second.begin()).searchParams.get("prompt")).toBe("login");
});

test("G8: a request acts for one seller, under the role that the person has there now", async () => {
  const [own, second, other] = [await emptyShop(), await emptyShop(), await emptyShop()];
  const person = await personWith("admin", own);
  await invite(person.email, "viewer", second);
  const rename = async (shop, actingFor = shop) =>
    (await person.call(actingFor.id, "PATCH", `/tenants/${shop.id}`, { name: "New" })).status;
  expect([await rename(own), await rename(second), await rename(second, own)]).toEqual([200, 403, 404]);
  expect([await statusOfMe(person, other.id), await statusOfMe(person, "*")]).toEqual([401, 401]);
  expect((await person.call(own.id, "GET", "/tenants")).body.items).toMatchObject([{ id: own.id }]);
  for (const { name } of guarded.filter((route) => route.name.includes(":tenant"))) {
    const [method, path] = name.replace(":tenant", other.id).replaceAll(/:\w+/g, "x").split(" ");
    expect([name, (await person.call(own.id, method, path)).status]).toEqual([name, 404]);
  }
  expect((await person.call(own.id, "GET", "/people")).status).toBe(403);

  await site.asOperator("PATCH", `/people/${person.email}`, { tenant: own.id, role: "manager" });
  expect(await rename(own)).toBe(403);
  await site.asOperator("DELETE", `/people/${person.email}?tenant=${own.id}`);
  expect([await statusOfMe(person, own.id), await statusOfMe(person, second.id)]).toEqual([401, 200]);

  await request("GET", `/tenants/${second.id}/export`);
  await api("POST", `/tenants/${second.id}/offboarding`, { confirm: second.id, stock: "leave" });
  expect(await person.person()).toBeNull();
  expect(await database.rows("SELECT FROM api.people WHERE email = $1", [person.email])).toEqual([]);
});

test("a seller's people and keys lift each other's controls, but not an operator's", async () => {
  const [shop, second] = [await emptyShop(), await emptyShop()];
  const [admin, operator] = [await personWith("admin", shop), await personWith("operator")];
  await invite(admin.email, "admin", second);
  const { secret: key } = await api("POST", "/keys", { name: "erp", scope: "tenant", tenant: shop.id });
  // One Idempotency-Key, so that a reply that was kept for the other seller would show.
  for (const { id } of [shop, second]) {
    const { body } = await admin.call(
      id,
      "POST",
      "/controls",
      { action: "stop" },
      { "idempotency-key": "1" },
    );
    expect(body.inForce).toContainEqual(expect.objectContaining({ setBy: `person:${id}/${admin.email}` }));
  }
  await operator.call("*", "POST", "/controls", { action: "off-sale", tenant: shop.id });
  expect((await api("POST", "/controls/lift", {}, { key })).lifted).toMatchObject([{ action: "stop" }]);
  await api("POST", "/controls", { action: "zeros-only" }, { key });
  expect((await admin.call(shop.id, "POST", "/controls/lift", {})).body).toMatchObject({
    lifted: [{ action: "zeros-only" }],
    inForce: [{ action: "off-sale", setBy: `person:${operator.email}` }],
  });
});

test("a person's consent link lasts no longer than their role", async () => {
  const shop = await emptyShop();
  const admin = await personWith("admin", shop);
  const channel = await shop.addChannel("marktplaats", [], { speed: FAST });
  async function agreedLink() {
    const path = `/tenants/${shop.id}/accounts/${channel.name}/consent`;
    const { body } = await admin.call(shop.id, "POST", path, { marketplace: "marktplaats", sandbox: true });
    return `${body.url}&account=${channel.name}`;
  }
  const [first, second] = [await agreedLink(), await agreedLink()];
  expect(await (await fetch(first)).text()).toContain("<h1>Connected");
  await site.asOperator("PATCH", `/people/${admin.email}`, { tenant: shop.id, role: "viewer" });
  expect((await fetch(second)).status).toBe(410);
});

test("what cannot be granted is refused in words", async () => {
  const shop = await emptyShop();
  const { email } = newAccount();
  await invite(email, "viewer", shop);
  const detailOf = async (...call) => (await site.asOperator(...call)).body.detail;
  const refusalOf = (fields, key?) => detailOf("POST", "/people", { email, ...fields }, key);
  expect(await refusalOf({ role: "warehouse" })).toContain("is for one seller");
  expect(await refusalOf({ role: "operator", tenant: shop.id })).toContain("use the role admin");
  expect(await refusalOf({ role: "admin", tenant: shop.id })).toContain("has the role viewer");
  expect(await refusalOf({ role: "admin", tenant: "nobody" })).toContain("no tenant nobody");
  expect(await refusalOf({ role: "viewer", email: "a/b@example.com" })).toContain("email");
  expect(await detailOf("DELETE", `/people/${email}?tenant=*`)).toContain("for the whole fleet");
  expect(await detailOf("PATCH", "/people/nobody@example.com", { role: "viewer" })).toContain("no person");
  const narrowed = await api("POST", "/keys", {
    name: shop.id,
    scope: "operator",
    permissions: ["settings"],
  });
  expect(await refusalOf({ role: "operator" }, narrowed.secret)).toContain("needs the permissions");

  expect((await request("GET", "/session")).body).toEqual({ signInUrl: null, person: null });
  expect((await request("POST", "/people", { email, role: "viewer" })).body.code).toBe("no-provider");
});

test("the commands invite, change, list and remove", async () => {
  const [{ id }, { email }] = [await emptyShop(), newAccount()];
  const env = { SHELFSYNC_API_URL: site.url, SHELFSYNC_API_KEY: stackAddresses().apiKey };
  const people = async (...args) => (await runCli(["people", ...args, "--tenant", id], { env })).stdout;
  expect(await people("invite", email, "--role", "manager")).toContain(`has the role manager for ${id}`);
  expect(await people("set", email, "--role", "manager")).toContain("Nothing changed.");
  expect(await people("list")).toMatch(new RegExp(`${email} +${id} +manager`));
  expect(await people("remove", email)).toContain("no longer has the role manager");
});
