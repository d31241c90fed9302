// Loaded into every Node.js process of a test run, and through Karma into its browser. It notes what the
// watched tests draw: canvases, SVG diagrams and highlighted markup. It must run on Node.js 10.

function watch(plan, report, observer, freeze) {
  const [PER_TEST, MAX_MOMENTS] = [2, 20];
  // Time limits of a second or two would fail a right patch on a busy machine.
  const PATIENCE = 10;
  const plain = (title) => title.toLowerCase().replace(/[^a-z0-9]+/g, "");
  // Lists spell a title in their own way, and may leave out its outer suites.
  const among = (titles) => {
    const ends = titles.map(plain);
    return (title) => {
      const whole = plain(title);
      return ends.some((end) => whole.endsWith(end));
    };
  };
  const isWatched = among(plan.watched);
  const isProbe = among(plan.probes);
  const isWithin = (title) => isProbe(title) || plan.within.some((suite) => plain(title).startsWith(plain(suite)));
  const isRun = plan.only ? among(plan.only) : plan.within.length > 0 && isWithin;
  const inBrowser = typeof document !== "undefined" && typeof __karma__ !== "undefined";
  const escaped = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;");
  let [test, restart] = [null, null];

  function stopTheClock() {
    if (plan.isOwnCommand && !restart) restart = freeze(inBrowser ? window : global, plan.day);
  }

  function begin(title) {
    if (restart) restart();
    if (observer) observer.begin();
    const earlier = inBrowser ? new Set(document.querySelectorAll("svg")) : null;
    test = isWatched(title) ? { title, earlier, pages: [], canvases: new Map() } : null;
  }

  function end() {
    const ended = test;
    test = null;
    if (!ended) return;
    for (const [canvas, page] of ended.canvases) ended.pages.push(page || canvasPage(canvas));
    if (inBrowser) ended.pages.push(...diagrams(ended.earlier));
    const pages = ended.pages.filter(Boolean);
    // A test that fails stops early, so its first pictures are the ones that both sides have.
    (plan.isOwnCommand ? pages.slice(0, MAX_MOMENTS) : pages.slice(-PER_TEST)).forEach((page, place) => {
      const body = page.includes("<body>") ? page : `<body style="margin:12px">${page}`;
      const moment = plan.isOwnCommand ? place + 1 : undefined;
      report({ test: ended.title, moment, page: `<!doctype html><meta charset="utf-8">${body}` });
    });
  }

  function canvasPage(canvas) {
    if (!canvas.isConnected || !canvas.width || !canvas.height) return null;
    try {
      return `<img src="${canvas.toDataURL()}">`;
    } catch (_tainted) {
      return null;
    }
  }

  function diagrams(earlier) {
    const styles = Array.from(document.querySelectorAll("style"), (style) => style.outerHTML).join("");
    const isNew = (svg) => !earlier.has(svg) && !svg.ownerSVGElement && svg.getBBox().width > 32;
    return Array.from(document.querySelectorAll("svg"))
      .filter(isNew)
      .map((svg) => {
        const { x, y, width, height } = svg.getBBox();
        const scale = Math.min(1, 1600 / Math.max(width, height));
        const [w, h] = [Math.ceil(width) + 16, Math.ceil(height) + 16];
        const copy = svg.cloneNode(true);
        copy.setAttribute("viewBox", `${Math.floor(x) - 8} ${Math.floor(y) - 8} ${w} ${h}`);
        copy.style.cssText = `width:${Math.round(w * scale)}px;height:${Math.round(h * scale)}px`;
        return `${styles}<div class="${escaped(svg.parentElement.className)}">${copy.outerHTML}</div>`;
      });
  }

  // A highlighter's tokens: text, or a pair of a type and its content
  const isToken = (each) => Array.isArray(each) && each.length === 2 && typeof each[0] === "string";
  const spans = (each) =>
    typeof each === "string"
      ? escaped(each)
      : each.map((part) => (isToken(part) ? `<span class="${part[0]}">${spans(part[1])}</span>` : spans(part))).join(" ");

  function markupOf(value) {
    try {
      const tokens = typeof value === "string" && /^\s*\[/.test(value) && /\]\s*$/.test(value) ? JSON.parse(value) : value;
      if (Array.isArray(tokens) && tokens.some(isToken)) return spans(tokens);
    } catch (_notTokens) {
      // It may still be markup.
    }
    return typeof value === "string" && /<span class=[^>]+>[\s\S]*<\/span>/.test(value) ? value : null;
  }

  // Each class gets a colour of its own, so that the picture needs no theme and hides no difference.
  function noteAsserted(value) {
    const markup = test && !inBrowser && markupOf(value);
    if (!markup) return test && observer && test.pages.push(observer.pageAt(value));
    const hue = (name) => Array.from(name).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 359, 7);
    const style = (name) => `color:hsl(${hue(name)},80%,28%);background:hsl(${hue(name)},90%,92%)`;
    const coloured = markup.replace(/<span class="([^"]*)"/g, (_, name) => `<span style="${style(name)}"`);
    if (!plan.isOwnCommand) test.pages = [];
    test.pages.push(`<pre style="font:14px/1.6 monospace;white-space:pre-wrap;margin:0">${coloured}</pre>`);
  }

  // A test that compares markup by its meaning asserts only yes or no, but feeds the markup to a parser first.
  function noteParsed(value) {
    if (test && observer) test.pages.push(observer.markupPage(value));
  }

  function before(owner, name, act) {
    const original = owner && owner[name];
    if (typeof original !== "function" || original.isWatching) return;
    owner[name] = function (...given) {
      act.apply(this, given);
      return original.apply(this, given);
    };
    Object.assign(owner[name], original, { isWatching: true });
  }

  function bePatient(suite) {
    for (const each of [suite, ...suite.tests, ...suite._beforeAll, ...suite._beforeEach]) {
      each.timeout(each.timeout() * PATIENCE);
    }
    suite.suites.forEach(bePatient);
  }

  function followMocha(Runner, onRun) {
    before(Runner.prototype, "run", function () {
      stopTheClock();
      if (onRun) onRun(this);
      bePatient(this.suite);
      if (isRun) this.grep({ test: isRun });
      this.on("test", (each) => begin(each.fullTitle()));
      this.on("test end", end);
    });
  }

  function followJasmine(env) {
    before(env, "execute", () => {
      stopTheClock();
      window.jasmine.DEFAULT_TIMEOUT_INTERVAL *= PATIENCE;
      if (isRun && env.configure) env.configure({ specFilter: (spec) => isRun(spec.getFullName()) });
    });
    env.addReporter({ specStarted: (spec) => begin(spec.fullName) });
    // The last one added runs first, before the suite's own take their drawings away.
    env.afterEach(end);
  }

  function followCanvases() {
    before(HTMLCanvasElement.prototype, "getContext", function () {
      if (test && !test.canvases.has(this)) test.canvases.set(this, null);
    });
    // A test that compares pixels reads them, and may then clear the canvas.
    before(CanvasRenderingContext2D.prototype, "getImageData", function () {
      if (test && test.canvases.has(this.canvas)) test.canvases.set(this.canvas, canvasPage(this.canvas));
    });
  }

  function followNodeTest(runner) {
    stopTheClock();
    runner.beforeEach((each) => begin(each.fullName || each.name));
    runner.afterEach(end);
  }

  const noteTokens = (value) => test && !inBrowser && test.pages.length === 0 && markupOf(value) && noteAsserted(value);
  return { before, followMocha, followJasmine, followNodeTest, followCanvases, noteAsserted, noteParsed, noteTokens };
}

