// Reports a document's repeated rows and its controls. It only describes: survey.py and groups.py decide what they are.
(wantedKey) => {
  const MAX_ROWS = 2000;
  const MAX_ROW_TEXT = 1500;
  const MAX_CONTROLS = 1500;
  const MAX_LABEL = 24;
  const MAX_PAGER_TEXT = 100; // a box with more, and with headlines in it, is no pager whatever its name
  const MENUS = "nav, header, footer, menu, [role=navigation], [role=menu], [role=menubar], [role=tablist]";
  const PRESSABLE = "a, button, select, summary, [onclick], [role=button], [role=link], [role=tab], [role=menuitem], " +
    "[role=combobox], input:is([type=button], [type=submit], [type=image])";
  const STATE = /\d|odd|even|active|first|last|^cur|^on$|hover|strip|select|visited|^ng-|^is-|^alt|^top$|^new$/i;

  const elements = (window.longlineElements = []);
  const numberOf = (element) => elements.push(element) - 1;
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const isShown = (element) => element.checkVisibility?.({ visibilityProperty: true }) ?? element.offsetParent !== null;
  const hasPointer = (element) => getComputedStyle(element).cursor === "pointer";
  const namesOf = (element) => `${element?.id ?? ""} ${element?.getAttribute("class") ?? ""}`;
  const kindOf = (element) => `${element.localName}.${[...element.classList].find((name) => !STATE.test(name)) ?? ""}`;

  const lineage = (element) => (element && element !== document.body ? [...lineage(element.parentElement), element] : []);
  const pathOf = (element) => lineage(element).map((each) => [...each.parentElement.children].indexOf(each));
  const keyOf = (parent, row) =>
    [...lineage(parent).map((each) => (each.id && !/\d{3}|_\d/.test(each.id) ? `#${each.id}` : kindOf(each))), row].join(">");

  function addressOf(link) {
    const written = link?.getAttribute("href")?.trim();
    return written && !/^(javascript:|#!?\/?$|#(none|top|;)$)/i.test(written) && /^https?:/.test(link.href) ? link.href : null;
  }

  function piecesOf(row) {
    const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    const pieces = [];
    while (walker.nextNode() && pieces.length < 60) {
      const holder = walker.currentNode.parentElement;
      const text = tidy(walker.currentNode.data);
      if (!text || holder.matches("script, style, option") || !isShown(holder)) continue;
      const [link, button] = [holder.closest("a[href]"), holder.closest("button, [role=button]")];
      pieces.push({
        text,
        element: numberOf(holder),
        url: addressOf(link),
        tip: tidy(holder.closest("[title]")?.title),
        isHeading: row.contains(holder.closest("h1, h2, h3, h4, h5, h6, [class*=tit i], [class*=subject i]")),
        isButton: row.contains(button) && tidy(button.textContent) !== tidy(row.textContent),
        isOwnControl: tidy(holder.closest(PRESSABLE)?.textContent) === text,
        isPressable: hasPointer(holder) || row.contains(holder.closest(PRESSABLE)),
      });
    }
    return pieces;
  }

  const groups = new Map();
  for (const parent of [document.body, ...document.body.querySelectorAll("*")]) {
    if (!parent.childElementCount || parent.matches("tr, thead, select, svg, svg *") || parent.closest(MENUS)) continue;
    const kinds = new Map();
    for (const child of parent.children) {
      const kind = child.matches("tr, li") ? child.localName : kindOf(child);
      kinds.set(kind, [...(kinds.get(kind) ?? []), child].slice(0, MAX_ROWS));
    }
    for (const [kind, children] of kinds) {
      if (children.length < 2 && !children[0].matches("tr, li, article") && !wantedKey?.endsWith(`>${kind}`)) continue;
      const isRow = (child) =>
        child.textContent.trim() && tidy(child.textContent).length <= MAX_ROW_TEXT && isShown(child) &&
        !child.matches("script, style, span, br, tr:has(table)") && !(child.matches("tr") && !child.querySelector("td"));
      const rows = children.filter(isRow);
      if (!rows.length) continue;
      const key = keyOf(parent, kind);
      if (wantedKey !== key && rows.length < 2 && !rows[0].matches("tr, li, article")) continue;
      if (!groups.has(key)) groups.set(key, { key, path: pathOf(parent), parent: numberOf(parent), rows: [] });
      for (const row of rows) {
        groups.get(key).rows.push({
          path: pathOf(row),
          pieces: piecesOf(row),
          url: addressOf(row.closest("a[href]") ?? row.querySelector("a[href]")),
          cells: row.cells?.length ?? 0,
          markup: row.cells ? row.outerHTML : "",
        });
      }
    }
  }

  function fieldsNear(button) {
    const around = lineage(button).reverse().slice(1, 6);
    const fields = around.map((each) => [...each.querySelectorAll("input, select, textarea")].filter(
      (field) => isShown(field) && !field.matches("[type=button], [type=submit], [type=image], [type=reset]")));
    return (fields.find((each) => each.length) ?? []).map((field) => [
      `${field.name} ${field.id} ${field.placeholder ?? ""}`,
      field.matches("select, [readonly], [role=combobox]") ? "select" : field.type,
    ]);
  }

  const smallBoxes = new Map();
  function isSmall(box) {
    if (!smallBoxes.has(box)) {
      const holdsRows = [...box.querySelectorAll("a, td")].some((each) => each.textContent.trim().length > MAX_LABEL / 2);
      smallBoxes.set(box, !holdsRows || tidy(box.innerText).length <= MAX_PAGER_TEXT);
    }
    return smallBoxes.get(box);
  }

  const controls = [];
  for (const element of document.body.querySelectorAll(":not(script, style, option, svg *)")) {
    const parent = element.parentElement;
    const isPressable = element.matches(PRESSABLE) || (hasPointer(element) && !hasPointer(parent));
    const isLabel = !element.childElementCount && element.textContent.trim() && !hasPointer(parent) && !parent.closest(PRESSABLE);
    if (!(isPressable || isLabel) || controls.length >= MAX_CONTROLS || !isShown(element)) continue;
    const options = element.matches("select") ? [...element.options].map((option) => tidy(option.text)) : [];
    const tip = [element, parent].map((each) => each.getAttribute("aria-label") || each.title).find(Boolean) ??
      (element.alt || element.querySelector(":scope > img")?.alt);
    const label = options.length ? options[element.selectedIndex] ?? "" : tidy(element.textContent) || element.value || tip || "";
    if (label.length > MAX_LABEL) continue;
    controls.push({
      element: numberOf(element.matches(PRESSABLE) ? element : element.querySelector("a, button") ?? element),
      path: pathOf(element),
      label: tidy(String(label)),
      tip: tidy(tip),
      names: [element, parent, element.firstElementChild].map(namesOf).join(" ") + ` ${element.rel ?? ""}`,
      around: lineage(element).slice(-5).filter(isSmall).map((each) => `${namesOf(each)} ${each.getAttribute("aria-label") ?? ""}`).join(" "),
      setting: `${namesOf(parent)} ${namesOf(parent.parentElement)} ${tidy(parent.textContent.slice(0, MAX_PAGER_TEXT))}`,
      url: addressOf(element.closest("a[href]") ?? element.querySelector("a[href]")),
      isPressable,
      isDisabled: [element, parent].some((each) => each.disabled || each.ariaDisabled === "true" || /disabled/i.test(namesOf(each))),
      isInMenu: element.closest(MENUS) !== null,
      options,
      isJumpMenu: options.length > 0 && [...element.options].slice(1).every((option) => /^(https?:)?\/|\.html?$/.test(option.value)),
      chosen: element.selectedIndex ?? 0,
      fields: element.matches("button, input, a, [role=button], [class*=btn i], [class*=button i]") ? fieldsNear(element) : [],
    });
  }
  return { groups: [...groups.values()], controls };
}
