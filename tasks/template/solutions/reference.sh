# A solution whose name starts with "reference" must succeed. "# ---" ends a turn.
ledger
# ---
echo '{"max_lines": 50}' > settings.json
# ---
ledger | awk '{ total += $1 } END { print total }' > total.txt
