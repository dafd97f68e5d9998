// In a frame on another site, the search's own pages open inside the frame, and all else in a new tab.
(() => {
  const { base, pages, parameter } = document.currentScript.dataset;
  const here = new URL(location);
  if (window.top === window) {
    // One of a frame's links, opened in a tab of its own, leads to the usual page.
    if (!here.searchParams.has(parameter)) return;
    here.searchParams.delete(parameter);
    return location.replace(here);
  }

  const frameable = new RegExp(`^(?:${pages})$`);
  const staysInside = (url) =>
    url.origin === location.origin && url.pathname.startsWith(base) && frameable.test(url.pathname.slice(base.length));
  // A frame may have no cookies, so the addresses carry the language too.
  const carried = [[parameter, "1"], ["lang", here.searchParams.get("lang")]].filter(([, value]) => value);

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
})();
