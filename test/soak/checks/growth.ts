const MB = 2 ** 20;

/** Growth with the square of the data would give over 2. */
const MAX_STEEPENING = 1.5;

/** What the allocators and the collector add or give back, whatever the data. */
const NOISE_BYTES = { diskBytes: MB, heapBytes: 4 * MB, residentBytes: 96 * MB };

/** After a warm-up, the second half of the data may take no more room than the first, nor more memory than disk. */
export function* checkGrowth({ samples }) {
  const [first, last] = [samples[Math.floor(samples.length / 9)], samples.at(-1)];
  const middle = samples.find(({ things }) => things >= (first.things + last.things) / 2);
  const moreData = (last.things - middle.things) / (middle.things - first.things);
  for (const [measure, noise] of Object.entries(NOISE_BYTES)) {
    const [early, late] = [middle[measure] - first[measure], last[measure] - middle[measure]];
    if (late > Math.max(0, early) * moreData * MAX_STEEPENING + noise)
      yield `${measure} grew by ${early} and then by ${late}`;
    if (late > last.diskBytes - middle.diskBytes + noise)
      yield `${measure} grew by ${late}, more than the disk`;
  }
}
