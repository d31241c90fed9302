import { $, $$, toast } from "../dom.js";

// The file input covers its zone unseen, so the browser does the dropping.
for (const zone of $$(".visual-drop")) {
  const input = $("input", zone);
  const prompt = $("[data-chosen]", zone).textContent;
  const showChosen = () => {
    $("[data-chosen]", zone).textContent = [...input.files].map(({ name }) => name).join(", ") || prompt;
    zone.classList.toggle("is-filled", input.files.length > 0);
  };
  input.addEventListener("change", showChosen);
  addEventListener("pageshow", showChosen);
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => zone.classList.toggle("is-over", type === "dragenter"));
  }
}

// Sent from here, because a page that loads again has lost the files that were chosen.
const form = $(".visual-drops").closest("form");
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = $("button.primary", form);
  button.disabled = true;
  const response = await fetch(location, { method: "POST", body: new FormData(form) }).catch(() => null);
  button.disabled = false;
  if (response?.redirected) return location.assign(response.url);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  if (!$("[data-errors]", page)) return toast("The files could not be uploaded. They are still chosen, so you can try again.");
  for (const errors of $$("[data-errors]", form)) errors.replaceChildren(...$(`[data-errors=${errors.dataset.errors}]`, page).childNodes);
});
