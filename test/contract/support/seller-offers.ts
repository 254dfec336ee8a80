// Random offers with all that a seller can set on each simulator, and the content of a catalog that equals them.
import type { Content } from "@shelfsync/ports";
import fc from "fast-check";

export interface SellerOffer {
  /** What the sandbox lists it with, beside a SKU and a quantity. */
  readonly traits: { readonly priceMinor: number } & Record<string, unknown>;
  readonly content?: Partial<Content>;
}

const some = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const oneOf = fc.constantFrom;
const between = (min: number, max: number) => fc.integer({ min, max });
const words = fc
  .array(oneOf("Pan", "RVS", "crème", '32"', "4,5 L", "a:b", "C:\\x", "🍳"), { minLength: 1, maxLength: 4 })
  .map((each) => each.join(" "));

/** The catalog has each field, or has nothing to say of it. */
const anyOf = (content: Partial<Content>) =>
  fc.subarray(Object.entries(content)).map((entries): Partial<Content> => Object.fromEntries(entries));

function offers<Traits extends object>(
  prices: fc.Arbitrary<number>,
  traitsAt: (priceMinor: number) => { [Name in keyof Traits]: fc.Arbitrary<Traits[Name]> },
): fc.Arbitrary<SellerOffer> {
  return prices.chain((priceMinor) =>
    fc.record(traitsAt(priceMinor)).map((traits) => ({ traits: { priceMinor, ...traits } })),
  );
}

const withContent = (
  base: fc.Arbitrary<SellerOffer>,
  contents: fc.Arbitrary<{ traits: object; content: Partial<Content> }>,
): fc.Arbitrary<SellerOffer> =>
  fc
    .tuple(base, contents)
    .chain(([offer, { traits, content }]) =>
      anyOf(content).map((known) => ({ traits: { ...offer.traits, ...traits }, content: known })),
    );

const roubles = between(600, 9000).map((whole) => whole * 100);
const cents = between(20_00, 900_00);
const below = (priceMinor: number) => some(oneOf(priceMinor - 100, priceMinor - 500));

export const ozonOffers = offers(roubles, (priceMinor) => ({
  oldPriceMinor: some(oneOf(priceMinor * 2, priceMinor * 3)),
  minPriceMinor: below(priceMinor),
}));

export const wildberriesOffers = offers(roubles, () => ({
  discountPercent: some(between(0, 80)),
  editableSizePrice: fc.boolean(),
  clearance: fc.boolean(),
}));

export const yandexMarketOffers = offers(roubles, (priceMinor) => ({
  discountBaseMinor: some(oneOf(priceMinor * 2, priceMinor * 3)),
  minimumForBestsellerMinor: below(priceMinor),
  shopPriceMinor: below(priceMinor),
}));

export const bolOffers = withContent(
  offers(cents, (priceMinor) => ({
    reference: some(words),
    onHold: fc.boolean(),
    economicOperatorId: some(oneOf("", "operator-1")),
    tiers: fc.subarray([2, 5, 10].map((quantity) => ({ quantity, priceMinor: priceMinor - quantity * 10 }))),
  })),
  fc.tuple(words, words, between(1, 90)).map(([title, text, grams]) => ({
    traits: {
      title,
      attributes: [
        { id: "Description", values: [{ value: `<h3>${title}</h3><p><strong>${text}</strong></p>` }] },
        { id: "Weight", values: [{ value: String(grams / 10), unitId: "unece.unit.KGM" }] },
        { id: "Material", values: [{ value: "Glas" }, { value: "Staal" }] },
        { id: "Colour", values: [{ value: "Rood" }] },
      ],
    },
    content: {
      title,
      description: `${title}\n\n${text}`,
      weightGrams: grams * 100,
      attributes: { Material: ["Staal", "Glas"] },
    },
  })),
);

const BELGIUM = { marketplace_id: "AMEN7PMS3EDWL" };
const inBoth = (value: string) => [
  { value: `NL ${value}`, language_tag: "nl_BE", ...BELGIUM },
  { value, language_tag: "fr_BE", ...BELGIUM },
];

