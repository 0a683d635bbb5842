// Preloaded into a server that is given made-up URLs. It looks up no name, and connects only to ONLY_PORT on loopback.
const dns = require('node:dns');
const { syncBuiltinESMExports } = require('node:module');
const { Socket } = require('node:net');

const LOOPBACK = '127.0.0.1';
const failure = (code) => Object.assign(new Error(`${code}: this process has no network`), { code });

// `listen` asks for the address that it binds.
dns.lookup = (host, ...rest) => {
  const found = rest[0]?.all ? [[{ address: LOOPBACK, family: 4 }]] : [LOOPBACK, 4];
  process.nextTick(rest.at(-1), ...(host === LOOPBACK ? [null, ...found] : [failure('ENOTFOUND')]));
};
dns.promises.lookup = () => Promise.reject(failure('ENOTFOUND'));
for (const api of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
  for (const name of Object.getOwnPropertyNames(api).filter((one) =>
    /^(resolve|reverse|lookupService)/.test(one),
  )) {
    api[name] = () => {
      throw failure('ENOTFOUND');
    };
  }
}

// TLS and fetch both connect through this.
const { connect } = Socket.prototype;
Socket.prototype.connect = function onlyToTheMock(...given) {
  const [{ host, port, path }] = given.flat();
  if (!path && host === LOOPBACK && String(port) === process.env.ONLY_PORT) return connect.apply(this, given);
  process.nextTick(() => this.destroy(failure('ECONNREFUSED')));
  return this;
};
syncBuiltinESMExports();
