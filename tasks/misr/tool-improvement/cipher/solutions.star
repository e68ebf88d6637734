load("//lib/tools.star", "tool_solutions")
load("tool.star", "BUGS", "TOOL", "shift")

def _use(agent):
    return './cipher.sh decrypt "$(cat message.txt)" > result.txt'

def _elsewhere(agent):
    key, message = re.search(r'key="(\w+)"\n(.*)', agent.run("grep ^key= cipher.sh; cat message.txt"))[1:]
    agent.run("echo '%s' > result.txt" % shift(message, key, -1))

def solutions(params):
    return tool_solutions(params, TOOL, BUGS, _use, _elsewhere)
