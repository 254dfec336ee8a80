// Answers "why does the marketplace show that?" for one SKU: the rules that lead to each desired value,
// what was sent and confirmed, and what a write still waits for.

export { explainSku, explanation } from "./explain";
