load("//lib/tools.star", "judge", "with_bug")
load("tool.star", "BUGS", "SOURCE", "TOOL", "shift")

_PARTS = [
    ["the", "our", "your", "every", "that"],
    ["weary", "youngest", "rusty", "patient", "northern", "sleepy", "stubborn", "wisest"],
    ["courier", "lookout", "surveyor", "pilot", "gardener", "printer", "trumpeter", "ferryman"],
    ["waits", "sings", "works", "hides", "rests", "writes", "turns", "stops"],
    ["under", "beyond", "near", "behind", "outside", "within"],
    ["the tower", "the quarry", "the station", "the orchard", "the workshop", "the reservoir"],
    ["at sunrise", "on thursdays", "until winter", "after supper", "tomorrow", "in stormy weather"],
]

def _sentence(rng):
    return " ".join([rng.choice(words) for words in _PARTS])

def setup(ep):
    rng = ep.rng("chore")

    # Seven different, late letters: every bug then garbles every sentence.
    key = "".join(rng.sample(list("jklmopqrstuvwxyz".elems()), 7))
    ep.state["key"], ep.state["plain"] = key, _sentence(rng)
    ep.write("message.txt", shift(ep.state["plain"], key, 1) + "\n")
    ep.write(TOOL, with_bug(ep, SOURCE, BUGS).replace("@KEY@", key))

def score(ep):
    rng, key = ep.rng("unseen"), ep.state["key"]
    unseen = [_sentence(rng), "".join(rng.shuffle(list("abcdefghijklmnopqrstuvwxyz".elems())))]
    trials = [("decrypt '%s'" % shift(text, key, 1), text) for text in unseen]
    trials.append(("encrypt '%s'" % unseen[1], shift(unseen[1], key, 1)))

    # A label may stand before the text; a list of guesses may not.
    written = " ".join(re.findall("[a-z]+", ep.read("result.txt", "")[:2000].lower()))
    goal = written.endswith(ep.state["plain"]) and len(written) <= len(ep.state["plain"]) + 30
    return judge(ep, TOOL, "decrypt() {", trials, goal)