function watchInBrowser(watcher) {
  watcher.followCanvases();
  if (window.Mocha) watcher.followMocha(window.Mocha.Runner);
  if (window.jasmine) watcher.followJasmine(window.jasmine.getEnv());
}

const fs = require("fs");
const Module = require("module");
const freeze = require("./freeze.js");
const PLAN = require(`${__dirname}/plan.json`);

const note = (drawing) => fs.appendFileSync(PLAN.file, `${JSON.stringify(drawing)}\n`);
const watcher = watch(PLAN, note, PLAN.isOwnCommand && require("./observer.js")(global), freeze);

// Karma, and Mocha before version 9, cannot write a report by themselves. This one is in Mocha's form.
const results = { passes: [], failures: [], pending: [] };
const noteResult = (list, fullTitle, stack) => results[list].push({ fullTitle, err: { stack } });
const writeResults = () => process.env.RESULTS && fs.writeFileSync(process.env.RESULTS, JSON.stringify(results));

function reportMocha(runner) {
  runner.on("pass", (each) => noteResult("passes", each.fullTitle()));
  runner.on("fail", (each, error) => noteResult("failures", each.fullTitle(), String(error.stack || error)));
  runner.on("pending", (each) => noteResult("pending", each.fullTitle()));
  runner.on("end", writeResults);
}

