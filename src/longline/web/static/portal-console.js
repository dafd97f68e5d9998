// The console's Portal and Appearance pages work without this script. It uses fetchPage and swapIn of console.js.
const widgetForm = document.getElementById("widget");
let latestChoice = "";

widgetForm?.addEventListener("input", async () => {
  const choice = (latestChoice = `?${new URLSearchParams(new FormData(widgetForm))}`);
  await new Promise((done) => setTimeout(done, TYPING_MS));
  if (choice !== latestChoice || !widgetForm.checkValidity()) return;
  const page = await fetchPage(choice).catch(() => null);
  if (!page || choice !== latestChoice) return;
  swapIn(page, "outcome");
  history.replaceState(null, "", choice); // so the choices outlast a reload, and saving the sites
});

document.addEventListener("click", async ({ target }) => {
  if (target.id !== "copy-snippet") return;
  const snippet = document.getElementById("snippet");
  snippet.select();
  // Over plain HTTP there is no navigator.clipboard.
  const isCopied = await (navigator.clipboard?.writeText(snippet.value) ?? Promise.reject())
    .then(() => true, () => document.execCommand("copy"));
  document.getElementById("copied").textContent = target.dataset[isCopied ? "done" : "failed"];
});

const picker = document.getElementById("colour-picker");
if (picker) {
  const typed = document.getElementById("colour");
  picker.hidden = false;
  picker.addEventListener("input", () => { typed.value = picker.value; });
  typed.addEventListener("input", () => { if (/^#[\da-f]{6}$/i.test(typed.value)) picker.value = typed.value; });
}

// A file that is too large is refused here, before the form's other values could be lost with it.
document.getElementById("logo")?.addEventListener("change", ({ target }) => {
  target.setCustomValidity(target.files[0]?.size > Number(target.dataset.maxBytes) ? target.dataset.tooLarge : "");
  target.reportValidity();
});
