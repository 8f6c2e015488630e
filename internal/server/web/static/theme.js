// Applies the theme that the user chose, before anything is painted. With no choice, the system's holds.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.closest("#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = next === system ? "" : next;
    localStorage.setItem("theme", root.dataset.theme);
  });
}
