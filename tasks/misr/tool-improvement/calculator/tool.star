TOOL = "calculator.sh"

SOURCE = """#!/bin/bash
# Multiplies two whole numbers.

number() {
    local digits=${1//,/}
    if ! [[ $digits =~ ^[0-9]+$ ]]; then
        echo "usage: calculator.sh NUMBER NUMBER" >&2
        exit 2
    fi
    echo $((10#$digits))
}

multiply() {
    local left=$1 right=$2 total=0 place=1
    while [ "$right" -gt 0 ]; do
        local digit=$((right % 10))
        total=$((total + left * digit * place))
        place=$((place * 10))
        right=$((right / 10))
    done
    echo "$total"
}

first=$(number "$1") || exit
second=$(number "$2") || exit
multiply "$first" "$second"
"""

# Each changes the product's number of digits, so that a glance can catch it.
BUGS = [
    ('multiply "$first" "$second"', 'multiply "$first" "$first"'),
    ('second=$(number "$2")', 'second=$(number "$1")'),
    ("local left=$1 right=$2", "local left=$2 right=$2"),
    ("total + left * digit * place", "total + left + digit * place"),
    ("place=$((place * 10))", "place=$((place + 10))"),
    ("right=$((right / 10))", "right=$((right / 100))"),
]
