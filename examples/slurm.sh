#!/usr/bin/env bash
# Spreads a mirrorbox run over a Slurm job array, and merges it at the end.
#
#   slurm.sh SHARDS DIR RUN-ARGUMENTS...
#   slurm.sh 8 runs/gemma misr -m gemma2:27b --hints all
#
# The same command again resumes whatever is unfinished. The nodes must share DIR
# and OLLAMA_MODELS, and find mirrorbox and ollama on PATH. sbatch reads its own
# variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT. SHARD_OPTIONS are for
# the shards alone, since the merge needs no GPU.
set -euo pipefail
options=${SHARD_OPTIONS---gres=gpu:1}

shard() {
	local shards=$1 dir=$2 pid status=0 expiring=false
	shift 2
	# mirrorbox then starts an Ollama for this job alone: on a port of its own,
	# with the job's GPU, and ending with the job.
	unset OLLAMA_HOST
	export MIRRORBOX_OLLAMA=${MIRRORBOX_OLLAMA:-ollama}
	mirrorbox run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$dir/shard-$SLURM_ARRAY_TASK_ID" &
	pid=$!
	trap 'expiring=true; kill -TERM "$pid"' USR1
	wait "$pid" || status=$?
	if $expiring; then
		# The signal ended the first wait, and not yet mirrorbox.
		wait "$pid" || true
		exec scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
	fi
	return "$status"
}

merge() {
	local dir=$2 manifests
	shopt -s nullglob
	manifests=("$dir"/shard-*/run.json)
	if ((${#manifests[@]} == 0)); then
		echo "no shard got as far as starting its run; see $dir/logs" >&2
		return 1
	fi
	mirrorbox merge "${manifests[@]%/run.json}" -o "$dir/merged"
}

submit() {
	if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
		echo "use: $0 SHARDS DIR RUN-ARGUMENTS..., such as: $0 8 runs/gemma misr -m gemma2:27b" >&2
		return 2
	fi
	local shards=$1 dir=$2 array
	mkdir -p "$dir/logs"
	# USR1 comes shortly before the time limit, and puts the job back in the queue.
	# shellcheck disable=SC2086 # the options are several words
	array=$(sbatch --parsable --job-name=mirrorbox --array="1-$shards" --requeue --signal=B:USR1@90 \
		--open-mode=append --output="$dir/logs/shard-%a.log" $options "$0" --shard "$@")
	array=${array%%;*}
	sbatch --quiet --job-name=mirrorbox-merge --dependency="afterany:$array" --output="$dir/logs/merge.log" "$0" --merge "$@"
	echo "submitted job array $array; the result will be in $dir/merged, and its summary in $dir/logs/merge.log"
}

case ${1-} in
--shard) shard "${@:2}" ;;
--merge) merge "${@:2}" ;;
*) submit "$@" ;;
esac
