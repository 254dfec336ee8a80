import { type Admission, type Call, Refusal, type Reply, withHeaders } from "../core/simulator";
import { SECOND_MS } from "../core/time";
import { categoryOperation } from "./categories";
import type { MarktplaatsAccount } from "./settings";
import { badToken, bearerOf, noToken, TOKEN_PATH, type Tokens } from "./tokens";
import { BASE_PATH, failure, mediaType, notFound, type Operation, throttled } from "./wire";

function decode(parameter: string): string {
  try {
    return decodeURIComponent(parameter);
  } catch {
    throw notFound();
  }
}

const pathOf = ({ path }: Call): string => (path.startsWith(BASE_PATH) ? path.slice(BASE_PATH.length) : "");

/** For a call that names no seller. Only categories are open to all. */
export function answerStranger(call: Call): Reply {
  if (call.path === TOKEN_PATH || bearerOf(call) !== undefined) return badToken();
  const match = call.method === "GET" && categoryOperation.path.exec(pathOf(call));
  if (!match) return noToken();
  try {
    return categoryOperation.run(call, match.slice(1));
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}

export function admit(
  account: MarktplaatsAccount,
  tokens: Tokens,
  operations: readonly Operation[],
  call: Call,
): Admission {
  if (call.method === "POST" && call.path === TOKEN_PATH)
    return { answer: (admitted) => tokens.grant(admitted), finish: (reply) => reply };
  const refusal = tokens.refuse(call);
  if (refusal) return { refusal };

  const path = pathOf(call);
  const operation = operations.find((each) => each.method === call.method && each.path.test(path));
  if (!operation) return { refusal: notFound().reply };
  const type = mediaType(operation.media);
  const { accept = "", "content-type": sentType = "" } = call.headers;
  if (!accept.includes(type) || (call.body !== undefined && !sentType.startsWith(type)))
    return { refusal: { status: 406, body: `This call speaks ${type}` } };

  const { readOnly, feedAccess, requestsPerSecond: count } = account.behaviour;
  if ((readOnly && call.method !== "GET") || (!feedAccess && path.startsWith("/feed")))
    return { refusal: failure(403, 1003, "This user may not make this call") };
  if (count !== null && account.limits.takeFromWindow("all", { count, perMs: SECOND_MS }).waitMs > 0)
    return { refusal: throttled() };
  return {
    answer: (admitted) => operation.run(admitted, operation.path.exec(path)?.slice(1).map(decode) ?? []),
    finish: (reply) => (reply.status === 200 ? withHeaders(reply, { "content-type": type }) : reply),
  };
}
