/** What cosines of 0 and 1 become. Titan scores low, and the E5 family high. */
export const BANDS = { low: [0.25, 0.5], high: [0.82, 0.97] } as const;

/** Adds three dimensions, so that the cosine of any query and any passage falls in the band, in the same order. */
export function squeezed(vector: number[], [least, most]: readonly [number, number], isQuery: boolean) {
  const scale = Math.sqrt(most - least) / Math.hypot(...vector);
  const apart = Math.sqrt(1 - most);
  return [
    ...vector.map((value) => value * scale),
    Math.sqrt(least),
    isQuery ? apart : 0,
    isQuery ? 0 : apart,
  ];
}
