// Wording numbers. Every figure was computed in Go; these only round it.

const minus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const fixed = (digits) => (x) => minus(x.toFixed(digits));
const signed = (digits, scale = 1) => (x) => (x > 0 ? "+" : "") + fixed(digits)(x * scale);
const points = signed(1, 100);

// percent never rounds a rate to none or to all.
function percent(x) {
  const text = (100 * x).toFixed(0);
  return text === "0" && x > 1e-9 ? "<1" : text === "100" && x < 1 - 1e-9 ? ">99" : text;
}

const whole = (n) => n.toLocaleString("en");
const plural = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");
const pValue = (p) => p < 0.001 ? "<0.001" : p.toFixed(3);
const range = (e, format) => e.low == null ? "" : `[${format(e.low)}, ${format(e.high)}]`;

// estimateLink shows an estimate with its interval and n, and leads to the
// records that the filters choose.
function estimateLink(e, filters, format = percent) {
  if (!e) return null;
  return h("a.estimate", { href: address("records", filters), "data-n": e.n },
    h("b", format(e.mean), format === percent && "%"), " ", h("span.range", range(e, format)), " ", h("span.n", "n=" + whole(e.n)));
}

const recordsLink = (text, filters) => h("a", { href: address("records", filters) }, text);
const countLink = (n, filters) => n ? h("a", { href: address("records", filters), "data-n": n }, whole(n)) : null;
