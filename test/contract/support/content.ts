import type { Content } from "@shelfsync/ports";

export const NO_CONTENT: Content = {
  title: "",
  description: "",
  language: null,
  brand: null,
  barcode: null,
  lengthMm: null,
  widthMm: null,
  heightMm: null,
  weightGrams: null,
  photos: [],
  attributes: {},
  category: null,
  terms: {},
};
