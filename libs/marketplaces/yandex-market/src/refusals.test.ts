import { offerNamedIn } from "./refusals";

test.each([
  ["Stock for 'A B' should not be in the future", "A B"],
  ["Stock for A B should not be in the future", "A B"],
  ["Duplicate offer in request: offerId = A.", "A"],
  ["Missing price value: offerId = 'A.1'", undefined],
  ["Missing price value: offerId = A.1", undefined],
  ["Offer at index '5' should have valid discount value, between '5' and '99'", undefined],
])("%s names %s", (message, offerId) => {
  expect(offerNamedIn(message, ["5", "A", "A B"])).toBe(offerId);
});
