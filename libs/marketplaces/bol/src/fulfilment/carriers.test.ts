import { transportOf } from "./carriers";

test.each([
  ["Post NL", "TNT"],
  ["dhl", "DHL"],
  ["DHL For You", "DHLFORYOU"],
  ["DPD", "DPD-NL"],
  ["dpd belgie", "DPD-BE"],
  ["BPOST", "BPOST_BE"],
  ["tnt_extra", "TNT-EXTRA"],
])("%s is %s", (carrier, transporterCode) => {
  expect(transportOf(carrier, " 123 ")).toEqual({ transporterCode, trackAndTrace: "123" });
});

test.each(["FedEx", "DH", "constructor", "СДЭК"])("%s is not guessed at", (carrier) => {
  expect(transportOf(carrier, "123")).toMatchObject({ code: "unknown-carrier" });
});
