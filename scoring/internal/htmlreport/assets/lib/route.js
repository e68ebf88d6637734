// The address after # holds the view and all its state, so links and Back work.

// views holds each view by name. One has render(state, signal), which returns
// content or a promise of it. One with a title and an order is in the menu, if
// its shown() allows. To add a view, put a file in views/ that calls views.set.
const views = new Map();

function address(view, state = {}) {
  const query = String(new URLSearchParams(Object.entries(state).filter(([, value]) => value != null && value !== "")));
  return "#" + view + (query && "?" + query);
}

function currentRoute() {
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { name: views.has(name) ? name : "overview", state: Object.fromEntries(new URLSearchParams(query)) };
}

function go(view, state) {
  location.hash = address(view, state);
}
