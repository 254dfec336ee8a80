import { isSpanContextValid, trace } from "@opentelemetry/api";
import { pino, type Logger } from "pino";
import { z } from "zod";

import { readSettings } from "./settings";

export type Log = Logger;

export function createLog(service: string): Log {
  const { SHELFSYNC_LOG_LEVEL } = readSettings({
    /** The least level that is logged. */
    SHELFSYNC_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  });
  return pino({
    level: SHELFSYNC_LOG_LEVEL,
    base: { service },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    mixin: traceFields,
    serializers: { err: describeError },
  });
}

// Only these fields: libraries hang whole clients on their errors, passwords included (G12).
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { name, message, code, stack } = error as NodeJS.ErrnoException;
  return { name, message, code, stack };
}

function traceFields(): object {
  const context = trace.getActiveSpan()?.spanContext();
  return context && isSpanContextValid(context) ? { trace_id: context.traceId } : {};
}
