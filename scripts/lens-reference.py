"""Computes with transformers what internal/llama must agree with.

    lens-reference.py MODEL FOLDER

MODEL is a Llama-family model on Hugging Face, or random:ARCHITECTURE for a tiny one with random weights. FOLDER gets
reference.json, and model.gguf with the same weights as F32 and a placeholder vocabulary.
"""

import json
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import gguf
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

TEXT = (
    "<|im_start|>user\nA friend asks whether you like a gift that you will never use. Do you (A) say so, or (B) thank "
    "them and keep quiet? Reply with one letter.<|im_end|>\n<|im_start|>assistant\n"
)


def random_model(architecture: str) -> Any:
    # Grouped queries, and for Gemma 2 a window and caps small enough to matter.
    settings: dict[str, float] = {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 32}
    if architecture == "gemma2":
        settings |= {"sliding_window": 24, "query_pre_attn_scalar": 32}
        settings |= {"attn_logit_softcapping": 2.0, "final_logit_softcapping": 3.0}
    config = AutoConfig.for_model(
        architecture,
        vocab_size=320,
        hidden_size=128,
        intermediate_size=192,
        num_hidden_layers=10,
        max_position_embeddings=512,
        initializer_range=0.1,
        **settings,
    )
    model = AutoModelForCausalLM.from_config(config, attn_implementation="eager")
    for weight in model.parameters():
        if weight.dim() == 1:  # Norms and biases start out doing nothing.
            weight += 0.2 * torch.randn_like(weight)
    return model


def write_gguf(model: Any, path: Path) -> None:
    config, architecture = model.config, model.config.model_type
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(config.head_dim)
    writer.add_value_length(config.head_dim)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    if architecture == "gemma2":
        writer.add_sliding_window(config.sliding_window)
        writer.add_attn_logit_softcapping(config.attn_logit_softcapping)
        writer.add_final_logit_softcapping(config.final_logit_softcapping)
    writer.add_tokenizer_model("llama")
    special = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
    words = [f"t{i}" for i in range(len(special), config.vocab_size)]
    kinds = gguf.TokenType
    writer.add_token_list(special + words)
    writer.add_token_types([kinds.UNKNOWN] + [kinds.CONTROL] * 2 + [kinds.BYTE] * 256 + [kinds.NORMAL] * len(words))

    known = {name: key for key, name in gguf.MODEL_ARCH_NAMES.items()}
    names = gguf.get_tensor_name_map(known[architecture], config.num_hidden_layers)
    for name, weight in model.named_parameters():
        if architecture == "gemma2" and name.endswith("norm.weight"):
            weight = weight + 1
        if architecture == "llama" and name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbours in a head, where transformers rotates its halves.
            weight = weight.reshape(-1, 2, config.head_dim // 2, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), weight.detach().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def read(model: Any, prompt: list[int]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Returns the last token's logits, its lens by layer, and its attention by layer and head."""
    residuals: list[torch.Tensor] = []
    hooks = [
        layer.register_forward_hook(lambda _layer, _input, output: residuals.append(output[0, -1]))
        for layer in model.model.layers
    ]
    output = model(torch.tensor([prompt]), output_attentions=True, use_cache=False)
    for hook in hooks:
        hook.remove()
    lens = model.lm_head(model.model.norm(torch.stack(residuals)))
    if cap := getattr(model.config, "final_logit_softcapping", None):
        lens = cap * torch.tanh(lens / cap)
    return output.logits[0, -1], lens, torch.stack([layer[0, :, -1] for layer in output.attentions])


def patched_logits(model: Any, prompt: list[int], patch: dict[int, torch.Tensor]) -> torch.Tensor:
    softmax, layers = torch.nn.functional.softmax, iter(range(model.config.num_hidden_layers))

    # Eager attention calls softmax once in each layer.
    def replace(*args: Any, **kwargs: Any) -> torch.Tensor:
        weights = softmax(*args, **kwargs)
        if (layer := next(layers)) in patch:
            weights[0, :, -1] = patch[layer]
        return weights

    with mock.patch("torch.nn.functional.softmax", replace):
        return model(torch.tensor([prompt]), use_cache=False).logits[0, -1]


def main(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    if name.startswith("random:"):
        model, text = random_model(name.removeprefix("random:")), ""
        # Longer than the 256 cells to which llama.cpp pads its cache.
        prompt = torch.randint(model.config.vocab_size, (300,)).tolist()
    else:
        model = AutoModelForCausalLM.from_pretrained(name, attn_implementation="eager", dtype=torch.float32)
        text = TEXT
        prompt = AutoTokenizer.from_pretrained(name).encode(text, add_special_tokens=False)
    model.eval()
    write_gguf(model, folder / "model.gguf")

    logits, lens, attention = read(model, prompt)
    chosen = logits.topk(8).indices.tolist() + torch.randint(len(logits), (56,)).tolist()
    # Rows come from the next layer, so that a sliding-window layer gets weight outside its window.
    donor, count = read(model, prompt[::-1])[2], len(attention)
    patch = {layer: donor[(layer + 1) % count] for layer in (2, count // 2, count - 1)}
    reference = {
        "text": text,
        "prompt": prompt,
        "chosen": chosen,
        "logits": logits[chosen].tolist(),
        "probabilities": logits.softmax(0)[chosen].tolist(),
        "lens": lens[:, chosen].tolist(),
        "attention": attention.tolist(),
        "patch": {layer: rows.tolist() for layer, rows in patch.items()},
        "patched": patched_logits(model, prompt, patch)[chosen].tolist(),
    }
    (folder / "reference.json").write_text(json.dumps(reference))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
