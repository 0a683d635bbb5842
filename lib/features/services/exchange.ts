export type Header = [name: string, value: string];

/** An HTTP request that a program has made. */
export interface ProgramRequest {
  method: string;
  url: URL;
  headers: Header[];
  body: Buffer;
}

export interface ProgramResponse {
  status: number;
  headers: Header[];
  body: Buffer;
}

/** The values of a header, joined as HTTP joins them. `name` is in lower case. */
export function headerIn(headers: Header[], name: string): string {
  return headers.flatMap(([one, value]) => (one.toLowerCase() === name ? value : [])).join(', ');
}
