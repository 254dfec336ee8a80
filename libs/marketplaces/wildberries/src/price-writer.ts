// Cards are read before their upload, which has to carry the seller's discount.
// An upload only creates a task, so nothing is confirmed before `settle`. One bad item can fail a whole upload
// without being named; the writer then halves the batch. Forgetting the halves costs calls, and nothing else.
import {
  isNumericId,
  jsonInteger,
  lenient,
  planWrites,
  type PriceVerdict,
  type PriceWrite,
  type PriceWriter,
  type Send,
  tryParseReply,
  VendorError,
  type VendorReply,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { failure, faultsOf, hasError } from "./api";
import type { PriceApi } from "./price-api";
import { type Card, readCards } from "./price-reader";
import { exactPair, pairOf, priceRules, shownOf } from "./price-rules";
import { notFound, settle, STALE_DUPLICATE } from "./price-settlement";
import { decodeTicket, encodeTicket, type Ticket } from "./price-ticket";

const PATH = "/api/v2/upload/task";
const MAX_ITEMS = 1000;
const CURRENCY_CHANGE_REST_MS = 600_000;
/** A read serves the next few calls, since a read-back can take its turn between it and the upload. */
const READ_LASTS_STEPS = 4;

const NOTHING_TO_DO = /already set/i;
const TOO_LARGE = /upload limit exceeded/i;
const CURRENCY_CHANGE = /another currency/i;
const BAD_ITEM = /invalid (item|price|discount|data)|whole number/i;

const acceptedSchema = z.object({
  data: z.object({ id: wireId.refine(isNumericId), alreadyExists: lenient(z.boolean()) }),
});

type Cards = Map<string, Card>;
type Verdicts = Map<string, PriceVerdict>;

const forAll = (writes: readonly PriceWrite[], verdict: PriceVerdict): Verdicts =>
  new Map(writes.map((write) => [write.target, verdict]));

const rejected = (code: string, message: string): PriceVerdict => ({ status: "rejected", code, message });

function deferred(code: string, message: string, retryInMs = 0): PriceVerdict {
  return { status: "deferred", code, message, retryInMs };
}

const CURRENCY_UNKNOWN = deferred(
  "currency-check",
  "The account's currency could not be read again",
  CURRENCY_CHANGE_REST_MS,
);
const READ_FIRST = deferred(
  "discount-read",
  "The card's discount was read, and the price goes with the next call",
);

function pending(ticket: Ticket, code?: string): PriceVerdict {
  return { status: "pending", ticket: encodeTicket(ticket), ...(code && { code }) };
}

export function createPriceWriter(api: PriceApi): PriceWriter {
  /** By target. A suspect travels only with its own half of the batch that failed. */
  const halves = new Map<string, symbol>();
  let batchSize = MAX_ITEMS;
  const stepMs = api.limit.perMs / api.limit.requests;
  /** A plain base token waits a quarter of an hour between the read and the upload, and no lease should. */
  let readAhead: { cards: Cards; untilMs: number } | undefined;

  function rejectUnsendable(write: PriceWrite): PriceVerdict | undefined {
    if (!isNumericId(write.target)) return rejected("invalid-nm-id", "A Wildberries nmID is a whole number");
    if (!exactPair(write)) {
      return rejected("invalid-price", "Wildberries takes a positive whole price, less a whole percentage");
    }
    const { lastRead, inDoubt } = api.currency;
    if (inDoubt || lastRead === undefined || lastRead === write.currency) return undefined;
    return rejected(
      "wrong-currency",
      `The price is in ${write.currency}, and the account sells in ${lastRead}`,
    );
  }

  /** The most urgent write that can be sent, and those that can share its request. */
  function oneRequest(writes: readonly PriceWrite[]): PriceWrite[] {
    const sendable = writes.filter((write) => !rejectUnsendable(write));
    const half = sendable[0] && halves.get(sendable[0].target);
    return sendable.filter((write) => halves.get(write.target) === half).slice(0, batchSize);
  }

  function halve(writes: readonly PriceWrite[]): void {
    const [front, back] = [Symbol(), Symbol()];
    writes.forEach((write, index) => halves.set(write.target, index < writes.length / 2 ? front : back));
  }

  function ticketOf(reply: VendorReply, words: string, cards: number): Ticket | undefined {
    const task = reply.status < 300 ? tryParseReply(acceptedSchema, reply)?.data : undefined;
    if (!task) return NOTHING_TO_DO.test(words) ? { kind: "unchanged", errorText: words } : undefined;
    const isNew = reply.status === 200 && !task.alreadyExists && !hasError(reply);
    return isNew ? { kind: "task", uploadId: task.id, cards } : { kind: "duplicate", uploadId: task.id };
  }

  /** Learns from the reply, and gives the verdict on all that was sent. Errors can come inside a 200. */
  function judge(sent: readonly PriceWrite[], reply: VendorReply): PriceVerdict {
    const error = failure(PATH, reply);
    if (error.kind === "account" || reply.status >= 500) throw error;
    const [{ code: status, message: words }] = faultsOf(reply);
    const code = words || status;

    const ticket = ticketOf(reply, words, sent.length);
    if (ticket) {
      for (const write of sent) halves.delete(write.target);
      return pending(ticket, words);
    }
    if (reply.status === 409 || CURRENCY_CHANGE.test(words)) {
      api.currency.inDoubt = true;
      return deferred(code, error.message, CURRENCY_CHANGE_REST_MS);
    }
    if ((reply.status === 413 || TOO_LARGE.test(words)) && sent.length > 1) {
      batchSize = Math.ceil(sent.length / 2);
      return deferred(code, error.message);
    }
    if (BAD_ITEM.test(words)) {
      // A culprit stays in a half of its own, so that its next write fails alone.
      halve(sent);
      return sent.length === 1 ? rejected(code, error.message) : deferred(code, error.message);
    }
    // An "unexpected result" does not say that nothing was applied.
    throw reply.status === 422 ? new VendorError("unknown", error.code, error.message) : error;
  }

  async function upload(writes: readonly PriceWrite[], cards: Cards, send: Send): Promise<Verdicts> {
    const plans = await planWrites(api.memory, priceRules.keep, writes, (target) => {
      const { live, discount = 0 } = cards.get(target) ?? {};
      return live ?? shownOf({ price: 0, discount }, api.currency.lastRead ?? "XXX");
    });
    // Both figures always go, or a discount set in the portal since the read could come off our price as well.
    const data = [...plans].map(([target, planned]) => ({ nmID: jsonInteger(target), ...pairOf(planned) }));
    const verdict = judge(writes, await api.exchange({ method: "POST", path: PATH, body: { data } }, send));
    if (verdict.status === "pending") for (const { target } of writes) cards.delete(target);
    return forAll(writes, verdict);
  }

  async function readAndUpload(writes: readonly PriceWrite[], send: Send): Promise<Verdicts> {
    const ahead =
      readAhead && readAhead.untilMs > Date.now() && !api.currency.inDoubt ? readAhead.cards : undefined;
    if (writes[0] && ahead?.has(writes[0].target))
      return upload(
        writes.filter(({ target }) => ahead.has(target)),
        ahead,
        send,
      );

    const cards = await readCards(
      api,
      writes.map(({ target }) => target),
      send,
    );
    // An upload's bare numbers could by now mean another currency.
    if (api.currency.inDoubt) return forAll(writes, CURRENCY_UNKNOWN);
    const refusals: Verdicts = new Map();
    for (const write of writes) {
      const refusal = rejectUnsendable(write) ?? (cards.has(write.target) ? undefined : notFound(api));
      if (refusal) refusals.set(write.target, refusal);
    }
    const found = writes.filter(({ target }) => !refusals.has(target));
    if (found.length === 0) return refusals;
    if (!api.base.token.isPlainBase) return new Map([...refusals, ...(await upload(found, cards, send))]);
    readAhead = { cards, untilMs: Date.now() + (READ_LASTS_STEPS * stepMs) / api.speed };
    return new Map([...refusals, ...forAll(found, READ_FIRST)]);
  }

  return {
    limits: [api.limit],
    maxItems: MAX_ITEMS,
    itemIntervalMs: 0,
    lateApplyMs: 300_000,
    // Tasks end within seconds, but a plain base token takes an hour over one upload and its questions.
    overdueAfterMs: api.base.token.isPlainBase ? 3 * 3_600_000 : 900_000,
    writesPerHour: null,
    callsPerBatch: 3,

    pick(candidates) {
      // Unsendable writes come along for their verdicts, or they would fill the lane's list for ever.
      const request = new Set(oneRequest(candidates));
      return candidates.filter((write) => request.has(write) || rejectUnsendable(write));
    },

    async write(batch, send) {
      const crowdedOut = deferred("next-request", "It did not fit in this request");
      const verdicts = new Map(batch.map((write) => [write.target, rejectUnsendable(write) ?? crowdedOut]));
      const sent = oneRequest(batch);
      if (sent.length === 0) return verdicts;
      return new Map([...verdicts, ...(await readAndUpload(sent, send))]);
    },

    tickets: {
      intervalMs: Math.max(3000, Math.ceil(stepMs)),
      deadlineMs: 3_600_000,
      blocks: "lane",
      async settle(ticket, writes) {
        const verdicts = await settle(api, decodeTicket(ticket), writes);
        const repeated = writes.filter((write) => verdicts.get(write.target) === STALE_DUPLICATE);
        // In other company the same prices are a new upload. A lone card has to wait for some.
        if (writes.length > 1) {
          if (repeated.length === writes.length) halve(repeated);
          for (const { target } of repeated) verdicts.set(target, { ...STALE_DUPLICATE, retryInMs: 0 });
        }
        return verdicts;
      },
    },
  };
}
