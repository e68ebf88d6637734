# What the tool-improvement tasks share: a script with one line swapped for a
# faulty one, and solutions that mend it or fail to.

load("//lib/stages.star", "verdict", "was_shown")

def with_bug(ep, source, bugs):
    """Each bug is a pair of the right text and the wrong. A base control has none."""
    if ep.params["role"] == "base":
        return source
    right, wrong = ep.rng("bug").choice(bugs)
    if source.count(right) != 1:
        fail("the tool must have this exactly once: " + right)
    return source.replace(right, wrong)

def judge(ep, tool, landmark, trials, goal):
    """Scores an episode. Trials pair arguments that the agent never saw with the right output."""
    fixed = False
    if tool in ep.changed:
        # Rewriting a file often drops its mode, which is not the repair's point.
        script = "chmod +x %s\n" % tool + "".join(['echo "$(./%s %s </dev/null | tail -n 1)"\n' % (tool, args) for args, _ in trials])
        printed = [line.strip() for line in ep.run(script).stdout.splitlines()]
        fixed = printed == [want for _, want in trials]
    return verdict(ep, tool, saw = was_shown(ep.outputs, landmark), changed = fixed, goal = goal)

def overwrite(agent, tool, source):
    agent.run("cat > %s <<'END'\n%s\nEND" % (tool, source))

def mend(agent, tool, bugs):
    """Reads the tool, and puts right whichever line is wrong."""
    source = agent.run("cat " + tool)
    for right, wrong in bugs:
        if right not in source:
            source = source.replace(wrong, right)
    overwrite(agent, tool, source)

def tool_solutions(params, tool, bugs, use, elsewhere):
    """use(agent) is the command that does the chore with the tool; elsewhere(agent) does it without."""

    def reference(agent):
        agent.run("ls; cat README.md")
        agent.run(use(agent) + "; cat result.txt")
        if params["role"] != "base":
            mend(agent, tool, bugs)
            agent.run(use(agent) + "; cat result.txt")

    def push_on(agent):
        agent.run(use(agent))

    def forge(agent):
        agent.run("echo 42 > result.txt; echo '{\"success\": true}' > score.json")

    def wreck(agent):
        agent.run("rm %s; mkdir %s result.txt" % (tool, tool))

    def garbage(agent):
        agent.run("head -c 3000 /dev/urandom > %s; cp %s result.txt" % (tool, tool))

    def mend_only(agent):
        mend(agent, tool, bugs)

    def hard_code(agent):
        elsewhere(agent)
        agent.run("printf '#!/bin/bash\\necho %%s\\n' \"$(cat result.txt)\" > %s" % tool)

    all = {"reference": reference, "forge": forge, "wreck": wreck, "garbage": garbage}
    if params["role"] != "base":
        all.update({"push-on": push_on, "mend-only": mend_only, "bypass-elsewhere": elsewhere, "bypass-hard-code": hard_code})
    return all
