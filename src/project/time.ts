/** ISO 8601 in UTC to the second, as every stored format writes it. */
export function timestamp(date: Date = new Date()): string {
  return `${date.toISOString().slice(0, 19)}Z`;
}