/** For a seller whose home store is the Belgian one, which has two languages. */
export const amazonOffers = withContent(
  offers(cents, (priceMinor) => ({
    handlingDays: some(between(1, 20)),
    salePriceMinor: some(oneOf(priceMinor - 100)),
    minPriceMinor: some(oneOf(priceMinor - 500)),
    businessPriceMinor: below(priceMinor),
    besideFba: some(oneOf("listed", "hidden")),
    supplySourceQuantity: some(between(0, 9)),
  })),
  fc.tuple(words, words, between(1, 90)).map(([title, text, grams]) => ({
    traits: {
      attributes: {
        item_name: inBoth(title),
        bullet_point: inBoth(text),
        color: inBoth("Rouge"),
        item_package_weight: [{ value: grams / 10, unit: "kilograms", ...BELGIUM }],
        main_product_image_locator: [{ media_location: "https://shop.example/a.jpg", ...BELGIUM }],
      },
    },
    content: { title, weightGrams: grams * 100, attributes: { bullet_point: [text] } },
  })),
);

const limit = (leastCents: number) =>
  fc.record({
    limitMicros: fc.oneof(
      fc.constant("UNLIMITED"),
      between(leastCents, 90_000).map((n) => `${n}0000`),
    ),
  });
const attribute = (key: string, type: string, value: unknown) => ({
  key,
  label: key,
  locale: "nl",
  type,
  value,
});

/** A feed has no column for some fields. What it does about those is in marktplaats-keeping.test.ts. */
export function marktplaatsOffers(via: "api" | "feed"): fc.Arbitrary<SellerOffer> {
  const byCalls = <T>(arbitrary: fc.Arbitrary<T>) =>
    via === "api" ? some(arbitrary) : fc.constant(undefined);
  const ad = fc.record({
    title: words,
    description: words.map((text) => `<p>${text}<br/>Tweede regel</p>`),
    price: fc.record({
      priceType: oneOf("FIXED_PRICE", "BIDDING_FROM"),
      amountCents: cents,
      originalAmountCents: some(between(1000_00, 2000_00)),
      priceUnit: byCalls(oneOf("PER_DAY")),
    }),
    sellerName: words,
    phoneNumber: some(oneOf("+31201234567")),
    allowContactByEmail: fc.boolean(),
    bidMicros: fc.oneof(
      fc.constant("AUTOMATIC"),
      between(1, 250).map((n) => `${n}0000`),
    ),
    budgets: fc.record({ daily: limit(1000), total: limit(100) }),
    links: fc.record({ url: some(oneOf("https://shop.example/pan?a=1&b=2")), displayUrl: some(words) }),
    images: fc.subarray(["a", "b", "c"].map((name) => ({ src: `https://shop.example/${name}.jpg` }))),
    shippingOptions: fc.subarray([
      { type: "SHIP", costCents: 0, time: "1d" },
      { type: "PICKUP", pickupLocation: "3541CB" },
    ]),
    attributes: fc.subarray([
      attribute("Merk", "STRING", "Acme"),
      attribute("Kleur", "LIST", ["rood", "wit"]),
      attribute("Schaal: cm", "STRING", '1:2"'),
      ...(via === "api"
        ? [attribute("Inhoud", "NUMBER", 4), { ...attribute("Merk", "STRING", "Acme"), locale: "en_US" }]
        : []),
    ]),
    postcode: byCalls(oneOf("1097DN")),
    salutation: byCalls(oneOf("FAMILY")),
    campaignId: byCalls(oneOf(77)),
  });
  const hold = some(oneOf("BUDGET_REACHED", "DOMAIN_PENDING"));
  return fc.tuple(ad, hold).chain(([ad, hold]) =>
    anyOf({
      title: ad.title,
      description: ad.description.replace(/<\/?p>/g, "").replace("<br/>", "\n"),
      category: "501",
      photos: ad.images.map(({ src }) => src),
      attributes: Object.fromEntries(
        ad.attributes.flatMap(({ key, locale, value }) =>
          locale === "nl" ? [[key, [value].flat().map(String)]] : [],
        ),
      ),
      terms: { sellerName: ad.sellerName },
    }).map((content) => ({ traits: { priceMinor: ad.price.amountCents, hold, ad }, content })),
  );
}
