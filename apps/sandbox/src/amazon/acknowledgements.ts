// The order acknowledgement feed, by which a seller cancels. Its result codes are not Amazon's own.
import type { OrderActions } from "../core/order-actions";
import { isOpen, itemIdOf, listedOrder, statusOf } from "./orders";
import type { AmazonAccount } from "./settings";

export const ACKNOWLEDGEMENTS = "POST_ORDER_ACKNOWLEDGEMENT_DATA";

const REASONS = `NoInventory ShippingAddressUndeliverable CustomerExchange BuyerCanceled GeneralAdjustment
  CarrierCreditDecision RiskAssessmentInformationNotValid CarrierCoverageFailure CustomerReturn
  MerchandiseNotReceived CannotVerifyInformation PricingError RejectOrder WeatherDelay`.split(/\s+/);

/** Processes a file, and returns its report. */
export type Acknowledge = (xml: string, ignored: boolean, atMs: number) => string;

type Failure = readonly [code: number, description: string];

const all = (xml: string, name: string): string[] =>
  [...xml.matchAll(new RegExp(`<${name}>(.*?)</${name}>`, "gs"))].map(([, inner = ""]) => inner);
const one = (xml: string, name: string): string => all(xml, name)[0] ?? "";
const tag = (name: string, ...inner: (string | number)[]): string => `<${name}>${inner.join("")}</${name}>`;

export function acknowledger(account: AmazonAccount, actionsAt: (atMs: number) => OrderActions): Acknowledge {
  function process(message: string, ignored: boolean, atMs: number): Failure | undefined {
    const first = listedOrder(account, one(message, "AmazonOrderID"));
    if (!first) return [18028, "The order was not found"];
    if (one(message, "StatusCode") === "Success") return undefined;
    const parts = account.orders.partsOf(first.orderId);
    const itemIds = parts.flatMap(({ lines }) => lines).map(({ sku }) => itemIdOf(account, first, sku));
    const reasons = all(message, "CancelReason");

    let failure: Failure | undefined;
    if (one(message, "StatusCode") !== "Failure" || reasons.some((reason) => !REASONS.includes(reason)))
      failure = [25, "The message is invalid"];
    else if (all(message, "AmazonOrderItemCode").some((id) => !itemIds.includes(id)))
      failure = [18028, "The item was not found"];
    else if (!parts.some(isOpen) || statusOf(account, parts) === "PENDING")
      failure = [18021, "The order&apos;s state does not allow a cancellation"];
    // Whichever items it names, the whole order goes, with what is on its way.
    else if (!ignored) actionsAt(atMs).cancel(parts, "seller", undefined, reasons[0]);
    const outcome = failure ? "refused" : ignored ? "ignored" : "applied";
    account.logOrderAct({ order: first.orderId, step: "cancel", outcome });
    return failure;
  }

  return (xml, ignored, atMs) => {
    const isValid =
      one(xml, "MerchantIdentifier") === account.row.sellerId &&
      one(xml, "MessageType") === "OrderAcknowledgement";
    const messages = isValid ? all(xml, "Message") : [];
    const result = (id: string, [code, description]: Failure): string =>
      tag(
        "Result",
        tag("MessageID", id),
        tag("ResultCode", "Error"),
        tag("ResultMessageCode", code),
        tag("ResultDescription", description),
      );
    const results = messages.flatMap((message) => {
      const failure = process(message, ignored, atMs);
      return failure ? result(one(message, "MessageID"), failure) : [];
    });
    const report = tag(
      "ProcessingReport",
      tag("StatusCode", "Complete"),
      tag(
        "ProcessingSummary",
        tag("MessagesProcessed", messages.length),
        tag("MessagesSuccessful", messages.length - results.length),
        tag("MessagesWithError", isValid ? results.length : 1),
      ),
      ...(isValid ? results : [result("0", [5000, "The envelope is ill-formed"])]),
    );
    return tag("AmazonEnvelope", tag("MessageType", "ProcessingReport"), tag("Message", report));
  };
}
