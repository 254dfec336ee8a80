import { createConnector } from "./connectors";

test("G12: with no folder for it, a password is refused before anything is stored or sent", async () => {
  const rows = jest.fn();
  const context = { settings: { connectUrl: undefined, connectSecrets: undefined }, database: { rows } };
  const connection = { url: "postgres://erp@db/trade", password: "secret", settings: {} };
  await expect(createConnector(context, "a", {}, connection)).rejects.toMatchObject({
    kind: "refused",
    code: "no-connect-secrets",
  });
  expect(rows).not.toHaveBeenCalled();
});
