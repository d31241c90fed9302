// Runs inside Jest's or Vitest's own environment, where the test's document is. Returns what to call at each assertion.
const fs = require("fs");
const plan = require(`${__dirname}/plan.json`);

const MAX_MOMENTS = 20;
const append = fs.appendFileSync;
const plain = (title) => title.toLowerCase().replace(/[^a-z0-9]+/g, "");

module.exports = function follow(scope, { beforeEach, afterEach, expect }) {
  const observer = require("./observer.js")(scope);
  const restart = require("./freeze.js")(scope, plan.day);
  const watched = plan.watched.map(plain);
  let test = null;

  function note(moment, value) {
    const page = observer.pageAt(value);
    const drawing = { test: test.title, moment, page: `<!doctype html><meta charset="utf-8">${page}` };
    if (page) append(plan.file, `${JSON.stringify(drawing)}\n`);
  }

  beforeEach(() => {
    // Vitest starts the title with the file's path.
    const title = String(expect.getState().currentTestName).replace(/^\S+\.[cm]?[jt]sx? > /, "");
    restart();
    observer.begin();
    test = watched.some((end) => plain(title).endsWith(end)) ? { title, moments: 0 } : null;
  });
  afterEach(() => {
    if (test && test.moments === 0) note(1);
    test = null;
  });
  // A test that fails stops there, so pictures are paired by the number of the assertion.
  return (value) => test && ++test.moments <= MAX_MOMENTS && note(test.moments, value);
};
