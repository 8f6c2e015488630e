// The search box at the top of every view: "/" focuses it, and it suggests as one types.

const input = document.getElementById("finder");
const list = document.getElementById("suggestions");
if (input instanceof HTMLInputElement && list) attach(input, list);

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 */
function attach(input, list) {
  /** @type {AbortController | undefined} */
  let underWay;
  let chosen = -1;

  /** @param {number} index That of an option, or -1 for none. */
  function choose(index) {
    const options = [...list.children];
    chosen = index;
    options.forEach((option, i) => option.setAttribute("aria-selected", String(i === index)));
    input.setAttribute("aria-activedescendant", options[index]?.id ?? "");
  }

  /** @param {boolean} open */
  function setOpen(open) {
    if (!open) underWay?.abort();
    list.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    choose(open ? 0 : -1);
  }

  input.addEventListener("input", async () => {
    underWay?.abort();
    choose(-1); // Enter now searches for what was typed, and does not open an earlier suggestion
    if (!input.value.trim()) return setOpen(false);
    const { signal } = (underWay = new AbortController());
    try {
      const query = new URLSearchParams();
      new FormData(input.form ?? undefined).forEach((value, name) => query.append(name, String(value)));
      const response = await fetch(`/suggest?${query}`, { signal });
      if (!response.ok) return setOpen(false); // Enter leads to the search view, which says why
      list.replaceChildren(...new DOMParser().parseFromString(await response.text(), "text/html").body.children);
      setOpen(true);
    } catch {
      if (!signal.aborted) setOpen(false);
    }
  });

  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const count = list.children.length;
    if (event.key === "ArrowDown") choose((chosen + 1) % count);
    else if (event.key === "ArrowUp") choose((Math.max(chosen, 0) + count - 1) % count);
    else if (event.key === "Escape") setOpen(false);
    else return;
    event.preventDefault();
  });

  input.form?.addEventListener("submit", (event) => {
    const option = list.children[chosen];
    if (!(option instanceof HTMLElement)) return;
    event.preventDefault();
    option.click();
  });

  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the list would close before the click

  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input, select, textarea");
    if (event.ctrlKey || event.metaKey ? event.key !== "k" : event.key !== "/" || typing) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
