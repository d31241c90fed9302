// The project's own settings, with the watcher added and its unbuilt packages read from their sources.
import fs from "node:fs";
import { loadConfigFromFile, mergeConfig } from "vite";

const folder = process.env.WATCHERS;
const { sources } = JSON.parse(fs.readFileSync(`${folder}/plan.json`, "utf8"));
const names = ["vitest", "vite"].flatMap((tool) => ["ts", "mts", "js", "mjs", "cjs"].map((end) => `${tool}.config.${end}`));

export default async (environment) => {
  const file = names.find((name) => fs.existsSync(name));
  const own = file ? (await loadConfigFromFile(environment, file)).config : {};
  const alias = Object.entries(sources).map(([name, replacement]) => ({ find: new RegExp(`^${name}$`), replacement }));
  const ours = {
    resolve: { alias },
    server: { fs: { strict: false } },
    test: { setupFiles: [`${folder}/vitest_setup.mjs`] },
  };
  const patient = { test: { testTimeout: 60000, hookTimeout: 60000, coverage: { enabled: false } } };
  return mergeConfig(mergeConfig(ours, own), patient);
};
