// Where the goods are, for every state that Ozon names. Any other state goes to a person.
import { stateTable } from "@shelfsync/ports";

/**
 * `cancelled` is back on the shelf unless something else says that it left. `split` has its units in other
 * postings, or soon will.
 */
export type Stage = "open" | "left" | "delivered" | "cancelled" | "split";
/** With `seller-registers` the seller gives a tracking number, and the carrier sets the statuses. */
export type Delivery = "ozon" | "seller-registers" | "seller";
/** What a detail of a cancelled posting says of its goods. */
type Sign = "left" | "left-if-packed" | "silent";
/** `not-coming` includes not yet: a return is read again when its state changes. */
export type Way = "coming" | "not-coming";

const RETURN_STATES = {
  approved: `
    Approved ApprovedByOzon ArrivedAtReturnPlace MovingToSeller OnWay ReceivedBySeller ReturningToSellerByCourier
    WaitingShipment`,
  // A full refund does not say where the goods are. A person looks before anything is restocked.
  refunded: "MoneyReturned MoneyReturnedBySystem ReturnMoneyApproved",
  undecided: `
    CheckingStatus DisputeOpened OfferedPartialCompensation OnSellerApproval OnSellerClarification
    OnSellerClarificationAfterPartialCompensation`,
  keptByBuyer: `
    CanceledByBuyer Cancelled CancelledDisputeNotOpen CrmRejected PartialCompensationInProcess
    PartialCompensationReturned PartialCompensationReturnedByOzon Rejected`,
  keptByOzon: "MovingToOzon OnWayToOzon ReturnedToOzon Utilized UtilizedByOzon Utilizing UtilizingByOzon",
  lostOrDamaged: `
    CompensationOffered CompensationRejected CompensationRejectedBySeller CompensationRejectedBySla DisputeOpening
    DisputeYouOpened SendingError WaitingCompensation`,
};
const { approved, refunded, undecided, keptByBuyer, keptByOzon, lostOrDamaged } = RETURN_STATES;

export const OUT_OF_STOCK_REASON = "352";

export const STATES = {
  status: stateTable<Stage>({
    open: "awaiting_approve awaiting_deliver awaiting_packaging awaiting_registration awaiting_verification",
    left: "acceptance_in_progress arbitration client_arbitration delivering driver_pickup not_accepted sent_by_seller",
    delivered: "delivered",
    cancelled: "cancelled",
    // The first is known only from integrators' code.
    split: "cancelled_from_split cancelled_from_split_pending",
  }),

  /** Of the statuses that are open, or split. */
  packing: stateTable<"on-hold" | "to-pack" | "packed">({
    "on-hold": "awaiting_approve awaiting_verification cancelled_from_split cancelled_from_split_pending",
    "to-pack": "awaiting_packaging",
    packed: "awaiting_deliver awaiting_registration",
  }),

  /** By `tpl_integration_type`. Russian Post's `hybryd` is left out, as Ozon does not say what the seller must do. */
  delivery: stateTable<Delivery>({
    ozon: "aggregator ozon",
    "seller-registers": "3pl_tracking",
    seller: "non_integrated",
  }),

  /** In lower case. Any other is taken for a carriage that Ozon is still forming. */
  carriage: stateTable<"draft" | "closed" | "failed">({
    draft: "new",
    closed: "closed confirmed formed received sended",
    failed: "cancelled error",
  }),

  substatus: stateTable<Sign>({
    silent: `
      posting_awaiting_passport_data posting_awaiting_registration posting_canceled posting_created
      posting_not_in_carriage posting_registered posting_registration_error posting_split_pending ship_failed`,
    "left-if-packed": "posting_in_carriage posting_transferring_to_delivery",
    left: `
      posting_acceptance_in_progress posting_conditionally_delivered posting_delivered posting_driver_pick_up
      posting_in_arbitration posting_in_client_arbitration posting_in_courier_service posting_in_pickup_point
      posting_not_in_sort_center posting_on_way_to_city posting_on_way_to_pickup_point posting_received
      posting_returned_to_warehouse posting_transferred_to_courier_service`,
  }),

  cancellationType: stateTable<Sign>({
    silent: "client customer seller",
    // When Ozon itself cancels a packed parcel, it may have lost it unscanned.
    "left-if-packed": ["ozon", "system", ""],
    left: "delivery",
  }),

  /** The list of reasons is open-ended. These are arbitration, not collected, no delivery there, and lost. */
  cancelReason: stateTable({ left: "401 665 666 667" }),

  returnState: stateTable<Way>({
    coming: `${approved} ${refunded}`,
    "not-coming": `${undecided} ${keptByBuyer} ${keptByOzon} ${lostOrDamaged}`,
  }),

  /** An rFBS return that needs no more word that it has arrived. */
  returnReceipt: stateTable({ received: `CheckingStatus ReceivedBySeller ${refunded}` }),

  /** In lower case, as live replies have them. Ozon documents only the groups of rFBS states. */
  rfbsGroup: stateTable<Way>({
    coming: "approved checkout delivering",
    "not-coming": "arbitration new rejected utilization",
  }),
};
