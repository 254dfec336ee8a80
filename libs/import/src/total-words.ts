// The words that mark a row of totals.

/** Not "Total 5W-30" or "TOTAL:5W30", which are products. */
export const TOTAL =
  /^(?:(?:grand |sub-?)?total[es]?(?: g[eé]n[eé]rale?)?|(?:общий |под)?итого?|всего|(?:sub|eind)?totaal|gesamt|(?:gesamt|zwischen)?summe|sum)(?:$|\s?:(?=$|\s|\d+$)|\s\(|\s(?:по|for|voor)\s)|^итого\s/i;

/** As in "Kitchen Total" or "Всего товаров". A product may be called so too, so the row must also hold a sum. */
export const MENTIONS_TOTAL =
  /(?:^|\s)(?:(?:sub)?totaa?l[es]?|итог[ои]?|всего|сумма|gesamt|\p{L}*summe|(?:gesamt)?ergebnis|razem|suma)(?:$|[\s:])/iu;

export const isTotalWord = (text: string): boolean => TOTAL.exec(text)?.[0] === text;
