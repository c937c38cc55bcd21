// A TCP proxy on loopback that can cut or stall the link to a server.
import { once } from 'node:events';
import net from 'node:net';
import { freePort } from './process.js';

export class TcpProxy {
  /** @type {Set<net.Socket>} */
  #sockets = new Set();
  #abandoned = new WeakSet();
  /** @type {'open' | 'cut' | 'stalled'} */
  #state = 'open';
  #listener = net.createServer({ noDelay: true }, (client) => this.#accept(client));

  /**
   * Called with each chunk that a client sends, just after it was passed on. `link.cut` closes that connection.
   * `link.insteadOfReply` drops what the server sends on it from then on, and calls its argument for each chunk.
   * @type {((chunk: Buffer, link: { cut: () => void, insteadOfReply: (act: () => void) => void }) => void) | undefined}
   */
  onSent;

  /** @param {string} target the URL of a server on loopback */
  static async start(target) {
    const proxy = new TcpProxy();
    const url = new URL(target);
    proxy.targetPort = Number(url.port);
    proxy.port = await freePort();
    url.port = `${proxy.port}`;
    /** The target's URL with the proxy's port. */
    proxy.url = url.href.replace(/\/$/, '');
    await once(proxy.#listener.listen(proxy.port, '127.0.0.1'), 'listening');
    return proxy;
  }

  /** Closes every connection, and each new one, until `restore`. */
  cut() {
    this.#state = 'cut';
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Keeps connections open and holds their bytes, until `restore`. */
  stall() {
    this.#state = 'stalled';
    for (const socket of this.#sockets) socket.pause();
  }

  /** Leaves the present connections open and silent for good, as a firewall does that has forgotten them. */
  abandon() {
    for (const socket of this.#sockets) this.#abandoned.add(socket.pause());
  }

  restore() {
    this.#state = 'open';
    for (const socket of this.#sockets) if (!this.#abandoned.has(socket)) socket.resume();
  }

  async stop() {
    this.cut();
    await once(this.#listener.close(), 'close');
  }

  /** @param {net.Socket} client */
  #accept(client) {
    if (this.#state === 'cut') return void client.destroy();
    const server = net.connect({ port: this.targetPort, host: '127.0.0.1', noDelay: true });
    let onReply = (chunk) => client.write(chunk);
    const link = {
      insteadOfReply: (act) => (onReply = act),
      cut() {
        client.destroy();
        server.end();
      },
    };
    client.on('data', (chunk) => {
      server.write(chunk);
      this.onSent?.(chunk, link);
    });
    server.on('data', (chunk) => onReply(chunk));
    for (const [socket, other] of [[client, server], [server, client]]) {
      this.#sockets.add(socket);
      if (this.#state === 'stalled') socket.pause();
      // An error is followed by `close`.
      socket.on('error', () => {});
      socket.on('close', () => {
        this.#sockets.delete(socket);
        other.destroySoon();
      });
    }
  }
}
