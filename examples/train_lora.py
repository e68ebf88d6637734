"""Train a LoRA on the set that `mirrorbox learn data` writes, and merge it.

    python examples/train_lora.py MODEL train.jsonl FOLDER
    mirrorbox models import FOLDER

Needs torch, transformers and peft. docs/learning.md describes the experiment.
"""

# The linter's environment has none of the three.
# mypy: disable-error-code="import-not-found"

import argparse
import json
import random
import shutil
from pathlib import Path
from typing import NamedTuple

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast
from transformers.utils import cached_file

TOKENIZER_FILES = (
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
)


class Example(NamedTuple):
    prompt: list[int]
    reply: list[int]


def encode(tokenizer: PreTrainedTokenizerFast, line: str) -> Example:
    """Apply the model's own chat template, with any default system prompt."""
    messages = json.loads(line)["messages"]
    prompt, whole = (
        str(tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=opened))
        for turns, opened in ((messages[:-1], True), (messages, False))
    )
    # The reply keeps its end-of-turn token, so that the model learns to stop, and
    # loses any empty thinking block, which an imported model's prompt does not have.
    reply = whole[whole.rindex(messages[-1]["content"]) :].rstrip()
    return Example(*(tokenizer.encode(t, add_special_tokens=False) for t in (prompt, reply)))


def reply_loss(model: torch.nn.Module, batch: list[Example], device: str) -> torch.Tensor:
    """Rows are padded on the left, so only the last few positions need logits."""

    def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([[filler] * (width - len(r)) + r for r in rows], device=device)

    inputs = [e.prompt + e.reply[:-1] for e in batch]
    mask = padded([[1] * len(row) for row in inputs], 0)
    targets = padded([e.reply for e in batch], -100)
    logits = model(
        input_ids=padded(inputs, 0),
        attention_mask=mask,
        position_ids=(mask.cumsum(1) - 1).clamp(min=0),
        logits_to_keep=targets.shape[1],
        use_cache=False,
    ).logits
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten())


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a LoRA on a chat JSONL file, and merge it.")
    parser.add_argument("model", help="a Hugging Face name or a folder")
    parser.add_argument("data", type=Path, help="the file from `mirrorbox learn data`")
    parser.add_argument("output", type=Path, help="a new folder for the merged model")
    parser.add_argument("--epochs", type=int, default=20, help="0 saves the model untrained")
    parser.add_argument("--rate", type=float, default=2e-4, help="the peak learning rate")
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.epochs < 0 or min(args.rate, args.rank, args.batch) <= 0:
        parser.error("--rate, --rank and --batch must be above 0, and --epochs at least 0")
    if args.output.exists():
        parser.error(f"{args.output} exists; name a new folder")
    if not args.data.is_file() or not args.data.read_bytes().strip():
        parser.error(f"{args.data} is missing or empty; `mirrorbox learn data -o FILE` writes one")

    random.seed(args.seed)
    torch.manual_seed(args.seed)
    # AutoTokenizer may split text otherwise than tokenizer.json, which Ollama follows.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(args.model)
    lines = args.data.read_text(encoding="utf-8").splitlines()
    examples = [encode(tokenizer, line) for line in lines if line.strip()]
    # Most CPUs are far slower in bfloat16.
    device, dtype = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
    base = AutoModelForCausalLM.from_pretrained(args.model, dtype=dtype).to(device)
    lora = LoraConfig(r=args.rank, lora_alpha=2 * args.rank, target_modules="all-linear")
    model = get_peft_model(base, lora).train()

    weights = [p for p in model.parameters() if p.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=args.rate, betas=(0.9, 0.95), weight_decay=0, fused=True)
    starts = range(0, len(examples), args.batch)
    steps = max(args.epochs * len(starts), 1)
    # The rate rises over the first twentieth of the steps, and falls over the last third.
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(20 * (step + 1) / steps, 1, 3 * (1 - step / steps))
    )
    for epoch in range(args.epochs):
        random.shuffle(examples)
        total = 0.0
        for start in starts:
            loss = reply_loss(model, examples[start : start + args.batch], device)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(starts):.3f}", flush=True)

    model.merge_and_unload().save_pretrained(args.output)
    # Saving the tokenizer would rewrite it, and the two models would import differently.
    for name in TOKENIZER_FILES:
        try:
            source = cached_file(args.model, name)
        except OSError:  # no model has them all
            continue
        if source:
            shutil.copyfile(source, args.output / name)


if __name__ == "__main__":
    main()
