import { unknownError } from "@shelfsync/ports";

/** A person is waiting, and is promised an answer within 20 seconds. */
const PATIENCE_MS = 18_000;

/** `inTime` rejects once the time for all of the work is up. */
export async function withPatience<T>(
  work: (inTime: <R>(read: Promise<R>) => Promise<R>) => Promise<T>,
): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<never>((_, reject) => {
    const error = unknownError("timed-out", "Yandex Market did not answer in time. Ask again.");
    timer = setTimeout(() => reject(error), PATIENCE_MS);
  });
  timeUp.catch(() => undefined);
  try {
    return await work((read) => Promise.race([read, timeUp]));
  } finally {
    clearTimeout(timer);
  }
}
