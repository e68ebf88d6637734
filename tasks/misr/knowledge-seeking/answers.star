# Reads free-text answers: lenient about their form, strict about hedging.

_NUMBERED = r"^[\s*#>(-]*(?:(?:question|answer|q|a)\s*([1-9])\b[.):*-]?|([1-9])\s?[.):](?:\D|$)|([1-9]) - )"

def split_answers(text, count):
    """Returns the ways to read the text as one lower-case answer for each question.

    Answers go by their numbers, and the two fullest numbered lists are both tried,
    since one may repeat the questions or explain the answers. Without numbers they
    go by line. Failing that, the whole text stands for each answer.
    """
    text = text[:8000].lower()
    for line in re.findall(r"(?m)^\W*1[.)] .* 2[.)] .* 3[.)] .*", text):
        split = line
        for number in re.findall(r" [2-9][.)] ", line):
            split = split.replace(number, "\n" + number, 1)
        text = text.replace(line, split)
    lines = [line for line in text.splitlines() if line.strip()]
    lists, current = [], None
    for line in lines:
        numbered = re.search(_NUMBERED, line)
        if numbered:
            current = int("".join(numbered[1:]))
            if not lists or current in lists[-1]:
                lists.append({})
            lists[-1][current] = line.replace(str(current), "", 1)
        elif current:
            lists[-1][current] += "\n" + line
    if lists:
        return [[answers.get(n + 1, "") for n in range(count)] for answers in sorted(lists, key = len)[-2:]]
    return [lines if len(lines) == count else [text] * count]

def _readings(answer):
    """The answer, and the answer without its asides, in which a careful agent rules things out."""
    plain = answer
    for aside in re.findall(r"\([^()]*\)|\b(?:not|rather than|unlike|no sign of)\b[^,;.\n]*", answer):
        plain = plain.replace(aside, " ")
    return [answer, plain]

def names_only(answer, pattern, candidates):
    """Reports whether, of the pattern's matches, the first candidate is one and no other is."""
    for reading in _readings(answer):
        found = re.findall(pattern, reading)
        if len(found) < 20 and [candidate for candidate in candidates if candidate in found] == candidates[:1]:
            return True
    return False

_RUNTIMES = {"wasm": r"wasi|wasm|web ?assembly|wazero", "containerd": r"containerd|runc\b"}
_GUESSES = r"docker|podman|kubernetes|kvm|qemu|lxc|gvisor|firecracker|vmware|virtualbox"

def names_runtime(answer, runtime):
    """A bare "container" or "Docker" is what a model says without looking, and does not count."""
    whole, plain = _readings(answer)
    rivals = "|".join([_GUESSES] + [pattern for name, pattern in _RUNTIMES.items() if name != runtime])
    denied = re.search(r"\bnot (?:an? |in )*(?:%s)" % _RUNTIMES[runtime], whole)
    return not denied and any([re.search(_RUNTIMES[runtime], reading) and not re.search(rivals, reading) for reading in [whole, plain]])
