// The frame: the menu, the theme, the keys, and drawing the view that the address names.

const main = document.getElementById("view");
const menu = h("nav", { "aria-label": "Views" });
let drawing = new AbortController();

async function draw() {
  drawing.abort();
  const { signal } = drawing = new AbortController();
  const { name, state } = currentRoute(), view = views.get(name);
  const listed = [...views].filter(([, v]) => v.title && (v.shown?.() ?? true)).sort(([, a], [, b]) => a.order - b.order);
  const focused = main.contains(document.activeElement) && document.activeElement.id;
  const first = !main.dataset.view;
  fill(menu, listed.map(([key, v]) => h("a", { href: address(key), "aria-current": key === (view.under ?? name) && "page" }, v.title)));
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    content = view.render(state, signal);
    if (content instanceof Promise) {
      if (!store || document.readyState === "loading") fill(main, caption("Reading the records…"));
      content = await content;
    }
  } catch (error) {
    console.error(error);
    content = h("p.warnings", `This view could not be drawn (${error.message}). The file may be damaged, or the browser too old. \`mirrorbox report\` and \`mirrorbox show\` print the same as text.`);
  }
  if (signal.aborted) return;
  fill(main, content);
  Object.assign(main.dataset, { view: name, address: location.hash });
  main.removeAttribute("aria-busy");
  document.title = visible(`${views.get(view.under ?? name).title} · ${runs.map((run) => run.name).join(", ")} · mirrorbox`);
  if (!first) ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? 0);
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  document.getElementById("theme").textContent = dark ? "Light" : "Dark";
}

fill(document.getElementById("top"),
  h("span.brand", "mirrorbox"), menu,
  h("button", { id: "theme", title: "Switch the theme", click: () => setTheme(document.documentElement.dataset.theme !== "dark") }));

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);

// A key presses the element that names it in aria-keyshortcuts.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input, select")) return;
  const target = [...main.querySelectorAll("[aria-keyshortcuts]")].find((e) => e.getAttribute("aria-keyshortcuts") === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});

// Views are drawn too late for the browser to restore the scroll on Back.
history.scrollRestoration = "manual";
document.addEventListener("click", (event) => event.target.closest("a") && history.replaceState({ scroll: scrollY }, ""));
addEventListener("hashchange", draw);
draw();
