export interface ChecklistItem {
  text: string;
}

export function openItems(text: string): ChecklistItem[] {
  const lines = text.replace(/<!--.*?(-->|$)/gs, '').split('\n');
  return lines
    .filter((line) => !/^\s*(#|```|[-*+]\s+\[[xX-]\])/.test(line))
    .map((line) => line.replace(/^\s*([-*+]|\d+[.)])\s+(\[ \])?/, '').trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
    .map((line) => ({ text: line }));
}
