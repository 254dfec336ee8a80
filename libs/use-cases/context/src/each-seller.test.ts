import { forEachSeller } from "./each-seller";

test("a seller whose turn fails is named in the log, and the next is still served", async () => {
  const [served, logged] = [[], []];
  const sellers = ["a", "b", "c"].map((tenantId) => ({ tenantId }));
  await forEachSeller(
    { error: ({ tenant }) => logged.push(tenant) },
    "serving",
    sellers,
    async ({ tenantId }) => {
      if (tenantId === "b") throw new Error("timed out");
      served.push(tenantId);
    },
  );
  expect({ served, logged }).toEqual({ served: ["a", "c"], logged: ["b"] });
});
