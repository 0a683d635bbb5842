// Preloaded into the story's servers. A stored connector has a fixed address, but its mock has whatever port was free.
// So a connection to the first port in REDIRECT_PORT goes to the second, on the same host.
const { Socket } = require('node:net');

const [from, to] = process.env.REDIRECT_PORT.split(' ').map(Number);
const { connect } = Socket.prototype;
Socket.prototype.connect = function redirected(...given) {
  const [options] = given.flat();
  if (Number(options?.port) === from) options.port = to;
  return connect.apply(this, given);
};
