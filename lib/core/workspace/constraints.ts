const CONSTRAINTS = /constraint|约束|約束|限制/i;

/** The sections of MEMORY.md that hold rules to keep, with their headings. They bind every run. */
export function constraintsIn(memory: string): string {
  let level = 0;
  const lines = memory.split('\n').filter((line) => {
    const marks = /^#{1,6}(?=\s)/.exec(line)?.[0].length;
    if (marks && (level === 0 || marks <= level)) level = CONSTRAINTS.test(line) ? marks : 0;
    return level > 0;
  });
  return lines.some((line) => /^[^#]*[^#\s]/.test(line)) ? lines.join('\n').trim() : '';
}
