#compdef runsilo
# The program itself knows the words.
local -a found
found=(${(f)"$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a found || _files
