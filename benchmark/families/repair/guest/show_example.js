// Runs the playground's example as a test of the project, and writes what it drew last to $OUT/index.html.
const { spawnSync } = require("child_process");
const fs = require("fs");

const { file } = require(`${__dirname}/plan.json`);
const { sheets, example, test } = require(`${__dirname}/example.json`);
const run = (...words) => spawnSync(words[0], words.slice(1), { encoding: "utf8", maxBuffer: 2 ** 26 });

fs.copyFileSync(example, test);
const tests = run("run-tests", test);
fs.unlinkSync(test);
const drawn = fs.existsSync(file) ? fs.readFileSync(file, "utf8").trim().split("\n").pop() : "";
const said = `<meta charset="utf-8"><plaintext>${tests.stdout}${tests.stderr}`;
fs.writeFileSync(`${process.env.OUT}/index.html`, drawn && tests.status === 0 ? JSON.parse(drawn).page : said);
fs.writeFileSync(`${process.env.OUT}/styles.css`, run("node", `${__dirname}/styles.js`, ...sheets).stdout);
