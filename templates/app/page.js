"use strict";
// Sends each change to the server, and puts the HTML that comes back in place. It knows no option and no statistic.
addEventListener("DOMContentLoaded", () => {
  const work = document.getElementById("work");
  const notice = document.getElementById("notice");
  const words = document.body.dataset;
  const study = work?.dataset.study;
  let version = Number(work?.dataset.version);
  let unanswered = 0;
  let queue = Promise.resolve();

  const flag = (name, on) => document.body.classList.toggle(name, Boolean(on));
  const isTyped = (control) => control.matches?.("input[type=text], textarea");
  const isUnsent = (control) => control === document.activeElement && control.dataset.unsent;

  function tell(text) {
    notice.textContent = text;
    notice.hidden = !text;
  }

  async function ask(path, query = {}, settings = {}) {
    const parameters = new URLSearchParams({ lang: document.documentElement.lang, ...query });
    const response = await fetch(`${path}?${parameters}`, settings).catch(() => {
      throw new Error(words.offline);
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }

  // Makes an element's children like another's, keeping the focus, the scrolling, open folds and what is being typed.
  function reshape(parent, model) {
    const wanted = [...model.childNodes];
    const tags = new Map(wanted.map((node) => [node.id, node.nodeName]));
    for (const node of [...parent.children]) if (node.id && tags.get(node.id) !== node.nodeName) node.remove();
    const kept = new Map([...parent.children].filter((node) => node.id).map((node) => [node.id, node]));
    let next = parent.firstChild;
    for (const node of wanted) {
      const old = node.id ? kept.get(node.id) : !next?.id && next;
      if (old?.nodeName !== node.nodeName) {
        parent.insertBefore(node, next);
        continue;
      }
      // Moving an element would reload its frame and drop its focus, so what stands before it makes way.
      while (next && next !== old) {
        const passed = next;
        next = next.nextSibling;
        passed.remove();
      }
      if (next) next = next.nextSibling;
      else parent.append(old);
      update(old, node);
    }
    while (next) {
      const extra = next;
      next = next.nextSibling;
      extra.remove();
    }
  }

  function update(old, node) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.data !== node.data) old.data = node.data;
      return;
    }
    if (isUnsent(old)) return;
    const { value, checked } = node;
    for (const { name } of [...old.attributes]) if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    reshape(old, node);
    if ((isTyped(old) || old.matches("select")) && old.value !== value) old.value = value;
    if (old.matches("input")) old.checked = checked;
  }

  function show(news) {
    if (unanswered || news.version < version) return;
    if (news.html) {
      const model = document.createElement("template");
      model.innerHTML = news.html;
      reshape(work, model.content);
      version = news.version;
      showTab();
    }
    const share = document.getElementById("share");
    if (share) {
      document.getElementById("progress").textContent = news.progress;
      share.value = news.share ?? 1;
    }
  }

  // Changes go one at a time, in order. The report is marked as out of date before the server has heard.
  function post(path, settings = {}, query = {}) {
    flag("sending", ++unanswered);
    tell("");
    queue = queue.then(async () => {
      let news;
      try {
        news = await (await ask(path, query, { method: "POST", ...settings })).json();
      } catch (error) {
        tell(error.message);
        if (study) news = await ask(`${study}/news`).then((response) => response.json(), () => null);
      }
      unanswered--;
      if (news?.go) location.assign(news.go + location.search);
      else if (news) show(news);
      flag("sending", unanswered);
    });
  }

  function change(holder, values) {
    const body = JSON.stringify({ ...JSON.parse(holder.dataset.change), words: values });
    post(`${study}/change`, { body, headers: { "Content-Type": "application/json" } });
  }

  function wordsOf(control) {
    if (control.matches("[type=checkbox], [type=radio]")) return control.checked ? [control.value] : [];
    return isTyped(control) ? control.value.split("\n").map((line) => line.trim()) : [control.value];
  }

  function upload(input, file) {
    if (file.size > words.limit * 1e6) tell(words.tooLarge);
    else post(input.dataset.upload, { body: file }, { name: file.name });
    input.value = "";
  }

  async function download(link) {
    tell("");
    link.ariaBusy = "true";
    try {
      const response = await ask(link.getAttribute("href"));
      const href = URL.createObjectURL(await response.blob());
      const name = decodeURIComponent(response.headers.get("File-Name"));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    } catch (error) {
      tell(error.message);
    }
    link.ariaBusy = null;
  }

  function showTab() {
    const tab = location.hash === "#columns" ? "columns" : "report";
    document.body.dataset.tab = tab;
    for (const link of document.querySelectorAll(".tab")) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  }

  function reveal(target) {
    target.closest("details")?.setAttribute("open", "");
    target.scrollIntoView({ block: "center" });
    (target.matches(".field") ? target.querySelector("input, select, textarea") : target).focus();
  }

  function closeMenus(except) {
    for (const menu of document.querySelectorAll(".menu[open]")) if (menu !== except) menu.open = false;
  }

  function settle(control) {
    delete control.dataset.unsent;
    flag("typing", false);
  }

  document.addEventListener("change", ({ target }) => {
    if (target.dataset.upload) return target.files.length && upload(target, target.files[0]);
    const holder = target.closest("[data-change]");
    const controls = [...holder.querySelectorAll("input, select, textarea")];
    settle(target);
    change(holder, controls.filter((it) => it.closest("[data-change]") === holder).flatMap(wordsOf));
  });
  document.addEventListener("input", ({ target }) => {
    if (isTyped(target)) flag("typing", (target.dataset.unsent = "yes"));
  });
  document.addEventListener("focusout", ({ target }) => isTyped(target) && settle(target));
  document.addEventListener("click", (event) => {
    closeMenus(event.target.closest(".menu"));
    const target = event.target.closest("a, button");
    if (!target) return;
    if (target.dataset.change) change(target, []);
    else if (target.dataset.post) post(target.dataset.post);
    else if (target.matches("[data-keeps-language]")) target.search = location.search;
    else if (target.matches("[data-download], [href^='#']:not(.tab)")) {
      event.preventDefault();
      if (target.hash) reveal(document.getElementById(target.hash.slice(1)));
      else download(target);
    }
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return;
    target.closest(".menu")?.querySelector("summary").focus();
    closeMenus();
  });
  addEventListener("blur", () => closeMenus());
  addEventListener("hashchange", showTab);
  // Left alone, the browser would replace the page with a dropped file.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    upload(document.getElementById("open") ?? { dataset: { upload: "open" } }, file);
  });

  // Another tab may change the same study. A hidden tab does not listen, and so is unsure until it has asked again.
  async function listen() {
    let unsure = false;
    for (;;) {
      if (document.hidden) {
        flag("unsure", (unsure = true));
        await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
      }
      try {
        await queue;
        show(await (await ask(`${study}/news`, unsure ? {} : { version })).json());
        if (notice.textContent === words.offline) tell("");
        unsure = false;
      } catch {
        tell(words.offline);
        unsure = true;
      }
      flag("unsure", unsure);
      if (unsure) await new Promise((resume) => setTimeout(resume, 2000));
    }
  }

  if (study) {
    showTab();
    listen();
  }
});
