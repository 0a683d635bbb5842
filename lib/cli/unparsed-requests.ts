import type { Server, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { problemOf } from '../http/problem.ts';
import { Fault, systemCodeOf } from '../platform/fault.ts';

/** Sends a problem document for a request that Node's HTTP parser refuses. Node by itself would answer with no body. */
export function explainUnparsedRequests(http: Server): void {
  const latest = new WeakMap<Duplex, ServerResponse>();
  http.on('request', ({ socket }, response) => latest.set(socket, response));
  http.on('clientError', (error, socket) => {
    const response = latest.get(socket);
    const isAnswering = response?.headersSent && !response.writableFinished;
    if (socket.writable && !isAnswering) socket.write(answerTo(error));
    socket.destroy();
  });
}

function answerTo(error: Error): string {
  const problem = problemFor(systemCodeOf(error));
  const body = JSON.stringify(problem);
  return [
    `HTTP/1.1 ${problem.status} ${problem.title}`,
    'content-type: application/problem+json',
    `content-length: ${Buffer.byteLength(body)}`,
    'connection: close',
    '',
    body,
  ].join('\r\n');
}

function problemFor(code: string | undefined) {
  if (code === 'HPE_HEADER_OVERFLOW')
    return problemOf(new Fault('too_large', 'The URL and the headers are too long.'), 431);
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT')
    return problemOf(new Fault('invalid_request', 'The request took too long to arrive.'), 408);
  return problemOf(new Fault('invalid_request', 'The request is not valid HTTP.'));
}
