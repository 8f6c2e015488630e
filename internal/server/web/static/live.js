// Follows forms and links marked data-live without a reload: it fetches the view at the new
// address, and puts that view's #live in place of this one's. Also copies, and steps through results.

/** How long typing must pause before it is searched for, in milliseconds. */
const pause = 120;

/** @type {AbortController | undefined} */
let underWay;
let typing = 0;
let shown = location.search;

/** @param {string} message What went wrong, or "" for nothing. */
function complain(message) {
  const trouble = document.getElementById("trouble");
  if (!trouble) return;
  trouble.textContent = message;
  trouble.hidden = !message;
}

/** @param {boolean} busy */
function setBusy(busy) {
  document.documentElement.classList.toggle("loading", busy);
  document.getElementById("live")?.setAttribute("aria-busy", String(busy));
}

/** @param {string} text For screen readers. */
function announce(text) {
  document.getElementById("announcer")?.replaceChildren(text);
}

/**
 * @param {string} url
 * @param {"pushState" | "replaceState"} record How the address goes into the history.
 * @param {Element} [cause] The link that was followed.
 */
async function show(url, record, cause) {
  underWay?.abort();
  const { signal } = (underWay = new AbortController());
  setBusy(true);
  try {
    const response = await fetch(url, { signal, headers: { "Sextant-Part": "live" } });
    const view = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = view.getElementById("live");
    if (response.status === 401) return location.assign(url);
    if (!fresh) return complain(view.getElementById("failure")?.textContent ?? `The server answered ${response.status}. Try again.`);
    const focused = document.activeElement?.id;
    document.dispatchEvent(new CustomEvent("live:before", { detail: cause }));
    document.getElementById("live")?.replaceWith(fresh);
    const tabs = view.getElementById("tabs"); // whose links carry the column that was picked
    if (tabs) document.getElementById("tabs")?.replaceWith(tabs);
    history[record](null, "", response.url);
    shown = location.search;
    complain("");
    announce(fresh.querySelector("[data-announce]")?.textContent ?? "");
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    document.dispatchEvent(new CustomEvent("live:after"));
  } catch {
    if (!signal.aborted) complain("Sextant does not answer. Check that it is still running, and try again.");
  } finally {
    if (!signal.aborted) setBusy(false);
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {"pushState" | "replaceState"} record
 */
function submit(form, record) {
  clearTimeout(typing);
  const query = new URLSearchParams();
  new FormData(form).forEach((value, name) => value && query.append(name, String(value)));
  if (form.reportValidity()) show(`${location.pathname}?${query}`, record);
}

/**
 * @param {Event} event
 * @param {string} selector
 */
function closest(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {HTMLElement} button Its data-copy holds the text, or else its panel's first pre does. */
async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy || (button.closest(".panel")?.querySelector("pre")?.textContent ?? ""));
  } catch {
    return complain("The browser allows copying only over HTTPS or on localhost. Select the text instead.");
  }
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = "Copied";
  announce("Copied");
  setTimeout(() => (button.textContent = label), 1200);
}

for (const type of ["submit", "change", "input"]) {
  document.addEventListener(type, (event) => {
    const form = closest(event, "form[data-live]");
    if (!(form instanceof HTMLFormElement)) return;
    if (type === "submit") {
      event.preventDefault();
      submit(form, "pushState");
    } else if (type === "input" && closest(event, "[data-typed]")) {
      clearTimeout(typing);
      typing = setTimeout(() => submit(form, "replaceState"), pause);
    } else if (type === "change" && !closest(event, "[data-typed], #query")) {
      submit(form, "pushState");
    }
  });
}

document.addEventListener("click", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const button = closest(event, "[data-copy]");
  if (button instanceof HTMLElement) copy(button);
  const link = closest(event, "#live a[data-live]");
  if (!link) return;
  event.preventDefault();
  show(link.getAttribute("href") ?? "", "pushState", link);
});

// The arrow keys lead from the search box through its results, and back.
document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll("[data-typed], [data-arrows] a")];
  const at = stops.findIndex((stop) => stop === event.target);
  const next = step && at >= 0 && stops[at + step];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
});

addEventListener("popstate", () => location.search !== shown && location.reload());
