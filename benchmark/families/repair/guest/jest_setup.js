const noteAsserted = require("./in_runner.js")(global, global);

global.expect = new Proxy(global.expect, {
  apply(expect, self, given) {
    noteAsserted(given[0]);
    return expect.apply(self, given);
  },
});
