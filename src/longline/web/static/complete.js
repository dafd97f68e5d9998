// Completions under each search box. Without this script the box is a plain form.
// A <datalist> would not do: browsers hide options that lack the typed letters, as words found by pinyin do.
for (const [number, input] of document.querySelectorAll("input[data-complete]").entries()) {
  const list = Object.assign(document.createElement("ul"), {
    id: `completions-${number}`, className: "completions", role: "listbox", hidden: true,
  });
  input.after(list);
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  let typed = "";
  let selected = -1;
  let request = new AbortController();

  function show(queries) {
    list.replaceChildren(...queries.map((query, at) =>
      Object.assign(document.createElement("li"), { id: `${list.id}-${at}`, role: "option", textContent: query })));
    selected = -1;
    list.hidden = queries.length === 0;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
  }

  function close() {
    request.abort();
    show([]);
  }

  function move(step) {
    const stops = list.children.length + 1; // the last is the box itself
    selected = (selected + 1 + step + stops) % stops - 1;
    [...list.children].forEach((option, at) => { option.ariaSelected = String(at === selected); });
    input.value = list.children[selected]?.textContent ?? typed;
    input.setAttribute("aria-activedescendant", list.children[selected]?.id ?? "");
  }

  input.addEventListener("input", () => {
    request.abort();
    request = new AbortController();
    typed = input.value;
    fetch(input.dataset.complete + encodeURIComponent(typed), { signal: request.signal })
      .then((answer) => (answer.ok ? answer.json() : []))
      .then(show, () => {});
  });

  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || list.hidden || !(step || event.key === "Escape")) return;
    event.preventDefault();
    if (step) move(step); else close();
  });

  input.addEventListener("blur", close);

  // Not "click": that comes after the box has lost the focus and the list has closed.
  list.addEventListener("mousedown", (event) => {
    if (event.target === list) return;
    event.preventDefault();
    input.value = event.target.textContent;
    input.form.submit();
  });
}
