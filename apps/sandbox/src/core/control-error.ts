import { z } from "zod";

/** A refusal by the control API, as opposed to one that a simulated vendor makes. */
export class ControlError extends Error {
  constructor(
    readonly status: 400 | 404 | 409,
    message: string,
  ) {
    super(message);
  }
}

export function describeError(error: unknown): { status: number; error: string } {
  if (error instanceof ControlError) return { status: error.status, error: error.message };
  if (error instanceof z.ZodError) return { status: 400, error: z.prettifyError(error) };
  if (error instanceof SyntaxError) return { status: 400, error: error.message };
  const { statusCode = 500 } = error as { statusCode?: number };
  return { status: statusCode, error: String(error) };
}
