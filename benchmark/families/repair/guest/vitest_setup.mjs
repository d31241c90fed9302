import { createRequire } from "node:module";
import { afterEach, beforeEach, chai, expect } from "vitest";

const follow = createRequire(`${process.env.WATCHERS}/`)("./in_runner.js");
const noteAsserted = follow(globalThis, { beforeEach, afterEach, expect });

// Vitest calls it once for each `expect`, whether that was imported or is global.
const { withTest } = chai.Assertion.prototype;
chai.Assertion.prototype.withTest = function (...given) {
  noteAsserted(this.__flags.object);
  return withTest.apply(this, given);
};
