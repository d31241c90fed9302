// Sends dropped or chosen files, and goes on to their preview.

import { $, toast } from "../dom.js";

const form = $("#drop");
const input = $("input[type=file]", form);
const bar = $("#sending progress");
let request = null;

function refusal(files) {
  const { maxFiles, maxGib } = form.dataset;
  if (files.length > maxFiles) return `Up to ${maxFiles} files can be dropped at once. Zip their folder instead.`;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  return size > maxGib * 2 ** 30 && `An upload may be up to ${maxGib} GiB. Split it into smaller archives, or ask an admin to import it on the server.`;
}

function showSending(sending) {
  $("#choose").hidden = sending;
  $("#sending").hidden = !sending;
}

function send(files) {
  if (request || !files.length) return;
  const problem = refusal(files);
  if (problem) return toast(problem);
  const body = new FormData();
  for (const file of files) body.append("files", file);
  $("#sending strong").textContent = `Uploading ${files.length > 1 ? `${files.length} files` : files[0].name}…`;
  bar.removeAttribute("value");
  showSending(true);

  // Unlike fetch, this tells how far an upload has come.
  request = new XMLHttpRequest();
  request.open("POST", location.pathname);
  request.responseType = "json";
  request.setRequestHeader("X-CSRFToken", form.csrfmiddlewaretoken.value);
  request.upload.onprogress = ({ loaded, total }) => total && (bar.value = loaded / total);
  request.onerror = () => toast("The upload was cut off. Is the server running?");
  request.onload = ({ target: { response, status } }) => {
    if (response?.url) location.assign(response.url);
    else toast(response?.error ?? `The server did not take the upload (${status}). Reload the page and try again.`);
  };
  request.onloadend = () => {
    request = null;
    form.reset();
    showSending(false);
  };
  request.send(body);
}

input.addEventListener("change", () => send([...input.files]));
$("#sending button").addEventListener("click", () => request?.abort());

// The whole page takes a drop, since a near miss would make the browser open the file.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.toggleAttribute("data-over", true);
});
document.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || form.removeAttribute("data-over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.removeAttribute("data-over");
  const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (hasFolder) toast("A folder cannot be uploaded as it is. Zip it first.", "warning");
  else send([...event.dataTransfer.files]);
});
