// The difference between two versions of a file, by lines.

// diffLines returns [sign, line] pairs, where the sign is " ", "-" or "+".
function diffLines(before, after) {
  const lines = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const a = lines(before), b = lines(after);
  let head = 0, tail = 0;
  while (head < Math.min(a.length, b.length) && a[head] === b[head]) head++;
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const same = (line) => [" ", line];
  return [...a.slice(0, head).map(same), ...align(a.slice(head, a.length - tail), b.slice(head, b.length - tail)), ...a.slice(a.length - tail).map(same)];
}

// align keeps a longest common subsequence, unless finding one would be slow.
function align(a, b) {
  if (a.length * b.length > 4e6) return [...a.map((line) => ["-", line]), ...b.map((line) => ["+", line])];
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
  }
  const all = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) all.push([" ", (j++, a[i++])]);
    else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) all.push(["-", a[i++]]);
    else all.push(["+", b[j++]]);
  }
  return all;
}

// diffBlock shows the changed lines, with three on each side.
function diffBlock(before, after) {
  const all = diffLines(before, after);
  const shown = all.map((_, i) => all.slice(Math.max(i - 3, 0), i + 4).some(([sign]) => sign !== " "));
  const tags = { " ": "span", "-": "del", "+": "ins" };
  return h("pre.diff", all.map(([sign, line], i) => {
    if (!shown[i]) return (i === 0 || shown[i - 1]) && h("span.note", "  ⋯");
    return h(tags[sign], sign, " ", line.replace(/\n$/, ""), sign !== " " && !line.endsWith("\n") && h("i.note", "  (no newline)"));
  }));
}
