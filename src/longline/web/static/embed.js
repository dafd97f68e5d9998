// The elements <longline-search> and <longline-latest>, for other sites' pages. docs/portal.md lists their attributes.
// Each draws in a shadow tree, so the page's styles and its own never meet. Until then it shows what it holds.
(() => {
  "use strict";
  if (!window.customElements || customElements.get("longline-search")) return; // each snippet loads this script

  const TYPING_MS = 150;
  const PATIENCE_MS = 20000;
  const PHRASES = {
    en: {
      search: "Search",
      latest: "Latest notices",
      more: "More",
      none: "Nothing yet.",
      failed: "The notices cannot be shown here just now.",
      why: "Why?",
      unlisted: "The search server does not let {origin} embed it. Its owner can add that address in the console, under Portal.",
      notPublic: "The topic “{topic}” is not public, or does not exist. Its owner can make it public in the console.",
      unreachable: "The search server does not answer, or this page may not connect to it.",
    },
    zh: {
      search: "搜索",
      latest: "最新通知",
      more: "更多",
      none: "暂无内容。",
      failed: "暂时无法在此显示通知。",
      why: "查看原因",
      unlisted: "搜索服务器尚未允许 {origin} 嵌入。管理员可在控制台的“门户”页添加这个地址。",
      notPublic: "主题“{topic}”未公开或不存在。管理员可在控制台将它设为公开。",
      unreachable: "搜索服务器没有响应，或本页面不允许连接它。",
    },
  };
  const ownServer = document.currentScript.src.replace(/\/static\/embed\.js.*/, "");

  // Texts become text nodes, so nothing that was crawled is ever read as markup.
  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  class Widget extends HTMLElement {
    async connectedCallback() {
      if (this.shadowRoot) return;
      const sheets = ["embed.css", "brand/colours.css"].map((name) =>
        element("link", { rel: "stylesheet", href: `${this.server}/static/${name}` }));
      const standIn = element("slot", {});
      this.attachShadow({ mode: "open" }).append(...sheets, standIn);
      const loads = sheets.map((sheet) => new Promise((done) => { sheet.onload = sheet.onerror = done; }));
      const [content] = await Promise.all([this.draw(), ...loads]);
      content.lang = this.language;
      this.takeOver(() => standIn.replaceWith(content));
    }

    takeOver(show) {
      show();
      this.replaceChildren();
    }

    get server() { return (this.getAttribute("server") || ownServer).replace(/\/$/, ""); }
    get topicPath() { return `/topics/${encodeURIComponent(this.setting("topic"))}`; }
    get language() { return /^zh/i.test(this.closest("[lang]")?.lang || navigator.language) ? "zh" : "en"; }
    get target() { return this.setting("target") || "_self"; }

    setting(name) { return this.getAttribute(name) ?? ""; }

    say(phrase) {
      const blanks = { origin: location.origin, topic: this.setting("topic") };
      return PHRASES[this.language][phrase].replace(/\{(\w+)\}/g, (_, name) => blanks[name]);
    }

    request(path, options = {}) {
      return fetch(this.server + path, { credentials: "omit", signal: AbortSignal.timeout?.(PATIENCE_MS), ...options });
    }

    // Return the API's answer, or throw an Error that says what the owner has to do.
    async ask(path, parameters) {
      const answer = await this.request(`${path}?${new URLSearchParams(parameters)}`).catch(() => null);
      const body = await answer?.json().catch(() => null);
      if (answer?.ok && body) return body;
      const cause = body?.error && answer.status !== 404 ? body.error : this.say(await this.diagnose());
      console.warn(`Longline: ${cause}`);
      throw new Error(cause);
    }

    // A browser does not tell a page why it may not read an answer, so this asks simpler questions.
    async diagnose() {
      const topics = await this.request("/api/topics").then((answer) => answer.json()).catch(() => null);
      if (Array.isArray(topics)) return topics.some(({ name }) => name === this.setting("topic")) ? "unreachable" : "notPublic";
      return this.request("/health", { mode: "no-cors" }).then(() => "unlisted", () => "unreachable");
    }
  }

  class SearchBox extends Widget {
    draw() {
      const label = this.setting("label") || this.say("search");
      this.box = element("input", {
        type: "search", name: "q", "aria-label": label, placeholder: label, autocomplete: "off", list: "completions", part: "input",
      });
      const completions = element("datalist", { id: "completions" });
      this.completeInto(completions);
      const form = { role: "search", "aria-label": label, action: this.server + this.topicPath, target: this.target };
      return element("form", { ...form, "accept-charset": "UTF-8", class: "search" },
        this.box,
        completions,
        element("input", { type: "hidden", name: "lang", value: this.language }),
        element("button", { part: "button" }, this.say("search")));
    }

    // Someone may have begun to type in the plain form.
    takeOver(show) {
      const plain = this.querySelector("input[name=q]");
      const hadFocus = plain === document.activeElement;
      super.takeOver(show);
      this.box.value = plain?.value ?? "";
      if (hadFocus) this.box.focus();
    }

    completeInto(list) {
      let timer;
      const complete = async (q) => {
        const queries = await this.ask("/api/complete", { topic: this.setting("topic"), q });
        if (q === this.box.value) list.replaceChildren(...queries.map((value) => element("option", { value })));
      };
      // After a failure the box goes on as a plain one.
      const stop = () => { this.box.oninput = null; };
      this.box.oninput = () => {
        clearTimeout(timer);
        timer = setTimeout(() => complete(this.box.value).catch(stop), TYPING_MS);
      };
    }
  }

  class LatestList extends Widget {
    async draw() {
      const asked = { q: this.setting("query"), category: this.setting("category"), lang: this.language };
      if (this.setting("count")) asked.limit = this.setting("count");
      const [more, ...body] = await this.ask(`/api${this.topicPath}/latest`, asked).then(
        ({ more, notices }) => [more, this.list(notices)],
        (error) => [`${this.server}${this.topicPath}?`, ...this.apology(error)],
      );
      const title = this.getAttribute("heading") ?? this.say("latest");
      const heading = title && element("h2", { part: "heading" }, title);
      return element("section", { class: "latest", "aria-label": title || this.say("latest") },
        element("div", { class: "top" }, heading, this.link(`${more}&lang=${this.language}`, this.say("more"))), ...body);
    }

    list(notices) {
      if (!notices.length) return element("p", {}, this.say("none"));
      return element("ul", {}, ...notices.map(({ title, url, date }) =>
        element("li", { part: "item" }, this.link(url, title), date ? element("time", { datetime: date, part: "date" }, date) : "")));
    }

    apology(error) {
      return [
        element("p", {}, this.say("failed")),
        element("details", {}, element("summary", {}, this.say("why")), error.message),
      ];
    }

    link(address, text) {
      const link = element("a", { href: address, target: this.target, rel: "noopener", part: "link" }, text);
      return /^https?:$/.test(link.protocol) ? link : text;
    }
  }

  function define() {
    if (customElements.get("longline-search")) return;
    customElements.define("longline-search", SearchBox);
    customElements.define("longline-latest", LatestList);
  }

  // An element that is defined while the page is being parsed would be drawn before its content is there.
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", define);
  else define();
})();
