// Every Node program in the sandbox loads this first. Node's fetch and https ignore the proxy variables, so each of
// their connections is led to the runner, which learns the address from the request.
import net from 'node:net';
import tls from 'node:tls';
import { PORTS } from './system.ts';

const { connect } = net.Socket.prototype;

Object.assign(tls, { checkServerIdentity: () => undefined });
Object.assign(net.Socket.prototype, {
  connect(this: net.Socket, ...given: unknown[]) {
    // `net.connect` passes its arguments as one array.
    const [target, ...rest] = given.flat();
    const options = typeof target === 'object' ? target : {};
    const isUnixSocket =
      typeof target === 'string'
        ? Number.isNaN(Number(target))
        : Boolean(options && 'path' in options && options.path);
    if (isUnixSocket) return Reflect.apply(connect, this, given);
    const port = this instanceof tls.TLSSocket ? PORTS.tls : PORTS.proxy;
    return Reflect.apply(connect, this, [
      { ...options, host: '127.0.0.1', port },
      ...rest.filter((one) => typeof one === 'function'),
    ]);
  },
});
