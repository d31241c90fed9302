// Prints the stylesheets that it is given as one. Test runners leave styles out, and the pictures need them.
const fs = require("fs");
const path = require("path");

const PACKAGES = path.join(process.env.HOME, "repo/node_modules");
const tool = (name) => require(path.join(PACKAGES, name));
const read = (file) => fs.readFileSync(file, "utf8");

async function compiled(file) {
  if (file.endsWith(".less")) {
    const options = { filename: file, paths: [PACKAGES], javascriptEnabled: true, math: "always" };
    const source = read(file).replace(/(@import\s[^'"]*['"])~/g, "$1");
    const render = (more) => tool("less").render(source, { ...options, ...more });
    return (await render({ math: "parens-division" }).catch(render)).css;
  }
  if (!file.endsWith(".scss")) return read(file);
  return tool("sass").compile(file, { loadPaths: [PACKAGES], logger: tool("sass").Logger.silent }).css;
}

(async () => {
  // A file that only makes sense inside another does not compile alone, and is drawn through that other.
  for (const file of process.argv.slice(2)) console.log(await compiled(file).catch(() => ""));
})();