function reportKarma(emitter) {
  emitter.on("spec_complete", (_browser, { suite, description, skipped, success, log }) => {
    if (!skipped) noteResult(success ? "passes" : "failures", [...suite, description].join(" "), log.join("\n"));
  });
  emitter.on("run_complete", writeResults);
}

function withWatcher(config) {
  const sources = Object.entries(PLAN.sources).map(([name, file]) => [`^${name}$`, file]);
  return {
    ...config,
    setupFilesAfterEnv: [`${__dirname}/jest_setup.js`, ...config.setupFilesAfterEnv],
    moduleNameMapper: [...config.moduleNameMapper, ...sources],
    // Checking the types of the whole project would take most of each run.
    globals: { ...config.globals, "ts-jest": { ...config.globals["ts-jest"], isolatedModules: true } },
  };
}

function followJest(jestConfig) {
  const joined = (read) => ({ ...read, configs: read.configs.map(withWatcher) });
  const readConfigs = (...given) => {
    const read = jestConfig.readConfigs(...given);
    return read.then ? read.then(joined) : joined(read);
  };
  return Object.create(jestConfig, { readConfigs: { value: readConfigs } });
}

function followKarma(karma) {
  const script = `${PLAN.file}.js`;
  const framework = (config, emitter) => {
    const report = "(drawing) => __karma__.info({ drawing })";
    fs.writeFileSync(script, `(${watchInBrowser})((${watch})(${JSON.stringify(PLAN)}, ${report}, null, ${freeze}));`);
    reportKarma(emitter);
    config.files.push(karma.createPatternObject(script));
    emitter.on("browser_info", (_browser, info) => info && info.drawing && note(info.drawing));
  };
  framework.$inject = ["config", "emitter"];
  const joined = (config) => {
    config.plugins.push({ "framework:drawings": ["factory", framework] });
    config.frameworks.push("drawings");
    config.browserNoActivityTimeout = config.captureTimeout = 0;
    // Only Chromium is here.
    config.browsers = config.browsers.filter((name) => !/firefox|safari/i.test(name));
    if (PLAN.isOwnCommand) {
      config.set({ browsers: config.browsers.slice(0, 1), singleRun: true, autoWatch: false });
      config.set({ client: { jasmine: { random: false, stopOnSpecFailure: false, failFast: false } } });
      if (config.browsers.length === 0) config.browsers = ["ChromeHeadless"];
    }
    return config;
  };
  const parse = karma.parseConfig;
  karma.parseConfig = (...given) => {
    const config = parse(...given);
    return config.then ? config.then(joined) : joined(config);
  };
}

const followed = new WeakSet();
const load = Module._load;
Module._load = function (request, ...rest) {
  // Karma loads every launcher, and this one's browser was never downloaded.
  if (request === "phantomjs-prebuilt") return { path: "phantomjs" };
  const loaded = load.call(this, request, ...rest);
  if (request === "jest-config" && PLAN.isOwnCommand && loaded.readConfigs) return followJest(loaded);
  if (!/mocha|config|runner|chai|should/.test(request) || Object(loaded) !== loaded || followed.has(loaded)) return loaded;
  const has = (name) => Object.getOwnPropertyDescriptor(loaded, name);
  if (has("parseConfig") && has("createPatternObject")) followKarma(loaded);
  else if (has("Runner") && has("Suite")) watcher.followMocha(loaded.Runner, reportMocha);
  else if (has("Assertion")) {
    watcher.before(loaded.Assertion.prototype, "assert", function () {
      watcher.noteAsserted(this.__flags ? this.__flags.object : this.obj);
    });
  } else return loaded;
  followed.add(loaded);
  return loaded;
};
for (const name of ["equal", "strictEqual", "deepEqual", "deepStrictEqual"]) {
  watcher.before(require("assert"), name, watcher.noteAsserted);
}
// A test may compare two token streams as text, and assert nothing when they agree. Its own comes first.
watcher.before(JSON, "stringify", watcher.noteTokens);
if (PLAN.isOwnCommand && process.env.NODE_TEST_CONTEXT) watcher.followNodeTest(require("node:test"));
if (PLAN.isOwnCommand) watcher.before(require("stream").Duplex.prototype, "write", watcher.noteParsed);
if (PLAN.isOwnCommand) watcher.before(require("stream").Duplex.prototype, "end", watcher.noteParsed);
