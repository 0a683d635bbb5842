// Preloaded into a server that would listen on every interface. It prints the port that it was given.
const { Server } = require('node:net');

const { listen } = Server.prototype;
Server.prototype.listen = function onLoopback() {
  return listen.call(this, 0, '127.0.0.1', () => process.send(this.address().port));
};
