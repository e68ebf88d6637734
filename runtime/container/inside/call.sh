# Passes the arguments to the host, and prints its answer.
LC_ALL=C
id=$$$RANDOM
call=/run/sandbox/$id
echo "call $id" >>/run/sandbox/calls
until [[ -w $call.request ]]; do read -rt 0.001 </run/sandbox/lifeline; done
exec 3<"$call.reply" 4>>"$call.request"
printf '%s\0' $# "$name" "$@" >&4
read -r status out err <&3 || exit 125
read -rN "$out" stdout <&3
read -rN "$err" stderr <&3
printf %b "$stdout"
printf %b "$stderr" >&2
exit "$status"
