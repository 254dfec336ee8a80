// When a day's rates begin, and by when the bank should have replaced them. A day is its midnight in UTC.

import { range } from "es-toolkit";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MOSCOW_AHEAD_MS = 3 * HOUR_MS;

export interface Period {
  readonly validFrom: Date;
  readonly validUntil: Date;
}

const monthAndDay = (dayMs: number): string => new Date(dayMs).toISOString().slice(5, 10);

function firstWorkingDayMs(fromMs: number, isHoliday: (dayMs: number) => boolean): number {
  let dayMs = fromMs;
  while (new Date(dayMs).getUTCDay() % 6 === 0 || isHoliday(dayMs)) dayMs += DAY_MS;
  return dayMs;
}

/** By Gauss's rule, with the constants for 1900 to 2099. */
function easterMs(year: number): number {
  const toFullMoon = (19 * (year % 19) + 24) % 30;
  const toSunday = (2 * (year % 4) + 4 * (year % 7) + 6 * toFullMoon + 5) % 7;
  const isWeekLate = toSunday === 6 && toFullMoon >= 28;
  return Date.UTC(year, 2, 22 + toFullMoon + toSunday - (isWeekLate ? 7 : 0));
}

const isTargetClosed = (dayMs: number): boolean =>
  ["01-01", "05-01", "12-25", "12-26"].includes(monthAndDay(dayMs)) ||
  [-2, 1].includes((dayMs - easterMs(new Date(dayMs).getUTCFullYear())) / DAY_MS);

const frankfurtHour = new Intl.DateTimeFormat("en-GB", { timeZone: "Europe/Berlin", hour: "numeric" });

/** From 16:00 in Frankfurt, until the end of the day on which the next rates are due. */
export function ecbPeriod(dayMs: number): Period {
  const aheadHours = Number(frankfurtHour.format(dayMs));
  return {
    validFrom: new Date(dayMs + (16 - aheadHours) * HOUR_MS),
    validUntil: new Date(firstWorkingDayMs(dayMs + DAY_MS, isTargetClosed) + DAY_MS),
  };
}

const RUSSIAN_HOLIDAYS = [
  ...range(1, 9).map((day) => `01-0${day}`),
  "02-23",
  "03-08",
  "05-01",
  "05-09",
  "06-12",
  "11-04",
];

/** A decree moves days off next to the holidays, differently each year. */
const mayBeRussianHoliday = (dayMs: number): boolean =>
  range(-2, 3).some((days) => RUSSIAN_HOLIDAYS.includes(monthAndDay(dayMs + days * DAY_MS)));

/** From midnight in Moscow, until noon on the day when the next rates, set on a working day, come into force. */
export function cbrPeriod(dayMs: number): Period {
  return {
    validFrom: new Date(dayMs - MOSCOW_AHEAD_MS),
    validUntil: new Date(
      firstWorkingDayMs(dayMs, mayBeRussianHoliday) + DAY_MS + 12 * HOUR_MS - MOSCOW_AHEAD_MS,
    ),
  };
}

/** As dd/mm/yyyy. */
export const moscowDate = (now: Date): string =>
  now.toLocaleDateString("en-GB", { timeZone: "Europe/Moscow" });
