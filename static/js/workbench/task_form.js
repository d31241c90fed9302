// A task file as a form, built from the typed options of its setup steps, getters and checks.

import { element } from "../dom.js";
import { control, list, properties, select } from "./fields.js";

const texts = (title) => ({ title, type: "array", items: { type: "string" } });
const ABOUT = {
  id: { title: "Id", type: "string" },
  instruction: { title: "Instruction", type: "string" },
  verbose_instruction: { title: "Step-by-step hint", type: "string" },
  kits: texts("Application kits"),
  tags: texts("Tags"),
};
const COMBINED = [["and", "Every check must pass"], ["or", "One check must pass"], ["mean", "Each check earns a share"]];
const COLUMNS = ["func", "result", "expected", "options"];

const card = (title, ...parts) => element("section", { class: "card stack tight" }, element("h2", { class: "label" }, title), parts);
const caption = (words) => element("span", { class: "name" }, words);
const asObject = (value) => (value?.constructor === Object ? value : {});

/** Those with a form come first, by what they do. */
function choices(forms) {
  const named = Object.entries(forms).map(([name, form]) => [name, form ? form.summary : name]);
  return named.sort(([a], [b]) => !forms[a] - !forms[b]);
}

/** A plugin with no form of its own takes any names. */
function optionsOf(form, given, set, skip = []) {
  if (form) return properties(form.options, given, set, form.options, skip);
  const kept = Object.fromEntries(skip.map((name) => [name, given[name]]));
  const own = Object.fromEntries(Object.entries(given).filter(([name]) => !skip.includes(name)));
  return [caption("Options"), control({ type: "object" }, own, (value) => set({ ...kept, ...value }), "Options")];
}

const stillWanted = (form, given) => Object.fromEntries(Object.entries(asObject(given)).filter(([name]) => form?.options.properties[name]));

/** A grid whose `rows(redraw)` depend on a choice that is made in it. */
function grid(rows) {
  const box = element("div", { class: "typed" });
  function redraw() {
    const focused = box.contains(document.activeElement) && document.activeElement.ariaLabel;
    box.replaceChildren(...rows(redraw));
    [...box.querySelectorAll("select")].find((each) => each.ariaLabel === focused)?.focus();
  }
  redraw();
  return box;
}

function steps(owner, key, forms, changed) {
  const draw = (given, set) => {
    const step = asObject(given);
    return grid((redraw) => {
      function choose(type) {
        set(Object.assign(step, { type, parameters: stillWanted(forms[type], step.parameters) }));
        redraw();
      }
      const setParameters = (parameters) => set(Object.assign(step, { parameters }));
      return [caption("Step"), select("Step", choices(forms), step.type, choose), ...optionsOf(forms[step.type], asObject(step.parameters), setParameters)];
    });
  };
  const blank = () => ({ type: "launch", parameters: {} });
  return list("a step", Array.isArray(owner[key]) ? owner[key] : [], draw, blank, (items) => {
    owner[key] = items;
    changed();
  });
}

function checkForm(call, forms, set) {
  const change = (fields) => set(Object.assign(call, fields));
  return grid((redraw) => {
    const form = forms.checks[call.func];
    function choose(func) {
      const next = forms.checks[func];
      const gold = call.expected && call.expected.type !== "rule" ? call.expected : { type: "local_file" };
      const expected = next?.rules ? { type: "rule", rules: next.rules.type === "array" ? [] : {} } : next?.gold || func === "compare_table" ? gold : null;
      change({ func, expected, options: stillWanted(next, call.options) });
      redraw();
    }
    function getter(side, label) {
      const given = asObject(call[side]);
      function chooseGetter(type) {
        change({ [side]: type ? { type, ...stillWanted(forms.getters[type], given) } : null });
        redraw();
      }
      const kinds = select(label, [["", "Nothing"], ...choices(forms.getters)], given.type ?? "", chooseGetter);
      return [caption(label), kinds, ...(given.type ? optionsOf(forms.getters[given.type], given, (value) => change({ [side]: value }), ["type"]) : [])];
    }
    const setRules = (rules) => change({ expected: { ...call.expected, rules } });
    function expected() {
      if (!(form?.rules && call.expected?.type === "rule")) return getter("expected", "Compares with");
      if (form.rules.properties) return properties(form.rules, asObject(call.expected.rules), setRules);
      return [caption("Rules"), control(form.rules, call.expected.rules, setRules, "Rules")];
    }
    const options = optionsOf(form, asObject(call.options), (value) => change({ options: value }));
    return [caption("Check"), select("Check", choices(forms.checks), call.func, choose), ...getter("result", "Reads"), ...expected(), ...options];
  });
}

/** The file keeps the checks as parallel lists, in which one value may stand for all. */
function callsOf(evaluator) {
  const cell = (name, index) => structuredClone(Array.isArray(evaluator[name]) ? evaluator[name][index] : evaluator[name]);
  return [evaluator.func ?? []].flat().map((_, index) => Object.fromEntries(COLUMNS.map((name) => [name, cell(name, index)])));
}

function writeCalls(evaluator, calls) {
  for (const name of COLUMNS) {
    const column = calls.map((call) => (call[name] && Object.keys(call[name]).length ? call[name] : null));
    if (column.some(Boolean)) evaluator[name] = calls.length === 1 ? column[0] : column;
    else delete evaluator[name];
  }
}

/** Changes `task` in place, and keeps the keys that it does not show. */
export function taskForm(task, forms, changed) {
  const evaluator = asObject(task.evaluator);
  function evaluatorChanged() {
    if (evaluator.func) task.evaluator = evaluator;
    else delete task.evaluator;
    changed();
  }
  function setCalls(calls) {
    writeCalls(evaluator, calls);
    evaluatorChanged();
  }
  function setConj(conj) {
    evaluator.conj = conj;
    evaluatorChanged();
  }
  const blank = () => ({ func: "check_include_exclude", result: { type: "vm_file" }, expected: { type: "rule", rules: {} } });
  const others = Object.keys(task).filter((name) => !(name in ABOUT));
  const after = element("details", { open: Boolean(evaluator.postconfig?.length) }, element("summary", {}, "Steps to run before checking"));
  after.append(steps(evaluator, "postconfig", forms.steps, evaluatorChanged));
  return [
    card("Task", element("div", { class: "typed" }, properties({ properties: ABOUT }, task, changed, {}, others))),
    card(
      "Checks",
      list("a check", callsOf(evaluator), (call, set) => checkForm(call, forms, set), blank, setCalls),
      element("div", { class: "row" }, select("How the checks combine", COMBINED, evaluator.conj ?? "and", setConj)),
      after,
    ),
    card("Set-up", steps(task, "config", forms.steps, changed)),
  ];
}
