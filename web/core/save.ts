/** Hands bytes to the browser to save. They have no type, so that it never shows them as a page. */
export function save(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([new Uint8Array(bytes)], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name.replace(/.*\//, '') }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
