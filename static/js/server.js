// Talking to the server.

async function json(request) {
  const response = await request;
  if (response.redirected && response.url.includes("/sign-in/")) location.reload();
  if (!response.ok) throw Object.assign(new Error(`The server answered ${response.status}.`), { status: response.status });
  return response.json();
}

export const get = (url) => json(fetch(url));

/** `fields` is an object or a FormData. */
export function post(url, fields = {}) {
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  return json(fetch(url, { method: "POST", headers, body: fields instanceof FormData ? fields : new URLSearchParams(fields) }));
}

export const openSocket = (path) => new WebSocket(location.origin.replace("http", "ws") + path);

// Words such as "5 minutes ago" age with nothing written.
const STALE_AFTER = 15 * 60 * 1000;

/**
 * Call `refresh` whenever one of the topics may have changed, never twice at once. Hints can be lost, so it is also
 * called `every` so often, but only while the server is active or out of reach, or if `always` is set. Returns a
 * function that asks for a call now.
 */
export function follow(topics, refresh, { every = 4000, atMostEvery = 0, always = false } = {}) {
  let busy = false;
  let again = false;
  let inDoubt = false;
  let lastCall = Date.now();
  const closed = new Set();
  async function run() {
    again = true;
    if (busy) return;
    busy = true;
    while (again) {
      again = inDoubt = false;
      lastCall = Date.now();
      // The server may be restarting. The next call tries again.
      await Promise.resolve().then(refresh).catch(() => (inDoubt = true));
      if (atMostEvery) await new Promise((done) => setTimeout(done, atMostEvery));
    }
    busy = false;
  }
  function listen(topic) {
    closed.add(topic);
    const socket = openSocket(`/ws/events/${topic}`);
    socket.onopen = () => {
      closed.delete(topic);
      run();
    };
    socket.onmessage = ({ data }) => (data === "active" ? (inDoubt = true) : run());
    socket.onclose = () => {
      closed.add(topic);
      // At different moments, so that all the pages of a lost server do not come back at once
      setTimeout(listen, every * (0.5 + Math.random()), topic);
    };
  }
  [topics].flat().forEach(listen);
  setInterval(() => (always || inDoubt || closed.size || Date.now() - lastCall > STALE_AFTER) && run(), every);
  // A page in the background skips its work.
  document.addEventListener("visibilitychange", () => document.hidden || run());
  return run;
}
