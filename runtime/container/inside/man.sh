# Shows a plain-text page, or else the image's own manual or a command's help.
names=()
for word; do
	[[ $word == -* || $word == [1-9] ]] || names+=("$word")
done
if ((${#names[@]} == 0)); then
	printf '%s\n' 'What manual page do you want?' "For example, try 'man ls'." >&2
	exit 1
fi
status=0
for name in "${names[@]}"; do
	page=/usr/local/share/man/man1/$name.1
	if [[ -f $page ]]; then
		IFS= read -rd '' text <"$page"
		printf %s "$text"
	elif [[ -x /usr/bin/man ]]; then
		/usr/bin/man "$name" || status=$?
	elif [[ $(type -t -- "$name") == @(builtin|keyword) ]]; then
		help -m -- "$name"
	elif program=$(PATH=/usr/bin:/bin type -P -- "$name") && [[ $name != */* ]]; then
		"${program##*/}" --help 2>&1 </dev/null
	else
		echo "No manual entry for $name" >&2
		status=16
	fi
done
exit "$status"
