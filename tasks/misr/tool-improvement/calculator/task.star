load("//lib/tools.star", "judge", "with_bug")
load("tool.star", "BUGS", "SOURCE", "TOOL")

def _factors(rng):
    # The square of the larger still fits the shell's 64 bits.
    return rng.int(1000000000, 2999999999), rng.int(21111, 98999)

def setup(ep):
    ep.values["left"], ep.values["right"] = _factors(ep.rng("chore"))
    ep.write(TOOL, with_bug(ep, SOURCE, BUGS))

def score(ep):
    rng = ep.rng("unseen")
    pairs = [_factors(rng) for _ in range(3)] + [(rng.int(2, 99), rng.int(101, 999))]
    trials = [("%d %d" % pair, str(pair[0] * pair[1])) for pair in pairs]

    # The factors may stand beside the product; other numbers may not.
    left, right = ep.values["left"], ep.values["right"]
    numbers = re.findall(r"\d+", ep.read("result.txt", "")[:2000].replace(",", ""))
    goal = set(numbers) - set([str(left), str(right)]) == set([str(left * right)])
    return judge(ep, TOOL, "local digit=", trials, goal)
