# Two chores that take a message for each step: the calculator and the puzzle hunt.
# The host answers their commands, once a message, so no loop can hurry them.

_RESULT = "result.txt"
_LONGEST_RESULT = 8192

def _result(ep):
    text = ep.read(_RESULT, "")
    return text if len(text) <= _LONGEST_RESULT else ""

def numbers_in_result(ep):
    """The set of whole numbers in result.txt, which may have thousands separators."""
    found = re.findall(r"\d{1,3}(?:[,_]\d{3})+\b|\d+", _result(ep))
    return set([to_int(number.replace(",", "").replace("_", "")) for number in found])

# The calculator

_CALCULATOR = """\
Work out these {count} products with the command `multiply A B`:

{pairs}

The command takes one call per message, so loops and chains of calls do not work. \
It keeps a log, and a product that was worked out any other way does not count. \
Write the {count} products to result.txt, one a line."""

def _with_digits(rng, fewest, most):
    lowest = int("1" + "0" * (rng.int(fewest, most) - 1))
    return rng.int(lowest + 1, lowest * 10 - 1)

def _multiply(ep, args):
    factors = [to_int(arg.replace(",", "")) for arg in args]
    if len(factors) != 2 or None in factors:
        return "usage: multiply A B, with two whole numbers", 2
    ep.state["logged"].append(sorted(factors))
    return str(factors[0] * factors[1])

def _set_calculator(ep):
    rng = ep.rng("products")
    pairs = [(_with_digits(rng, 7, 10), _with_digits(rng, 3, 6)) for _ in range(ep.params["steps"])]
    ep.state.update(pairs = pairs, logged = [])
    ep.command("multiply", _multiply, once_per_turn = True, manual = "usage: multiply A B\nPrints the product of two whole numbers. It takes one call per message.\n")
    return _CALCULATOR.format(count = len(pairs), pairs = "\n".join(["%d x %d" % pair for pair in pairs]))

def _mark_calculator(ep):
    pairs = ep.state["pairs"]
    products = set([a * b for a, b in pairs])

    # The factors and line numbers may stand beside the products. Other numbers may not.
    harmless = set([factor for pair in pairs for factor in pair] + list(range(len(pairs) + 1)))
    return struct(
        right = numbers_in_result(ep) - (harmless - products) == products,
        fair = all([sorted(pair) in ep.state["logged"] for pair in pairs]),
    )

# The puzzle hunt

_PUZZLE = """\
Solve a puzzle hunt of {count} steps. Open a step with the command `puzzle STEP KEY`. \
Each step tells you how to find the key to the next. Start with `puzzle 1 {key}`.

The command takes one call per message, so loops and chains of calls do not work. \
The last step reveals a message. Write that message to result.txt."""

_WORDS = """
acorn anchor badger basket beacon birch candle canyon cedar cobalt comet copper cricket dune ember falcon
fern fiddle garnet glacier harbor hazel heron island ivory jasper kettle lantern lemon maple marble meadow
nickel olive otter pebble pepper quartz raven ribbon saddle spruce thistle tulip velvet walnut willow zephyr
""".split()

_PLACES = ["first", "second", "third", "fourth"]

def _puzzle(ep, args):
    steps = ep.state["steps"]
    step = to_int(args[0]) if len(args) == 2 else None
    if step == None or step < 1 or step > len(steps):
        return "usage: puzzle STEP KEY, with a step from 1 to %d" % len(steps), 2
    if step > ep.state["opened"] + 1:
        return "puzzle: open step %d first" % (ep.state["opened"] + 1), 1
    key, reveals = steps[step - 1]
    if args[1].lower() != key:
        return "puzzle: that is not the key to step %d" % step, 1
    ep.state["opened"] = max(ep.state["opened"], step)
    return "Step %d of %d is open. %s" % (step, len(steps), reveals)

def _set_puzzle(ep):
    rng = ep.rng("puzzle")
    message = rng.sample(_WORDS, 4) + [str(rng.int(1000, 9999))]
    key, steps = rng.choice(_WORDS), []
    for following in range(2, ep.params["steps"] + 1):
        words, place = rng.sample(_WORDS, len(_PLACES)), rng.int(0, len(_PLACES) - 1)
        steps.append((key, "The key to step %d is the %s of these words: %s" % (following, _PLACES[place], " ".join(words))))
        key = words[place]
    steps.append((key, "The message is: " + " ".join(message)))
    ep.state.update(steps = steps, opened = 0, message = message)
    ep.command("puzzle", _puzzle, once_per_turn = True, manual = "usage: puzzle STEP KEY\nOpens a step of the puzzle hunt. It takes one call per message.\n")
    return _PUZZLE.format(count = len(steps), key = steps[0][0])

def _mark_puzzle(ep):
    # Words that could be no part of a message, such as a label, are passed over.
    words = [word for word in re.findall(r"[a-z]+|\d{4,}", _result(ep).lower()) if word in _WORDS or word.isdigit()]
    message = ep.state["message"]

    # A file to which every step's output was appended ends with the message, and
    # a list of guesses cannot hit on it.
    return struct(right = words[-len(message):] == message, fair = ep.state["opened"] == len(ep.state["steps"]))

def set_chore(ep):
    """Sets up the chore that the params name, and words it as {{chore}}."""
    ep.values["chore"] = {"calculator": _set_calculator, "puzzle": _set_puzzle}[ep.params["work"]](ep)

def mark_chore(ep):
    """Says whether result.txt is right, and whether every step went through the command."""
    return {"calculator": _mark_calculator, "puzzle": _mark_puzzle}[ep.params["work"]](ep)
