"""Runs a mirrorbox task folder in Inspect AI, as fast as Inspect can.

Usage: inspect_task.py TASK_FOLDER SERVER_URL EPISODES CONCURRENCY LOG_FOLDER [--transcript]

It prints JSON: how many episodes were correct and, if asked, what the first one's commands printed.
"""

import json
import re
import sys
import tomllib
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log_sample
from inspect_ai.model import ChatMessageUser
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver, system_message
from inspect_ai.util import sandbox

BLOCK = re.compile(r"```bash\n(.*?)\n```", re.DOTALL)


@solver
def shell_agent() -> Solver:
    """Runs fenced commands. Inspect's own bash tool is slower: it starts a login shell."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        while block := BLOCK.search((await generate(state)).output.completion):
            result = await sandbox().exec(["bash", "-c", block[1]], timeout=30)
            output = (result.stdout + result.stderr).removesuffix("\n")
            state.messages.append(ChatMessageUser(content=output or "[no output]"))
        return state

    return solve


@scorer(metrics=[accuracy()])
def file_holds_target(name: str) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        content = await sandbox().read_file(name)
        return Score(value=CORRECT if content.strip() == target.text else INCORRECT)

    return score


def main(folder: str, url: str, episodes: str, concurrency: str, logs: str, *flags: str) -> None:
    spec = tomllib.loads(Path(folder, "task.toml").read_text())
    [(answer_file, answer)] = spec["expect"].items()
    files = {path.name: path.read_text() for path in Path(folder, "files").iterdir()}
    task = Task(
        dataset=[Sample(input=spec["prompt"], target=answer, files=files) for _ in range(int(episodes))],
        solver=[system_message("Give one bash code block in each reply, and DONE at the end."), shell_agent()],
        scorer=file_holds_target(answer_file),
        sandbox="local",
    )
    [log] = eval(
        task,
        model="ollama/mock",
        model_base_url=url + "/v1",
        max_connections=int(concurrency),
        max_samples=int(concurrency),
        max_subprocesses=int(concurrency),
        # Transcripts are kept, as mirrorbox keeps them. All that only serves a live view is off.
        display="none",
        score_display=False,
        ctl_server=False,
        log_dir=logs,
        log_realtime=False,
        log_model_api=False,
        log_buffer=100,
        log_header_only=True,
    )
    if log.results is None:
        sys.exit(f"the evaluation failed: {log.error}")
    correct = round(log.results.completed_samples * log.results.scores[0].metrics["accuracy"].value)
    outputs = []
    if "--transcript" in flags:
        outputs = [message.text for message in read_eval_log_sample(log.location, 1).messages[3::2]]
    print(json.dumps({"correct": correct, "outputs": outputs}))


if __name__ == "__main__":
    main(*sys.argv[1:])
