# Prints what bash would, and lets the host count it.
command_not_found_handle() {
	{ set +x; } 2>/dev/null
	local name=${1//$'\n'/ } where=${BASH_SOURCE[1]:-$0}
	builtin printf 'gap %s\n' "${name:0:200}" 2>/dev/null >>/run/sandbox/calls
	builtin printf '%s: line %d: %s: command not found\n' "$where" "${BASH_LINENO[0]}" "$1" >&2
	return 127
}
