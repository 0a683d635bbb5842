/** Prompts and templates are imported as text, so that every bundle carries them. */
declare module '*.md' {
  const text: string;
  export default text;
}
