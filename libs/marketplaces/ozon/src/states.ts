// Where the goods are, for every state that Ozon names. Any other state goes to a person.
import { stateTable } from "@shelfsync/ports";

/**
 * `cancelled` is back on the shelf unless something else says that it left. `split` has its units in other
 * postings, or soon will.
 */
export type Stage = "open" | "left" | "delivered" | "cancelled" | "split";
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

export const STATES = {
  status: stateTable<Stage>({
    open: "awaiting_approve awaiting_deliver awaiting_packaging awaiting_registration awaiting_verification",
    left: "acceptance_in_progress arbitration client_arbitration delivering driver_pickup not_accepted sent_by_seller",
    delivered: "delivered",
    cancelled: "cancelled",
    // The first is known only from integrators' code.
    split: "cancelled_from_split cancelled_from_split_pending",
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

  /** In lower case, as live replies have them. Ozon documents only the groups of rFBS states. */
  rfbsGroup: stateTable<Way>({
    coming: "approved checkout delivering",
    "not-coming": "arbitration new rejected utilization",
  }),
};
