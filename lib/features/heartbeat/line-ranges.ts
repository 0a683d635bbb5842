/** Writes lines that are counted from 0 as a person counts them, as in "3–5" and "9". */
export function rangesOf(numbers: number[]): string[] {
  const all = new Set(numbers);
  return [...all]
    .filter((number) => !all.has(number - 1))
    .sort((a, b) => a - b)
    .map((start) => {
      let end = start;
      while (all.has(end + 1)) end++;
      return end === start ? `${start + 1}` : `${start + 1}–${end + 1}`;
    });
}
