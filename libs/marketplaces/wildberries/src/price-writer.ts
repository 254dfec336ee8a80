// Cards are read before their upload, which has to carry the seller's discount.
// An upload only creates a task, so nothing is confirmed before `settle`. One bad item can fail a whole upload
// without being named; the writer then halves the batch.
import {
  byTarget,
  deferred,
  isNumericId,
  Isolation,
  jsonInteger,
  lenient,
  NEXT_REQUEST,
  pickRequest,
  planWrites,
  type PriceVerdict,
  type PriceWrite,
  type PriceWriter,
  rejected,
  screen,
  type Send,
  targetsOf,
  tryParseReply,
  unknownError,
  type VendorReply,
  type Verdicts,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { failure, faultsOf, hasError } from "./api";
import { MAX_ITEMS } from "./limits";
import { type Card, type PriceApi, readCards } from "./price-reader";
import { exactPair, pairOf, priceRules, shownOf } from "./price-rules";
import {
  ALREADY_SET,
  decodeTicket,
  encodeTicket,
  notFound,
  settle,
  STALE_DUPLICATE,
  type Ticket,
} from "./price-tickets";

const PATH = "/api/v2/upload/task";
const CURRENCY_CHANGE_DELAY_MS = 600_000;
/** A read serves the next few calls, since a read-back can come between it and the upload. */
const READ_LASTS_STEPS = 4;

const TOO_LARGE = /upload limit exceeded/i;
const CURRENCY_CHANGE = /another currency/i;
const BAD_ITEM = /invalid (item|price|discount|data)|whole number/i;

const acceptedSchema = z.object({
  data: z.object({ id: wireId.refine(isNumericId), alreadyExists: lenient(z.boolean()) }),
});

type Cards = Map<string, Card>;

const CURRENCY_UNKNOWN = deferred(
  { code: "currency-check", message: "The account's currency could not be read again" },
  CURRENCY_CHANGE_DELAY_MS,
);
const READ_FIRST = deferred({
  code: "discount-read",
  message: "The card's discount was read, and the price goes with the next call",
});

function pending(ticket: Ticket, code?: string): PriceVerdict {
  return { status: "pending", ticket: encodeTicket(ticket), ...(code && { code }) };
}

export function createPriceWriter(api: PriceApi): PriceWriter {
  const isolation = new Isolation();
  let batchSize = MAX_ITEMS;
  const stepMs = api.limits.prices.perMs / api.limits.prices.requests;
  /** A plain base token waits a quarter of an hour between the read and the upload, and no lease should. */
  let readAhead: { cards: Cards; untilMs: number } | undefined;

  function rejectUnsendable(write: PriceWrite): PriceVerdict | undefined {
    if (!isNumericId(write.target)) return rejected("invalid-nm-id", "A Wildberries nmID is a whole number");
    if (!exactPair(write))
      return rejected("invalid-price", "Wildberries takes a positive whole price, less a whole percentage");
    const { lastRead, inDoubt } = api.currency;
    if (inDoubt || lastRead === undefined || lastRead === write.currency) return undefined;
    const message = `The price is in ${write.currency}, and the account sells in ${lastRead}`;
    return rejected("wrong-currency", message);
  }

  const oneRequest = (writes: readonly PriceWrite[]): PriceWrite[] =>
    isolation.withFirst(writes).slice(0, batchSize);

  function ticketOf(reply: VendorReply, words: string, cards: number): Ticket | undefined {
    const task = reply.status < 300 ? tryParseReply(acceptedSchema, reply)?.data : undefined;
    if (!task) return ALREADY_SET.test(words) ? { kind: "unchanged", errorText: words } : undefined;
    const isNew = reply.status === 200 && !task.alreadyExists && !hasError(reply);
    return isNew ? { kind: "task", uploadId: task.id, cards } : { kind: "duplicate", uploadId: task.id };
  }

  /** Learns from the reply, and gives the verdict on all that was sent. Errors can come inside a 200. */
  function judge(sent: readonly PriceWrite[], reply: VendorReply): PriceVerdict {
    const error = failure(PATH, reply);
    if (error.kind === "account" || reply.status >= 500) throw error;
    const [{ code: status, message: words }] = faultsOf(reply);
    const problem = { code: words || status, message: error.message };

    const ticket = ticketOf(reply, words, sent.length);
    if (ticket) {
      isolation.release(sent);
      return pending(ticket, words);
    }
    if (reply.status === 409 || CURRENCY_CHANGE.test(words)) {
      api.currency.inDoubt = true;
      return deferred(problem, CURRENCY_CHANGE_DELAY_MS);
    }
    if ((reply.status === 413 || TOO_LARGE.test(words)) && sent.length > 1) {
      batchSize = Math.ceil(sent.length / 2);
      return deferred(problem);
    }
    if (BAD_ITEM.test(words)) {
      isolation.halve(sent);
      return sent.length === 1 ? rejected(problem.code, problem.message) : deferred(problem);
    }
    // An "unexpected result" does not say that nothing was applied.
    throw reply.status === 422 ? unknownError(error.code, error.message) : error;
  }

  async function upload(writes: readonly PriceWrite[], cards: Cards, send: Send): Promise<Verdicts> {
    const plans = await planWrites(api.connection.priceMemory, priceRules.keep, writes, (target) => {
      const { live, discount = 0 } = cards.get(target) ?? {};
      return live ?? shownOf({ price: 0, discount }, api.currency.lastRead ?? "XXX");
    });
    // Both figures always go, or a discount set in the portal since the read could come off our price as well.
    const data = [...plans].map(([target, planned]) => ({ nmID: jsonInteger(target), ...pairOf(planned) }));
    const verdict = judge(writes, await api.exchange({ method: "POST", path: PATH, body: { data } }, send));
    if (verdict.status === "pending") for (const { target } of writes) cards.delete(target);
    return byTarget(writes, () => verdict);
  }

  async function readAndUpload(writes: readonly PriceWrite[], send: Send): Promise<Verdicts> {
    const ahead =
      readAhead && readAhead.untilMs > Date.now() && !api.currency.inDoubt ? readAhead.cards : undefined;
    const alreadyRead = writes.filter(({ target }) => ahead?.has(target));
    if (ahead && writes[0] && ahead.has(writes[0].target)) return upload(alreadyRead, ahead, send);

    const cards = await readCards(api, targetsOf(writes), send);
    // An upload's bare numbers could by now mean another currency.
    if (api.currency.inDoubt) return byTarget(writes, () => CURRENCY_UNKNOWN);
    const refusals: Verdicts = new Map();
    const found = screen(
      refusals,
      writes,
      (write) => rejectUnsendable(write) ?? (cards.has(write.target) ? undefined : notFound(api)),
    );
    if (found.length === 0) return refusals;
    if (!api.token.isPlainBase) return new Map([...refusals, ...(await upload(found, cards, send))]);
    readAhead = { cards, untilMs: Date.now() + (READ_LASTS_STEPS * stepMs) / api.connection.speed };
    return new Map([...refusals, ...byTarget(found, () => READ_FIRST)]);
  }

  return {
    limits: [api.limits.prices],
    maxItems: MAX_ITEMS,
    itemIntervalMs: 0,
    lateApplyMs: 300_000,
    // Tasks end within seconds, but a plain base token takes an hour over one upload and its questions.
    overdueAfterMs: api.token.isPlainBase ? 3 * 3_600_000 : 900_000,
    writesPerHour: null,
    callsPerBatch: 3,

    pick: (candidates) => pickRequest(candidates, rejectUnsendable, oneRequest),

    async write(batch, send) {
      const verdicts: Verdicts = byTarget(batch, () => NEXT_REQUEST);
      const sent = oneRequest(screen(verdicts, batch, rejectUnsendable));
      if (sent.length === 0) return verdicts;
      return new Map([...verdicts, ...(await readAndUpload(sent, send))]);
    },

    tickets: {
      intervalMs: Math.max(3000, Math.ceil(stepMs)),
      deadlineMs: 3_600_000,
      // Tasks may be applied in any order, so a card is in one at a time. A plain base token has no calls for a second task.
      blocks: api.token.isPlainBase ? "lane" : "target",
      async settle(ticket, writes) {
        const verdicts = await settle(api, decodeTicket(ticket), writes);
        const repeated = writes.filter((write) => verdicts.get(write.target) === STALE_DUPLICATE);
        // Beside other cards the same prices are a new upload. A lone card has to wait for another's change.
        if (writes.length > 1) {
          if (repeated.length === writes.length) isolation.halve(repeated);
          for (const { target } of repeated) verdicts.set(target, { ...STALE_DUPLICATE, retryInMs: 0 });
        }
        return verdicts;
      },
    },
  };
}
