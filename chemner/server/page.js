const one = (selector) => document.querySelector(selector);
const DOWNLOADS = { html: "Report", csv: "CSV", sdf: "SDF", jsonl: "JSON Lines", pubtator: "PubTator" };
let latest = null;

function say(text, isWarning = false) {
  one("#status").textContent = text;
  one("#status").className = isWarning ? "warning" : "";
}

function show(outputs, name) {
  document.querySelectorAll("#downloads a").forEach((link) => URL.revokeObjectURL(link.href));
  one("#downloads").replaceChildren("Download:", ...Object.entries(DOWNLOADS).map(([format, text]) =>
    Object.assign(document.createElement("a"), {
      textContent: text,
      download: `${name.replace(/\.\w+$/, "")}.${format}`,
      href: URL.createObjectURL(new Blob([outputs[format]], { type: "application/octet-stream" })),
    })));
  one("iframe").srcdoc = outputs.html;
  one("iframe").hidden = one("#downloads").hidden = false;
}

async function review(body, name) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  one("iframe").hidden = one("#downloads").hidden = true;
  say(`Reading ${name}…`);
  try {
    const response = await fetch(`api/review?${new URLSearchParams({ name })}`, { method: "POST", body, signal });
    const answer = await response.json();
    if (!response.ok) return say(answer.detail, true);
    show(answer, name);
    say("");
  } catch (error) {
    if (!signal.aborted) say(`No answer from the server (${error.message}).`, true);
  }
}

function reviewFirst(files, event) {
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1) return say("Give one file at a time. For many, run chemner extract FOLDER.", true);
  review(files[0], files[0].name);
}

one("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = one("textarea").value;
  if (text.trim()) review(text, "text.txt");
  else say("Type or paste some text first.", true);
});
one("input").addEventListener("change", (event) => reviewFirst(event.target.files, event));
document.addEventListener("paste", (event) => {
  // Word processors put a picture of copied text beside the text itself.
  if (!event.clipboardData.getData("text/plain")) reviewFirst(event.clipboardData.files, event);
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  reviewFirst(event.dataTransfer.files, event);
});
