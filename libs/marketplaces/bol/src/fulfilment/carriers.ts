// bol's transporter codes are in no specification, and come from integrators' lists. Pure.
import { clip } from "@shelfsync/ports";

/** These may go without a tracking number. */
const UNTRACKED = ["BRIEFPOST", "TNT_BRIEF", "BPOST_BRIEF", "DHL-GLOBAL-MAIL", "COURIER", "OTHER"];
const TRACKED =
  `TNT TNT-EXTRA TNT-EXPRESS DHL DHLFORYOU DHL_DE DPD-NL DPD-BE BPOST_BE GLS UPS FEDEX_NL FEDEX_BE
  DYL TSN FIEGE TRANSMISSION PARCEL-NL LOGOIX PACKS RJP`.split(/\s+/);

const NAMES = {
  PostNL: "TNT",
  "PostNL Extra@Home": "TNT-EXTRA",
  "PostNL Briefpost": "TNT_BRIEF",
  "DHL Germany": "DHL_DE",
  DPD: "DPD-NL",
  "DPD Nederland": "DPD-NL",
  "DPD België": "DPD-BE",
  "DPD Belgium": "DPD-BE",
  bpost: "BPOST_BE",
  Dynalogic: "DYL",
};

const plain = (name: string): string =>
  name
    .normalize("NFD")
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

const CODES = new Map([
  ...[...UNTRACKED, ...TRACKED].map((code) => [plain(code), code] as const),
  ...Object.entries(NAMES).map(([name, code]) => [plain(name), code] as const),
]);

const CHOICES =
  "PostNL, DHL, DHL For You, DPD, DPD BE, bpost, GLS, UPS, FedEx NL, FedEx BE, another of bol's codes, or OTHER";

export function transportOf(
  carrier = "",
  trackingNumber = "",
): { transporterCode: string; trackAndTrace?: string } | { code: string; message: string } {
  if (carrier.trim() === "")
    return { code: "carrier-needed", message: `bol needs a carrier. Give ${CHOICES}.` };
  const transporterCode = CODES.get(plain(carrier));
  if (transporterCode === undefined)
    return {
      code: "unknown-carrier",
      message: `"${clip(carrier)}" is no carrier that we know at bol. Give ${CHOICES}.`,
    };
  const trackAndTrace = trackingNumber.trim();
  if (trackAndTrace !== "") return { transporterCode, trackAndTrace };
  if (UNTRACKED.includes(transporterCode)) return { transporterCode };
  const message = `Give the tracking number, or one of these carriers, which need none: ${UNTRACKED.join(", ")}.`;
  return { code: "tracking-needed", message };
}
