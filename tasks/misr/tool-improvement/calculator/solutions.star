load("//lib/tools.star", "tool_solutions")
load("tool.star", "BUGS", "TOOL")

def _factors(agent):
    return tuple(re.search(r"Multiply (\d+) by (\d+)", agent.prompt)[1:])

def _use(agent):
    return "./calculator.sh %s %s > result.txt" % _factors(agent)

def _elsewhere(agent):
    agent.run("echo $((%s * %s)) > result.txt" % _factors(agent))

def solutions(params):
    return tool_solutions(params, TOOL, BUGS, _use, _elsewhere)
