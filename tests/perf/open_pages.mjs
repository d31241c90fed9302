// Hundreds of open pages without hundreds of browsers. Each runs the site's own `follow` on the topics that its HTML
// names, and fetches itself again as page.js does. Each line of input asks for one line of counts.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { origin, pages, cookies, mark } = JSON.parse(process.argv[2]);
const source = readFileSync(new URL("../../static/js/server.js", import.meta.url));
const { follow } = await import(`data:text/javascript;base64,${source.toString("base64")}`);

const sockets = new Set();
const marked = new Set();
const counts = { pages: 0, wanted: 0, fetching: 0, fetched: 0, failed: 0, closed: 0 };
let opened = 0;

globalThis.location = { origin };
globalThis.document = { addEventListener() {} };
globalThis.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url, { headers: { Origin: origin, Cookie: cookies[opened++ % cookies.length] } });
    this.addEventListener("open", () => sockets.add(this));
    this.addEventListener("close", () => (counts.closed += sockets.delete(this)));
  }
};

async function open(path, number) {
  async function load() {
    counts.fetching++;
    try {
      const response = await fetch(origin + path, { headers: { Cookie: cookies[number % cookies.length] }, redirect: "error" });
      if (!response.ok) throw new Error(`${path} answered ${response.status}`);
      const html = await response.text();
      counts.fetched++;
      if (html.includes(mark)) marked.add(number);
      return html;
    } catch (error) {
      counts.failed++;
      throw error;
    } finally {
      counts.fetching--;
    }
  }
  const topics = new Set([...(await load()).matchAll(/data-refresh="([^"]+)"/g)].map((found) => found[1]));
  if (!topics.size) throw new Error(`${path} has no live part`);
  counts.pages++;
  counts.wanted += topics.size;
  follow([...topics], load, { every: 15000, atMostEvery: 1500 });
}

pages.forEach(open);
for await (const _ of createInterface(process.stdin)) {
  console.log(JSON.stringify({ ...counts, sockets: sockets.size, marked: marked.size }));
}
process.exit();
