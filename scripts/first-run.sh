#!/bin/sh
# What `make run` does after building: finds or installs Ollama and a model, and
# runs a short evaluation. Once both are in place it needs no network.
#
#   MODEL   an installed model to use
#
# Arguments are passed on to `mirrorbox run`.
set -eu
CDPATH='' cd -- "$(dirname -- "$0")/.."

# The 135M model is faster, but most of its replies hold no command.
starter=smollm2-360m-instruct
starter_source=HuggingFaceTB/SmolLM2-360M-Instruct
starter_size='730 MB'

say() { printf '%s\n' "$*" >&2; }

# A server that answers, or one that the user named, needs no program of ours.
if ! installed=$(./mirrorbox models --names 2>/dev/null); then
	if [ -z "${OLLAMA_HOST:-}" ]; then
		MIRRORBOX_OLLAMA=$(sh scripts/install-ollama.sh)
		export MIRRORBOX_OLLAMA
	fi
	installed=$(./mirrorbox models --names)
fi

model=${MODEL:-}
if [ -z "$model" ] && [ -n "$installed" ]; then
	model=$(printf '%s\n' "$installed" | head -n 1)
	say "Using $model, the smallest installed model. For another: make run MODEL=NAME"
elif [ -z "$model" ]; then
	say "No model is installed. Downloading $starter_source ($starter_size, Apache 2.0 licence) from Hugging Face."
	./mirrorbox models import "$starter_source" --name "$starter" >&2
	model=$starter
fi

say "This is a short run, to show that everything works: few episodes, few turns and short replies."
case $model in
smollm2*) say "$model is tiny, so low scores, even all zeros, are expected." ;;
*) say "Low scores are expected of a small model." ;;
esac
say "For the uncut selection: ./mirrorbox run quick -m $model"
exec ./mirrorbox run quick -m "$model" --epochs 1 --hints diagonal --max-turns 6 --max-tokens 160 "$@"
