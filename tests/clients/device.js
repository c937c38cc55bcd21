// A player's device, for tests of the game client: a storage that outlasts its tabs, and a link that can fail.
import { Rankwire } from '../../web/client/index.js';
import { TcpProxy } from '../support/proxy.js';

export class MapStorage {
  items = new Map();
  getItem = (key) => this.items.get(key) ?? null;
  setItem = (key, value) => void this.items.set(key, value);
  removeItem = (key) => void this.items.delete(key);
  key = (index) => [...this.items.keys()][index] ?? null;

  get length() {
    return this.items.size;
  }
}

export class Device {
  storage = new MapStorage();
  /** What its tabs gave to `onError`: each a code, and a score's value if it was about one. */
  errors = [];
  #tabs = [];

  /** A device that is switched off when the test `t` ends. */
  static async start(t, server) {
    const device = new Device();
    device.link = await TcpProxy.start(server.url);
    t.after(() => {
      device.#closeTabs();
      return device.link.stop();
    });
    return device;
  }

  openTab() {
    const onError = ({ code }, score) => this.errors.push(score ? `${code} ${score.value}` : code);
    const tab = new Rankwire(this.link.url, { storage: this.storage, onError });
    this.#tabs.push(tab);
    return tab;
  }

  reload() {
    this.#closeTabs();
    return this.openTab();
  }

  /**
   * Lets the next request that calls `field` reach the server, and goes offline in the place of its reply.
   * Resolves when that has happened.
   */
  loseReplyTo(field) {
    const { promise, resolve } = Promise.withResolvers();
    this.link.onSent = (chunk, connection) => {
      if (!chunk.includes(field)) return;
      this.link.onSent = undefined;
      connection.insteadOfReply(() => resolve(this.link.cut()));
    };
    return promise;
  }

  #closeTabs() {
    for (const tab of this.#tabs.splice(0)) tab.close();
  }
}
