# Completion of runsilo for bash. The program itself knows the words.
_runsilo() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        if [[ $word == "$2"* ]]; then
            COMPREPLY+=("$(printf %q "$word")")
        fi
    done < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _runsilo runsilo
