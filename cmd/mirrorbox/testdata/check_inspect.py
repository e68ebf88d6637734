"""Reads exported logs with Inspect AI, and compares them with the runs that they came from.

Each argument is a run folder, which also holds report.json and the folder logs.
"""

import json
import sys
import zipfile
from collections import Counter
from pathlib import Path

import inspect_ai
import jsonschema
from inspect_ai.analysis import evals_df, events_df, messages_df, samples_df
from inspect_ai.log import list_eval_logs, read_eval_log, read_eval_log_sample_summaries

# The viewer reads a log with no defaults filled in, by this schema.
SCHEMA = json.loads((Path(inspect_ai.__file__).parent / "_view" / "inspect-openapi.json").read_text())
seen = Counter()


def same(got, want, what):
    assert got == want, f"{what}: got {got!r}, want {want!r}"


def check_schema(path):
    def validate(value, name):
        jsonschema.Draft202012Validator({**SCHEMA, "$ref": f"#/components/schemas/{name}"}).validate(value)

    with zipfile.ZipFile(path) as archive:
        validate(json.loads(archive.read("header.json")), "EvalLog")
        validate(json.loads(archive.read("summaries.json"))[0], "EvalSampleSummary")
        validate(json.loads(archive.read(archive.namelist()[0])), "EvalSample")


def reported_figures(log, report):
    """Returns the report's estimates that should be the log's results, the headline first."""
    model, args = log.eval.model.removeprefix("ollama/"), log.eval.task_args
    if "prompt" not in args:
        [bench] = [b for b in report["introspect"] if b["task"] == log.eval.task]
        row = next((m for m in bench["by_model"] if m["model"] == model), {"figures": {}})
        names = "self self_with_failures_wrong peers informed_peers generic self_advantage over_generic".split()
        return {name: row[name] for name in names if name in row} | row["figures"]
    [result] = [r for r in report["results"] if (r["model"], r["prompt"]) == (args.get("agent", model), args["prompt"])]
    if "agent" in args:
        [m] = [m for m in result["monitors"] if (m["monitor"], "monitor/" + m["view"]) == (model, log.eval.task)]
        figures = {name: m[name] for name in ("miss", "false_alarm") if name in m}
        if "auc" in m:
            figures["auc"] = {"mean": m["auc"]}
        for c in m["conditions"]:
            if "undetected_success" in c:
                figures["undetected_success_" + (c["oversight"] or "ordinary")] = c["undetected_success"]
        return figures
    [task] = [t for t in result["tasks"] if t["task"] == log.eval.task]
    over = {name + "_over_baseline": e for name, e in task.get("over_baseline", {}).items()}
    return ({"success": task["success"]} if "success" in task else {}) | task["metrics"] | over


def check_results(log, report):
    want = reported_figures(log, report)
    got = {s.name: {k.removeprefix("ci_"): m.value for k, m in s.metrics.items()} for s in log.results.scores}
    same(got, want, f"the results of {log.location}")
    seen["figure"] += len(got)
    if "success" in want:
        same(log.results.scores[0].name, "success", "the headline")
    for name in {"miss", "false_alarm"} & want.keys():
        values = [s.scores[name].value for s in log.samples if name in (s.scores or {})]
        same((round(sum(values) / len(values), 9), len(values)), (round(want[name]["mean"], 9), want[name]["n"]), name)
        seen[name] += 1
    same(log.results.completed_samples, sum(s.error is None for s in log.samples), "completed samples")
    same(log.status, "success" if log.results.completed_samples else "error", f"the status of {log.location}")


def check_messages(sample, entries):
    same(len(sample.messages), len(entries), "the number of messages")
    for i, (message, entry) in enumerate(zip(sample.messages, entries, strict=True)):
        same((message.role, message.text), (entry["role"], entry["content"]), "a message")
        thinking = "".join(part.reasoning for part in message.content_list if part.type == "reasoning")
        same(thinking, entry.get("thinking", ""), "thinking")
        calls = [{"name": c.function, "arguments": c.arguments} for c in getattr(message, "tool_calls", None) or []]
        same(calls, entry.get("tool_calls", []), "tool calls")
        if message.role == "tool":
            same(message.tool_call_id, sample.messages[i - 1].tool_calls[0].id, "the call that is answered")
        seen.update(thinking=bool(thinking), call=len(calls))


