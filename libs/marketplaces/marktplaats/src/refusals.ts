import { type Problem, Unreadable, VendorError } from "@shelfsync/ports";

/** A refusal of our own, made before Marktplaats is asked. */
export const unfit = (code: string, message: string): VendorError =>
  new VendorError("refused", code, message);

export const unreadableAd = ({ problem }: Unreadable): Problem => ({
  code: "unreadable-ad",
  message: `Marktplaats gave the ad in a form that Shelfsync cannot read (${problem})`,
});

/** Refuses this ad alone: any other fault would count as the whole account's. */
export function readable<Ad>(ad: Ad | Unreadable): Ad {
  if (!(ad instanceof Unreadable)) return ad;
  const { code, message } = unreadableAd(ad);
  throw unfit(code, message);
}

export function refuse(problem: Problem | undefined): void {
  if (problem) throw unfit(problem.code, problem.message);
}
