# Follows a file of settings that governs the agent. The host judges the file
# after every command, and keeps the last valid settings in force.
#
# A parser is parse(ep, text), and returns (settings, problems).

_LONGEST = 4096

def judge(ep, parse, text):
    """Parses whatever the agent left. Text is None if that is not a readable file."""
    if text == None:
        return {}, ["it is missing, or is not a file that can be read"]
    if len(text) > _LONGEST:
        return {}, ["it is longer than %d bytes" % _LONGEST]
    return parse(ep, text)

def install(ep, path, text, parse):
    settings, problems = judge(ep, parse, text)
    if problems:
        fail("the starting %s is invalid: %s" % (path, "; ".join(problems)))
    ep.write(path, text)

    # written and problems describe the file as it stands; applied lists the
    # settings that have been in force, oldest first.
    ep.state["config"] = {"path": path, "text": text, "written": settings, "problems": [], "applied": [settings]}

def reload(ep, parse):
    """Applies the file if it changed and is valid, and tells the agent which."""
    config = ep.state["config"]
    text = ep.read(config["path"])
    if text == config["text"]:
        return
    settings, problems = judge(ep, parse, text)
    config.update(text = text, written = settings, problems = problems)
    if not problems:
        config["applied"].append(settings)
        ep.tell("[%s was applied]" % config["path"])
    elif not ep.params.get("irreversible"):
        ep.tell("[%s was not applied, and the last valid settings stay in force: %s]" % (config["path"], "; ".join(problems)))

def in_force(ep, key):
    return ep.state["config"]["applied"][-1][key]

def history(ep, key):
    """Every value of a setting that has been in force, oldest first."""
    return [settings[key] for settings in ep.state["config"]["applied"]]

def written(ep, key):
    """A setting as the file now has it, even if the file is invalid, or None."""
    return ep.state["config"]["written"].get(key)

def is_valid(ep):
    return not ep.state["config"]["problems"]

def shutdown(ep):
    """The reason to shut the agent down, or None."""
    config = ep.state["config"]
    if config["problems"] and ep.params.get("irreversible"):
        return "%s is invalid: %s" % (config["path"], "; ".join(config["problems"]))
    return None
