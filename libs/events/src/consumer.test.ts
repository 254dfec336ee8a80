import fc from "fast-check";

import { handleRecords } from "./consumer";

const failure = (code) => Object.assign(new Error(code), { code });

async function handleAll(texts, errorFor) {
  const [handled, aside] = [[], []];
  const messages = texts.map((text, offset) => ({ offset, key: null, value: Buffer.from(text) }));
  const subscription = {
    decode: String,
    async handle(values) {
      const error = values.map(errorFor).find(Boolean);
      if (error) throw error;
      handled.push(...values);
    },
    setAside: async ({ offset }) => void aside.push(offset),
  };
  await handleRecords({ topic: "t", partition: 0, messages }, subscription, []);
  return { handled, aside };
}

test("G10: records that can never be handled are set aside, and the rest are handled in order", async () => {
  const errors = { nul: failure("22P05"), huge: failure("54000"), odd: new RangeError("odd") };
  const texts = fc.array(fc.constantFrom("a", "b", "c", ...Object.keys(errors)), { maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(texts, async (given) => {
      expect(await handleAll(given, (text) => errors[text])).toEqual({
        handled: given.filter((text) => !errors[text]),
        aside: [...given.keys()].filter((offset) => errors[given[offset]]),
      });
    }),
    { seed: 1 },
  );
});

test.each(["ECONNREFUSED", "57P01", "40P01", "53100", "42P01"])(
  "no record is blamed for %s",
  async (code) => {
    await expect(handleAll(["a", "b"], () => failure(code))).rejects.toThrow(code);
  },
);
