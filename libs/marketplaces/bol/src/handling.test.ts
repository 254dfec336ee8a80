import { estimateShipBy } from "./handling";

test.each([
  ["in winter", "2027-01-06", "2027-01-04T10:00Z", "2027-01-05T16:00Z"],
  ["in summer", "2027-07-07", "2027-07-05T10:00Z", "2027-07-06T15:00Z"],
  ["ordered the evening before", "2027-01-06", "2027-01-05T20:00Z", "2027-01-05T23:00Z"],
  ["delivered the same day", "2027-01-06", "2027-01-06T08:00Z", "2027-01-06T23:00Z"],
])("the ship-by time follows the Dutch clock: %s", (_case, deliveryDate, placedAt, shipBy) => {
  expect(estimateShipBy(deliveryDate, new Date(placedAt))).toEqual(new Date(shipBy));
});
