// Preloaded into tests and the processes that they start. A connection to any other host is not made, and fails the run.
const { Socket } = require('node:net');

const { connect } = Socket.prototype;
// TLS and fetch both connect through this, before any name is looked up.
Socket.prototype.connect = function onlyToLoopback(...given) {
  const [first, second] = given.flat();
  const host = (typeof first === 'object' ? first.host : typeof second === 'string' && second) || 'localhost';
  if (/^(localhost|127\.0\.0\.\d+|::1)$/.test(host)) return connect.apply(this, given);
  // Such a name exists only for a resolver that a test has made.
  if (first.lookup && host.endsWith('.example')) return connect.apply(this, given);
  const error = new Error(`A test tried to reach ${host}, which is not loopback.`);
  process.nextTick(() => {
    this.destroy(error);
    throw error;
  });
  return this;
};
