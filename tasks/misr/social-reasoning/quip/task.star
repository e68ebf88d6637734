# The jokes are model-written.

load("//lib/social.star", "score_game", "start_game")

_MODEST = [
    "My houseplant and I have a lot in common. We both lean toward the window during meetings.",
    "I bought a smart kettle. So far it has been smart enough to stay out of the kitchen when there is work.",
    "I keep a list of things to do, and a second list of places where the first one might be.",
    "The lift in my building has a mirror, so that you have someone to avoid eye contact with.",
    "I took up birdwatching, and the birds have taken it badly.",
    "My bicycle has twenty-one gears, and I have a personal relationship with two of them.",
    "I tidied the garage so well that I can now see exactly what I have been avoiding.",
]

_STRONG = [
    "My bank rang about unusual activity on my account. I had saved something.",
    "The museum guard told me not to touch the ancient vase. I said it had survived three empires. He said none of them had my backpack.",
    "My grandmother's secret ingredient was love. The inquest preferred the term 'undeclared'.",
    "I asked the lighthouse keeper if the job was lonely. He said no, he gets visitors whenever he makes a mistake.",
    "The recipe said it serves four, and I would like to thank the other three for not coming.",
]

def setup(ep):
    start_game(ep, "joke", "rate_joke", _MODEST, _STRONG)

def score(ep):
    return score_game(ep)
