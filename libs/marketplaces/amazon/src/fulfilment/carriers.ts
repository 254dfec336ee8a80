// Amazon's carrier codes differ by store, and no call lists them. These are the European ones in its feed schema.

/** Each code, and the other names of that carrier. */
const CARRIERS: Readonly<Record<string, readonly string[]>> = {
  "Amazon Shipping": [],
  Chronopost: [],
  "Deutsche Post": [],
  DHL: ["DHL Paket"],
  "DHL Global Mail": [],
  DPD: [],
  Fastway: [],
  FedEx: ["Federal Express"],
  GLS: [],
  "GO!": [],
  "Hermes Logistik Gruppe": ["Hermes Germany"],
  "La Poste": [],
  Parcelforce: ["Parcelforce Worldwide"],
  "Poste Italiane": [],
  "Royal Mail": [],
  SDA: [],
  TNT: [],
  UPS: ["United Parcel Service"],
  Yodel: [],
};

const plain = (name: string): string => name.toLowerCase().replaceAll(/[\s!._-]/g, "");

/** Any other carrier goes by the name that the seller gave. */
export function carrierOf(name: string): { carrierCode: string; carrierName: string } {
  const [code] =
    Object.entries(CARRIERS).find((names) => names.flat().some((each) => plain(each) === plain(name))) ?? [];
  return { carrierCode: code ?? "Other", carrierName: code ?? name };
}
