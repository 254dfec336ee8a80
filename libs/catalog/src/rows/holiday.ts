import { z } from "zod";

import { instant } from "../fields";

const key = z.strictObject({ startsAt: instant });

export const holidayTable = {
  table: "catalog.holidays",
  noun: "holidays, during which all of a seller's accounts are off sale",
  key,
  row: z.object({ startsAt: z.date(), endsAt: z.date() }),
  item: key.extend({ endsAt: instant }),
};
