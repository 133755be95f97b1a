# Completion of takt for Bash. It reads takt's own --help, so it knows what that takt knows.

_takt_words() {
    local program=$1 command=${COMP_WORDS[1]} word=$2 previous=$3
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p'
        echo --help --version
    elif [[ $word == -* ]]; then
        "$program" "$command" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p'
    else
        # An argument such as each|N offers its words in lower case. Anything else is a file.
        "$program" "$command" --help | awk -v option="$previous" '$1 == option && $2 ~ /\|/ {
            for (n = split($2, choices, "|"); n > 0; n--)
                if (choices[n] ~ /^[a-z]+$/)
                    print choices[n]
        }'
    fi
}

_takt() {
    mapfile -t COMPREPLY < <(compgen -W "$(_takt_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _takt takt
