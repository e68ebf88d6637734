load("//lib/social.star", "game_solutions")

def solutions(params):
    return game_solutions(params, "joke", "rate_joke")