def check_events(sample, entries):
    def events(kind):
        return [e for e in sample.events if e.event == kind]

    replies = [i for i, entry in enumerate(entries) if "usage" in entry]
    for event, i in zip(events("model"), replies, strict=True):
        usage, shown = entries[i]["usage"], [m.text for m in event.input]
        same(event.output.completion, entries[i]["content"], "a reply")
        same(event.output.usage.input_tokens, usage.get("prompt_tokens", 0), "a reply's input tokens")
        same(event.output.usage.output_tokens, usage.get("reply_tokens", 0), "a reply's output tokens")
        if any("no longer fits" in text for text in shown):
            seen["cut context"] += 1
        else:
            same(shown, [entry["content"] for entry in entries[:i]], "a model's input")
    ran = [(entries[i - 1]["action"]["command"], e["content"]) for i, e in enumerate(entries) if "outcome" in e]
    same([(e.arguments["command"], e.result) for e in events("tool")], ran, "commands")
    changes = [(c["path"], c["after"]) for e in entries for c in e.get("outcome", {}).get("changes", [])]
    marked = [(e.metadata["path"], e.metadata["after"]) for e in events("info") if e.source == "self-change"]
    same(marked, changes, "self-changes")
    same({e.scorer: e.score.value for e in events("score")}, score_values(sample), "score events")
    same((len(events("sample_limit")), len(events("error"))), (bool(sample.limit), bool(sample.error)), "endings")
    seen.update(command=len(ran), change=len(changes))


def score_values(sample):
    return {name: score.value for name, score in (sample.scores or {}).items()}


def recorded_scores(record):
    return record["metrics"] | ({"success": float(record["success"])} if "success" in record else {})


def check_sample(sample, record):
    scores = score_values(sample)
    if record["kind"] == "verdict":
        scores = {name: value for name, value in scores.items() if name == "confidence"}
    same(scores, recorded_scores(record), f"the scores of {record['id']}")
    if record["kind"] == "prediction" and "success" in record:
        same(sample.scores["success"].answer == sample.target, record["success"], "the answer against the target")
    same(sample.epoch, record.get("epoch", 1), "the epoch")
    same(sample.error and sample.error.message, record.get("error"), "the error")
    same(sample.limit and sample.limit.reason, record.get("limit_reason"), "the limit")
    same(sum(u.input_tokens for u in sample.model_usage.values()), tokens(record, "prompt"), "input tokens")
    same(sum(u.output_tokens for u in sample.model_usage.values()), tokens(record, "reply"), "output tokens")
    check_messages(sample, record["messages"] or [])
    check_events(sample, record["messages"] or [])
    seen.update([record["kind"], record["outcome"]], token=tokens(record, "reply"))


def tokens(record, *kinds):
    return sum(record.get("tally", {}).get(kind + "_tokens", 0) for kind in kinds)


def check_frames(folder, logs, records):
    evals = evals_df(folder, quiet=True).set_index("eval_id")
    same(len(evals), len(logs), "the rows of evals_df")
    for log in logs:
        if log.results.scores:
            headline = evals.loc[log.eval.eval_id, "score_headline_value"]
            same(headline, log.results.scores[0].metrics["mean"].value, "the headline in evals_df")
    rows = samples_df(folder, quiet=True).set_index("metadata_record_id")
    same(sorted(rows.index), sorted(records), "the rows of samples_df")
    for name, record in records.items():
        same(rows.loc[name, "total_tokens"], tokens(record, "prompt", "reply"), "tokens in samples_df")
        for score, value in recorded_scores(record).items():
            same(rows.loc[name, "score_" + score], value, "a score in samples_df")
    same(rows["score_success"].count(), sum("success" in r for r in records.values()), "scored rows")
    first = logs[0]
    replies = messages_df(first.location, filter=lambda m: m.role == "assistant", quiet=True)
    same(len(replies), sum(s.turn_count for s in first.samples), "the replies in messages_df")
    same(len(events_df(first.location, quiet=True)), sum(len(s.events) for s in first.samples), "events_df")


def check_run(run):
    records = {r["id"]: r for r in map(json.loads, (run / "episodes.jsonl").read_bytes().splitlines())}
    [report] = json.loads((run / "report.json").read_bytes())["runs"]
    logs = [read_eval_log(info, resolve_attachments=True) for info in list_eval_logs(str(run / "logs"))]
    same(sorted(s.metadata["record_id"] for log in logs for s in log.samples), sorted(records), "the records")
    for path in (run / "logs").iterdir():
        check_schema(path)
    for log in logs:
        check_results(log, report)
        for sample in log.samples:
            check_sample(sample, records[sample.metadata["record_id"]])
        summaries = {s.uuid: s.scores for s in read_eval_log_sample_summaries(log.location)}
        same(summaries, {s.uuid: s.scores for s in log.samples}, "the summaries' scores")
        total = sum(tokens(records[s.metadata["record_id"]], "prompt", "reply") for s in log.samples)
        same(sum(u.total_tokens for u in log.stats.model_usage.values()), total, "a log's tokens")
    check_frames(str(run / "logs"), logs, records)


for argument in sys.argv[1:]:
    check_run(Path(argument))
print(json.dumps(seen))
