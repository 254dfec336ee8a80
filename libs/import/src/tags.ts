// A product's tags, which are one text with commas between them until they are stored.
// Shops' exports have such a column for their own ends, so nothing in it refuses a file.
import { isCode } from "./codes";
import { unescapeText } from "./formula-escape";

const MAX_TAGS = 50;
/** A blank cell keeps the stored tags, so removing them all takes a sign. */
const NO_TAGS = "-";

export const splitTags = (text: string): string[] => [
  ...new Set(text.split(",").flatMap((tag) => tag.trim() || [])),
];

export const joinTags = (tags: readonly string[]): string => tags.join(", ");

export const UNREADABLE_TAGS = `Kept the stored tags where the cell is not a list of up to ${MAX_TAGS}, each one line of up to 200 characters`;

/** Undefined if the catalog would refuse them. */
export function readTags(cell: string): string | undefined {
  return cell === NO_TAGS ? "" : uniteTags([unescapeText(cell)]);
}

/** Undefined if the catalog would refuse them. */
export function uniteTags(lists: readonly string[]): string | undefined {
  const tags = splitTags(lists.join());
  return tags.length <= MAX_TAGS && tags.every(isCode) ? joinTags(tags) : undefined;
}
