// What each cause in the inbox means to a person, and where it is cured.

import { words } from "../format";
import { t } from "../language/text";

export interface Cause {
  readonly title: string;
  readonly meaning: string;
  /** The seller's page on which it is put right. */
  readonly cure?: {
    readonly label: string;
    readonly page: string;
    readonly query?: Readonly<Record<string, string>>;
  };
}

const RECONNECT = { label: t("Renew the credentials"), page: "onboarding", query: { step: "connect" } };
const TRIAGE = { label: t("Open triage"), page: "onboarding", query: { step: "triage" } };
const IMPORTS = { label: t("Open imports"), page: "imports" };
const REVERT = { label: t("Revert a change"), page: "rules", query: { tab: "revert" } };
const TO_SHIP = { label: t("Open orders to ship"), page: "to-ship" };
const failing = (title: string): Cause => ({
  title,
  meaning: t(
    "The marketplace refuses these writes, does not answer, or is late in applying them, and still shows the old value. They are retried by themselves. Once the cause is cured, you can retry at once.",
  ),
});

const CAUSES: Readonly<Record<string, Cause>> = {
  "price-held": {
    title: t("Price held"),
    meaning: t(
      "A guard thinks that these prices are mistakes, so the marketplace keeps the old ones. Approve those that are meant, and correct the rest.",
    ),
    cure: REVERT,
  },
  "sku-failing": {
    title: t("Changes not published"),
    meaning: t(
      "Shelfsync fails to work out what these products should show, so the marketplaces keep the old figures. It tries again by itself, and other products are not held up. If it lasts, take them off sale in the portal and show the message to your operator.",
    ),
  },
  "price-mass-change": {
    title: t("Mass repricing held"),
    meaning: t(
      "Much of the account was repriced at once, as a broken import would. Release it if it is meant, and revert it if not.",
    ),
    cure: REVERT,
  },
  "stock-mass-change": {
    title: t("Mass stock change held"),
    meaning: t(
      "Much of the account went to zero or rose tenfold at once, as a broken import would. The old figures stay on sale until you release these or correct the stock.",
    ),
    cure: IMPORTS,
  },
  "stock-held": {
    title: t("Stock held"),
    meaning: t("These figures are not sent until what the message names is put right."),
  },
  "content-held": {
    title: t("Content held"),
    meaning: t("These listings' content is not sent until what the message names is put right."),
  },
  "feed-withheld": {
    title: t("Offers that stop the feed"),
    meaning: t(
      "A feed would pause these offers or erase a part of them, so it is not served, and only sell-outs reach the marketplace. Change or pause them in its portal, or connect by API calls, which keep everything.",
    ),
    cure: RECONNECT,
  },
  "feed-gap": {
    title: t("Not carried by the feed"),
    meaning: t(
      "A feed cannot hold what the message names. An offer that it names is left out, and so is off sale. Change it in the marketplace's portal, or connect by API calls, which keep everything.",
    ),
    cure: RECONNECT,
  },
  quarantined: {
    title: t("In quarantine"),
    meaning: t("The marketplace itself holds these prices. Release them in its portal, or change them."),
  },
  "price-extras-set-aside": {
    title: t("Crossed-out or volume price set aside"),
    meaning: t(
      "The marketplace does not allow what the seller had set beside the present price. It is remembered, and comes back with the first price that allows it. Setting another in the portal replaces it.",
    ),
  },
  "stock-failing": failing(t("Stock not delivered")),
  "price-failing": failing(t("Price not delivered")),
  "content-failing": failing(t("Content not delivered")),
  "another-writer": {
    title: t("Another writer"),
    meaning: t(
      "These values change back after each repair. Find the tool or person that writes them, or take the listings out of live mode.",
    ),
  },
  "not-for-sale": {
    title: t("Not for sale"),
    meaning: t(
      "The marketplace has the stock, but does not sell these offers. Its reason is in the message, and is cured in its portal.",
    ),
  },
  "left-on-sale": {
    title: t("Still on sale"),
    meaning: t(
      "The account was taken off sale, but Shelfsync cannot set these to zero. Do that in the marketplace's portal.",
    ),
  },
  "account-fault": {
    title: t("Account failing"),
    meaning: t(
      "Calls for the whole account fail, so its stock goes stale and can oversell. Most often its key was revoked.",
    ),
    cure: RECONNECT,
  },
  "credentials-expiring": {
    title: t("Credentials expiring"),
    meaning: t("Once they expire, nothing is sent and no order comes in."),
    cure: RECONNECT,
  },
  "publication-failing": {
    title: t("Not published"),
    meaning: t("No offer could be made for these products. The message says what is missing."),
  },
  oversold: {
    title: t("Oversold"),
    meaning: t(
      "These orders want more than there was. Find the goods, or cancel them under To ship as out of stock.",
    ),
    cure: { label: t("Open orders"), page: "orders", query: { only: "oversold" } },
  },
  "ship-soon": {
    title: t("Late or nearly late"),
    meaning: t(
      "These orders must leave within three hours, or should have left. Ship them and hand them over, or cancel them. Marketplaces count late orders against the seller.",
    ),
    cure: TO_SHIP,
  },
  "cancellation-requested": {
    title: t("Buyer asks to cancel"),
    meaning: t(
      "These orders are not shipped while the buyer waits for an answer. Open each, and accept or refuse.",
    ),
    cure: { ...TO_SHIP, query: { stage: "on-hold" } },
  },
  "request-refused": {
    title: t("Request refused"),
    meaning: t(
      "The marketplace did not do what was asked, and Shelfsync does not try again. Open it and ask again with what the message names, or do it in the portal and dismiss the refusal.",
    ),
    cure: TO_SHIP,
  },
  "request-waiting": {
    title: t("Request waiting"),
    meaning: t(
      "These were asked for over half an hour ago, and have not ended: the account is stopped or failing, or the marketplace is slow. They go on by themselves. One that has not been sent can be withdrawn.",
    ),
    cure: { label: t("Open requests"), page: "orders", query: { tab: "requests" } },
  },
  "count-needed": {
    title: t("Shelf to count"),
    meaning: t(
      "An order was cancelled for lack of these, so the stock figure is too high. The missing units stay off sale until the shelf is counted, here or in the system that keeps the count.",
    ),
  },
  "parked-order": {
    title: t("Order reserves nothing"),
    meaning: t(
      "The offer is linked to no product, or its location to no warehouse, so the sold units are still on sale elsewhere.",
    ),
    cure: TRIAGE,
  },
  "unclear-order": {
    title: t("Unclear order"),
    meaning: t(
      "These orders cannot be read, or are in a state that Shelfsync does not know. They are tried again, and stock that they may have sold stays reserved or is not raised.",
    ),
  },
  "unclear-return": {
    title: t("Unclear return"),
    meaning: t(
      "These returns cannot be read, or are in a state that Shelfsync does not know. They are tried again.",
    ),
  },
  "unreadable-reply": {
    title: t("Unreadable items"),
    meaning: t(
      "The marketplace's replies have items that Shelfsync cannot read, so those offers may be missing or unchecked. Run the account's doctor, and send its report to Shelfsync's maintainers.",
    ),
  },
  "promotion-under-floor": {
    title: t("Promotion under the floor"),
    meaning: t(
      "A promotion of the marketplace sells these under their floor. Shelfsync leaves it running. Take them out of it in the portal, and your own price comes back.",
    ),
  },
  "overdue-reservation": {
    title: t("Overdue reservation"),
    meaning: t(
      "These orders have kept units off sale for too long. They have not shipped, or the ERP has not booked them.",
    ),
    cure: { label: t("Open orders"), page: "orders" },
  },
  "no-figure": {
    title: t("No stock figure"),
    meaning: t(
      "Nobody has said how many of these there are, so their offers keep what the marketplace shows, and can oversell. One that showed an earlier figure of ours is kept at zero. Load their stock, or accept that they are sold out.",
    ),
    cure: IMPORTS,
  },
  "count-in-doubt": {
    title: t("Count in doubt"),
    meaning: t(
      "Units shipped or came back at about the time of the count, and nobody can tell which was first. The lower figure is on sale until the next count.",
    ),
  },
  "dropped-from-file": {
    title: t("Dropped out of a file"),
    meaning: t(
      "The seller's regular export has stopped listing these, and their last stock is still on sale. Set their stock, or have the profile zero what is missing.",
    ),
    cure: { label: t("Open settings"), page: "settings" },
  },
  "unmapped-warehouse": {
    title: t("Warehouse feeds nothing"),
    meaning: t(
      "These figures reach no marketplace, so the offers keep their old stock. If the name is a slip, send them again to the right warehouse. Otherwise map it, or keep it off sale.",
    ),
    cure: { label: t("Map warehouses"), page: "onboarding", query: { step: "warehouses" } },
  },
  "erp-unacknowledged": {
    title: t("ERP does not acknowledge"),
    meaning: t(
      "Until the ERP says that it has booked an order, its units stay reserved, so less is on sale than there is. If it cannot acknowledge, set how soon it has surely booked one.",
    ),
    cure: { label: t("Open settings"), page: "settings" },
  },
  "erp-failing": {
    title: t("ERP source failing"),
    meaning: t(
      "Figures from the seller's own database are stale or in doubt. The last ones are still on sale.",
    ),
  },
  "erp-refused": {
    title: t("ERP rows refused"),
    meaning: t(
      "These rows of the seller's own database cannot be read, or name no product. They apply by themselves once corrected, or once the product exists.",
    ),
  },
  "return-to-inspect": {
    title: t("Return to inspect"),
    meaning: t("Returned goods go back into stock only when someone says that they are sellable."),
  },
  "offer-in-triage": {
    title: t("Offer in triage"),
    meaning: t("These offers are linked to no product, so their stock and prices are not managed."),
    cure: TRIAGE,
  },
  "onboarding-failed": {
    title: t("Onboarding step failed"),
    meaning: t("A pull or a dry run gave up. Start it again once the cause is cured."),
    cure: { label: t("Open onboarding"), page: "onboarding" },
  },
  "offboarding-stalled": {
    title: t("Off-boarding stalled"),
    meaning: t("The credentials are kept until the last zeros are delivered."),
    cure: { label: t("Open settings"), page: "settings" },
  },
  "import-overdue": {
    title: t("File overdue"),
    meaning: t("The seller's regular export has not arrived, so the stock is going stale."),
    cure: IMPORTS,
  },
  "import-refused": {
    title: t("File refused"),
    meaning: t("The seller's latest export had errors, and none of it was written."),
    cure: IMPORTS,
  },
  "import-failed": {
    title: t("Import failed"),
    meaning: t("The import stopped partway. Send the file again."),
    cure: IMPORTS,
  },
  "source-failing": {
    title: t("Source failing"),
    meaning: t(
      "A source cannot be read, or what it sends is refused. Its last stock and prices stay on sale, and are going stale. Cure what the message names, and the next good run clears this.",
    ),
  },
  "source-quiet": {
    title: t("Source gone quiet"),
    meaning: t(
      "A source has brought nothing new for longer than expected, and its last stock is still on sale. Check that the seller's system still exports. If such gaps are usual, edit the source to wait longer.",
    ),
  },
  "source-skipping": {
    title: t("Source skips items"),
    meaning: t(
      "A source's last import left some items out, so they keep their old stock and prices. Its page lists them, with the reasons. Correct them in the seller's own system.",
    ),
  },
  "wild-rate": {
    title: t("Wild exchange rate"),
    meaning: t(
      "The bank's new rate is far from the one before, so prices in that currency are held, and the marketplaces keep the old ones. Accept it if it is true, or enter your own.",
    ),
    cure: { label: t("Open exchange rates"), page: "rules", query: { tab: "rates" } },
  },
  "new-offer": {
    title: t("New offer to accept"),
    meaning: t(
      "These were made in the marketplace's portal, and linked to the product with the same SKU. Their orders reserve stock, but their own stock only falls, and they get no price or content. Accept those that are the same goods, and unlink the rest.",
    ),
  },
  "webhook-failing": {
    title: t("Webhook failing"),
    meaning: t("The seller's system is not taking messages. They wait, and are retried."),
    cure: { label: t("Open webhooks"), page: "settings" },
  },
};

export const causeOf = (cause: string): Cause =>
  (Object.hasOwn(CAUSES, cause) && CAUSES[cause]) || { title: words(cause), meaning: "" };
