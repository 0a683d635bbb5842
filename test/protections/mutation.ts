/** One edit that takes a protection out, and the test that must then fail. */
export interface Mutation {
  failure: string;
  file: string;
  /** It must be in the file exactly once. */
  text: string;
  replacement: string;
  testFile: string;
  /** Any part of the test's name. */
  testName: string;
}

/** Holds the index of the mutation that a child process is to apply. */
export const CHOSEN = 'WAKEFUL_TEST_MUTATION';

export function mutated(source: string, { file, text, replacement }: Mutation): string {
  const parts = source.split(text);
  if (parts.length !== 2) throw new Error(`${file} has this ${parts.length - 1} times, not once: ${text}`);
  return parts.join(replacement);
}
