// Gives each test the same random numbers and the same day. It is also sent to Karma's browser as text.
module.exports = function freeze(scope, day) {
  const RealDate = scope.Date;
  const realNow = RealDate.now;
  const noon = RealDate.parse(`${day}T12:00:00Z`);
  let [state, shift] = [0, 0];
  const now = () => realNow() + shift;
  RealDate.now = now;
  scope.Date = new Proxy(RealDate, {
    construct: (target, given, made) => Reflect.construct(target, given.length ? given : [now()], made),
  });
  scope.Math.random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  // The clock never goes back within a run, which would upset a runner's own timing.
  shift = noon - realNow();
  const restart = () => {
    state = 2463534242;
  };
  restart();
  return restart;
};
