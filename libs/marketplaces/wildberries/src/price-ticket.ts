import { z } from "zod";

const ticketSchema = z.discriminatedUnion("kind", [
  /** A task that this upload created, for so many cards. */
  z.object({ kind: z.literal("task"), uploadId: z.string(), cards: z.int() }),
  /** The task of an identical upload. It may be long past, so its success says nothing of today's prices. */
  z.object({ kind: z.literal("duplicate"), uploadId: z.string() }),
  /** No task: the prices were already set, or the cards do not exist or are locked. */
  z.object({ kind: z.literal("unchanged"), errorText: z.string().optional() }),
]);

export type Ticket = z.infer<typeof ticketSchema>;

export const encodeTicket = (ticket: Ticket): string => JSON.stringify(ticket);
export const decodeTicket = (text: string): Ticket => ticketSchema.parse(JSON.parse(text));
