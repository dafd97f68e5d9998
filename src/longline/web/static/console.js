// The console works without this script, which only speeds up what a plain form or a reload does.
const REFRESH_MS = 1000;
const TYPING_MS = 250;

async function fetchPage(url, options) {
  const answer = await fetch(url, options);
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

const shownMarkup = new Map();

function swapIn(page, id) {
  const [old, fresh] = [document, page].map((each) => each.getElementById(id));
  if (!fresh || fresh.outerHTML === (shownMarkup.get(id) ?? old.outerHTML)) return;
  shownMarkup.set(id, fresh.outerHTML);
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  for (const fold of fresh.querySelectorAll("details[id]")) {
    fold.open = document.getElementById(fold.id)?.open ?? fold.open;
  }
  old.replaceChildren(...fresh.childNodes);
  old.toggleAttribute("data-refresh", fresh.hasAttribute("data-refresh"));
  const isSame = (each) => (focused.id ? each.id === focused.id : each.href === focused.href);
  if (focused) [...old.querySelectorAll(focused.tagName)].find(isSame)?.focus({ preventScroll: true });
}

// Refresh the progress: less often for a slow page, and never under a pressed pointer or a selection.
async function refresh() {
  const parts = document.querySelectorAll("[data-refresh]");
  if (!parts.length) return;
  const started = performance.now();
  if (!document.hidden) {
    const page = await fetchPage(location.href).catch(() => null);
    const isHeld = document.querySelector("[data-refresh]:active") || !getSelection().isCollapsed;
    if (page && !isHeld) parts.forEach((part) => swapIn(page, part.id));
  }
  setTimeout(refresh, Math.max(REFRESH_MS, 5 * (performance.now() - started)));
}
setTimeout(refresh, REFRESH_MS);

for (const slider of document.querySelectorAll("input[type=range][data-for]")) {
  const number = document.getElementById(slider.dataset.for);
  slider.hidden = false;
  slider.addEventListener("input", () => { number.value = slider.value; });
  number.addEventListener("input", () => { slider.value = number.value || number.placeholder; });
}

// Preview a form's effect while it is being filled in.
for (const form of document.querySelectorAll("form[data-live]")) {
  let timer;
  let waiting = null;
  let isBusy = false;

  // One request at a time: the server would go on with an abandoned one, and ask a slow site twice.
  async function update() {
    waiting = new URLSearchParams(new FormData(form));
    waiting.set("action", form.dataset.live);
    if (isBusy) return;
    isBusy = true;
    let page;
    while (waiting) {
      const body = waiting;
      waiting = null;
      // form.action would be the buttons of that name.
      page = await fetchPage(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
    }
    isBusy = false;
    if (page) swapIn(page, form.dataset.shows);
  }

  // Half an address must not be fetched. Nor may each keystroke ask a site whose answers cannot be kept.
  const waitsForChange = (control) => "onChange" in control.dataset || form.querySelector("[data-asks-site]");
  let isDue = false;
  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    isDue = Boolean(waitsForChange(event.target));
    if (!isDue) timer = setTimeout(update, TYPING_MS);
  });
  form.addEventListener("change", () => {
    if (isDue) update();
    isDue = false;
  });
  // Enter after an address must not save the form.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (!event.target.matches("input") || !waitsForChange(event.target)) return;
    event.preventDefault();
    isDue = false;
    update();
  });
}

for (const zone of document.querySelectorAll(".drop")) {
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    zone.control.files = event.dataTransfer.files;
    zone.control.form.requestSubmit();
  });
}

// A refused form opens at the first field that is at fault.
document.querySelector("[aria-invalid]")?.focus();

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
