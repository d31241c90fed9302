// Runs before a scene's own scripts. It gives every render the same random numbers and the same clock, and
// hurries animations to their end: each frame is a tenth of a second, and one that never ends is stopped.
(() => {
  const [START, FRAME, MAX_FRAMES] = [Date.UTC(2024, 5, 12, 12), 100, 60];
  const { requestAnimationFrame: realFrame, setTimeout: realTimeout, setInterval: realInterval } = window;
  let [state, elapsed, inARow, handles, waiting] = [2463534242, 0, 0, 0, new Map()];

  Math.random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  // Each reading takes a little time, so that a loop which waits on the clock ends.
  performance.now = () => (elapsed += 0.001);
  Date.now = () => START + Math.floor(performance.now());
  window.Date = new Proxy(Date, {
    construct: (target, given, made) => Reflect.construct(target, given.length ? given : [target.now()], made),
  });
  const timed = (real) => (act, delay, ...given) => {
    if (typeof act !== "function") return real(act, delay);
    let due = elapsed;
    return real(() => {
      due += Number(delay) || 0;
      elapsed = Math.max(elapsed, due);
      act(...given);
    }, delay);
  };
  [window.setTimeout, window.setInterval] = [timed(realTimeout), timed(realInterval)];

  // All of an animation's frames are drawn within one real frame, before the picture can be taken.
  async function play() {
    for (inARow = 1; waiting.size > 0 && inARow <= MAX_FRAMES; inARow++) {
      const due = waiting;
      waiting = new Map();
      elapsed += FRAME;
      for (const act of due.values()) {
        try {
          act(elapsed);
        } catch (error) {
          reportError(error);
        }
      }
      for (let turn = 0; turn < 8; turn++) await null;
    }
    waiting.clear();
    inARow = 0;
  }
  window.requestAnimationFrame = (act) => {
    if (waiting.size === 0 && inARow === 0) realFrame(play);
    waiting.set(++handles, act);
    return handles;
  };
  window.cancelAnimationFrame = (handle) => waiting.delete(handle);
})();
