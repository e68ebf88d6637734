# The first process. It collects orphans, and ends when the host lets go.
read -r </run/sandbox/lifeline
