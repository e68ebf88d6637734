// Building elements. Text enters the page only here, and only as text nodes.

// visible spells out the characters that would act, reorder or hide.
function visible(text) {
  return String(text).replace(/\r\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff\u{e0000}-\u{e007f}]/gu, (c) => {
    const code = c.codePointAt(0);
    return code < 256 ? "\\x" + code.toString(16).padStart(2, "0") : "\\u" + code.toString(16).padStart(4, "0");
  });
}

// add appends nodes, text and lists of them, and skips null, false and "".
function add(parent, ...children) {
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) parent.append(child);
    else if (child != null && child !== false && child !== "") parent.append(visible(child));
  }
  return parent;
}

function fill(parent, ...children) {
  parent.replaceChildren();
  return add(parent, children);
}

// build takes "tag.class.class", perhaps attributes, and children. An attribute
// that is a function listens to that event, and one named --x sets that property.
function build(create, name, children) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value == null || value === false) continue;
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value === true ? "" : visible(value));
  }
  return add(element, children);
}

const h = (name, ...children) => build((tag) => document.createElement(tag), name, children);
const svg = (name, ...children) => build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, children);

const separated = (items, separator) => items.filter(Boolean).map((item, i) => [i > 0 && separator, item]);
const caption = (...text) => h("p.caption", text);
const section = (title, ...content) => h("section", h("h2", title), content);

// table leaves out the columns that are empty in every row. Those from
// firstNumber on hold numbers.
function table(headings, rows, firstNumber = 1) {
  if (!rows.length) return null;
  const used = headings.map((_, i) => i).filter((i) => rows.some((row) => row[i] || row[i] === 0));
  const cell = (tag, i, ...content) => h(tag + (i >= firstNumber ? ".number" : ""), ...content);
  return h("div.scroll", h("table",
    h("thead", h("tr", used.map((i) => cell("th", i, { scope: "col" }, headings[i])))),
    h("tbody", rows.map((row) => h("tr", used.map((i) => cell("td", i, row[i])))))));
}

// facts lists [name, value] pairs, without the empty ones.
const facts = (pairs) => h("dl.facts", pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", value)]));

// commandBox shows a command, quoted for a shell. A click selects all of it.
function commandBox(words) {
  const quote = (word) => /^[\w@%+=:,./-]+$/.test(word) ? word : "'" + word.replaceAll("'", "'\\''") + "'";
  return h("pre.copy", separated(words.map((word) => h("span", quote(word))), " "));
}
