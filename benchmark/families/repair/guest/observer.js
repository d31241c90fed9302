// What a test in Node.js has drawn when it makes an assertion: its document, or the markup that it asserts on.
const MARKUP = /<(p|div|table|ul|ol|h[1-6]|pre|code|blockquote|svg|a|em|strong|del|img|hr|br|span)[\s>/]/;
const MAX_MARKUP = 200000;
// Markup has no stylesheet of its own, and these show its structure.
const PLAIN = `<style>body{margin:12px;font:16px/1.4 sans-serif}td,th{border:1px solid #888;padding:2px 8px}
blockquote{margin-left:0;border-left:4px solid #aaa;padding-left:12px}pre,code{background:#eee}</style>`;
const PROJECT = `<meta name="viewport" content="width=device-width,initial-scale=1">
<style>body{margin:0}</style><link rel="stylesheet" href="styles.css">`;

const isMounted = (root) =>
  Boolean(root.__vue_app__ || root.__vue__ || root._vnode || root._reactRootContainer) ||
  Object.keys(root).some((key) => key.startsWith("__reactContainer"));

// What was typed or ticked is a property, which markup does not hold.
function markupOf(root) {
  const copy = root.cloneNode(true);
  const copies = copy.querySelectorAll("input, textarea");
  root.querySelectorAll("input, textarea").forEach((field, place) => {
    if (field.tagName === "TEXTAREA") copies[place].textContent = field.value;
    else copies[place].setAttribute("value", field.value);
    if (field.checked) copies[place].setAttribute("checked", "");
    else copies[place].removeAttribute("checked");
  });
  return copy.outerHTML;
}

module.exports = function observer(scope) {
  let [made, earlier, followed] = [[], new Set(), null];

  function begin() {
    const { document } = scope;
    made = [];
    if (!document || !document.body) return;
    earlier = new Set(Array.from(document.body.children).filter((each) => each.children.length > 0));
    if (followed === document) return;
    followed = document;
    // Vue's test tools mount a component on an element that is in no document.
    const create = document.createElement;
    document.createElement = function (...given) {
      const element = create.apply(this, given);
      made.push(element);
      return element;
    };
  }

  function documentPage() {
    const { document } = scope;
    if (!document || !document.body) return null;
    const detached = made.filter((each) => !each.parentNode && isMounted(each));
    const attached = Array.from(document.body.children).filter((each) => !earlier.has(each));
    const roots = [...detached, ...attached].filter((each) => each.children.length > 0 || each.textContent.trim());
    const styles = Array.from(document.head.querySelectorAll("style"), (each) => each.outerHTML).join("");
    return roots.length > 0 ? `${PROJECT}${styles}<body>${roots.map(markupOf).join("")}` : null;
  }

  const markupPage = (value) =>
    typeof value === "string" && value.length < MAX_MARKUP && MARKUP.test(value) ? `${PLAIN}<body>${value}` : null;

  function pageAt(value) {
    try {
      return documentPage() || markupPage(value);
    } catch (_mockedByTheTest) {
      return null;
    }
  }

  return { begin, pageAt, markupPage };
};
