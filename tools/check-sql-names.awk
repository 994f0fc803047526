# Fails if SQL names a flag, topic, role or reason that its table lacks. To SQLite such a name is only
# a string, so a misspelt one would match nothing, or read as NULL. Give the .def files first.
#
# A topic, role or reason is a string that is compared with a column or JSON key of that name, or is
# given that name by AS. A flag is a key of `config`, or a string of four or more words with dashes.

BEGIN {
    # What a run's configuration holds besides flags.
    known["flag", "provider"] = known["flag", "clock_is_given"] = known["flag", "ignored_flags"] = 1
    MACROS["TOPIC"] = "topic"; MACROS["ROLE"] = "role"; MACROS["REASON"] = "reason"
}

FILENAME ~ /\.def$/ {
    split($0, part, "\"")
    macro = substr($0, 1, index($0, "(") - 1)
    if (macro in MACROS)
        known[MACROS[macro], part[2]] = 1
    if (macro ~ /^[A-Z_]+$/ && FILENAME !~ /flags/)
        any[part[2]] = 1
    if (/^\{"/)
        flag = part[2]
    if (/[ ,]STORED[,}]/)
        known["flag", flag] = any[flag] = 1
    next
}

{
    for (rest = $0; match(rest, /--.*|'([^']|'')*'|[A-Za-z_][A-Za-z_0-9]*|->>?|<>|[^ ]/);) {
        text = substr(rest, RSTART, RLENGTH)
        rest = substr(rest, RSTART + RLENGTH)
        if (text !~ /^--/) {
            token[++count] = text
            place[count] = FILENAME ":" FNR
        }
    }
}

function is_string(i) { return token[i] ~ /^'/ }
function unquoted(i) { return substr(token[i], 2, length(token[i]) - 2) }

function fail(i, problem) {
    print place[i] ": " problem > "/dev/stderr"
    failed = 1
}

# The kind of name that the expression which ends at token i holds, or "".
function kind_at(i,    name) {
    name = is_string(i) && token[i - 1] == "->>" ? unquoted(i) : token[i]
    sub(/.*\./, "", name)
    return name ~ /^(topic|role|reason)$/ ? name : name == "outcome_reason" ? "reason" : ""
}

# Events and operators have reasons too, which are no lower-case codes.
function check(kind, i) {
    if (kind && is_string(i) && token[i + 1] != "|" && !((kind, unquoted(i)) in known) &&
        (kind != "reason" || unquoted(i) ~ /^[a-z][a-z-]*$/))
        fail(i, "no " kind " is called " token[i])
}

# Splits the list that opens at token i: last[n] is where its nth item ends.
function split_list(i, last,    depth, items) {
    do {
        depth += (token[i] == "(") - (token[i] == ")")
        if (!depth || (depth == 1 && token[i] == ","))
            last[++items] = i - 1
    } while (depth && ++i <= count)
    return items
}

function check_list(kind, i,    last, n) {
    if (token[i + 1] != "SELECT")
        for (n = split_list(i, last); n; n--)
            check(kind, last[n])
}

# As in (role, kind) = ('node', 'Node').
function check_row_values(i,    left, right, n, end) {
    n = split_list(i, left)
    end = left[n] + 1
    if (token[end + 1] == "=" && token[end + 2] == "(" && split_list(end + 2, right) == n)
        for (; n; n--)
            check(kind_at(left[n]), right[n])
}

# As in CASE role WHEN 'node' THEN ... END.
function check_case(kind, i,    depth) {
    for (depth = 1; depth && ++i <= count;) {
        depth += (token[i] == "CASE") - (token[i] == "END")
        if (depth == 1 && token[i] == "WHEN")
            check(kind, i + 1)
    }
}

function check_config_key(i,    key) {
    key = unquoted(i)
    sub(/^\$\./, "", key)
    sub(/[.[].*/, "", key)
    if (!(("flag", key) in known))
        fail(i, "no flag that is STORED is called '" key "'")
}

# It may be the start of several, as in GLOB 'scale-down-delay-after-*'.
function check_long_name(i,    name, start) {
    start = unquoted(i)
    sub(/\*$/, "", start)
    for (name in any)
        if (start ~ /-$/ ? index(name, start) == 1 : name == start)
            return
    fail(i, "no flag that is STORED, and no code, is called " token[i])
}

END {
    for (i = 1; i <= count; i++) {
        kind = kind_at(i)
        operator = i + 1 + (token[i + 1] == "NOT")
        if (token[i] == "(")
            check_row_values(i)
        else if (kind && token[operator] == "IN" && token[operator + 1] == "(")
            check_list(kind, operator + 1)
        else if (kind && token[operator] ~ /^(=|<>|IS)$/)
            check(kind, operator + 1 + (token[operator + 1] == "NOT"))
        else if (kind && token[i + 1] == "WHEN" && (token[i - 1] == "CASE" || token[i - 3] == "CASE"))
            check_case(kind, i)
        else if (kind && token[i - 1] == "AS" && token[i - 3] !~ /^->/)
            check(kind, i - 2)
        else if (is_string(i) && token[i - 2] == "config" &&
                 (token[i - 1] ~ /^->/ || token[i] ~ /^'\$\./))
            check_config_key(i)
        else if (token[i] ~ /^'[a-z]+-[a-z]+-[a-z]+-[-a-z]+\*?'$/)
            check_long_name(i)
    }
    exit failed
}
