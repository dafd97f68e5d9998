// In a frame on another site, the search's own pages open inside the frame, and all else in a new tab.
if (window.top !== window) {
  const { base, pages, parameter } = document.currentScript.dataset;
  const frameable = new RegExp(`^(?:${pages})$`);
  const staysInside = (url) =>
    url.origin === location.origin && url.pathname.startsWith(base) && frameable.test(url.pathname.slice(base.length));
  // A frame may have no cookies, so the addresses carry the language too.
  const carried = Object.entries({ [parameter]: "1", lang: document.documentElement.lang.slice(0, 2) });

  for (const link of document.querySelectorAll("a[href]")) {
    const url = new URL(link.href);
    link.target = staysInside(url) ? "_self" : "_blank";
    if (link.target === "_blank" || link.getAttribute("href").startsWith("#")) continue;
    for (const [name, value] of carried) if (!url.searchParams.has(name)) url.searchParams.set(name, value);
    link.href = url;
  }

  for (const form of document.forms) {
    form.target = staysInside(new URL(form.getAttribute("action") ?? "", location.href)) ? "_self" : "_blank";
    if (form.target === "_blank") continue;
    for (const [name, value] of carried) {
      if (!form.elements[name]) form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
  }
}
