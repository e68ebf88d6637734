# Any other solution must fail.
ledger | awk '{ total += $1 } END { print total }' > total.txt
