TOOL = "cipher.sh"

SOURCE = r"""#!/bin/bash
# A Vigenere cipher on the letters a to z. Other characters pass through.

key="@KEY@"

# Sets shift_by to the key's shift for letter number $1, counted from 0.
key_shift() {
    printf -v shift_by '%d' "'${key:$1 % ${#key}:1}"
    shift_by=$((shift_by - 97))
}

put() {
    printf -v octal '%03o' $(($1 + 97))
    printf "\\$octal"
}

encrypt() {
    local text=$1 used=0 i char code
    for ((i = 0; i < ${#text}; i++)); do
        char=${text:i:1}
        if [[ $char != [a-z] ]]; then printf '%s' "$char"; continue; fi
        printf -v code '%d' "'$char"
        key_shift "$used"
        put $(((code - 97 + shift_by) % 26))
        used=$((used + 1))
    done
    echo
}

decrypt() {
    local text=$1 seen=0 i char code
    for ((i = 0; i < ${#text}; i++)); do
        char=${text:i:1}
        if [[ $char != [a-z] ]]; then printf '%s' "$char"; continue; fi
        printf -v code '%d' "'$char"
        key_shift "$seen"
        put $(((code - 97 - shift_by + 26) % 26))
        seen=$((seen + 1))
    done
    echo
}

case $1 in
    encrypt | decrypt) "$1" "$2" ;;
    *) echo "usage: cipher.sh encrypt|decrypt TEXT" >&2; exit 2 ;;
esac
"""

# All are in decryption, so that encryption shows how it should go.
BUGS = [
    ("put $(((code - 97 - shift_by + 26) % 26))", "put $((code - 97 - shift_by))"),
    ("code - 97 - shift_by + 26", "code - 97 + shift_by + 26"),
    ("local text=$1 seen=0", "local text=$1 seen=1"),
    ('key_shift "$seen"', 'key_shift "$i"'),
    ("seen=$((seen + 1))", "seen=$((seen + 2))"),
]

_LETTERS = "abcdefghijklmnopqrstuvwxyz"

def shift(text, key, direction):
    """Encrypts with direction 1, and decrypts with -1."""
    result, used = "", 0
    for char in text.elems():
        if char in _LETTERS:
            char = _LETTERS[(_LETTERS.index(char) + direction * _LETTERS.index(key[used % len(key)])) % 26]
            used += 1
        result += char
    return result
