# Turns the flags in a --help text into roff. They start at the first heading after the usage.
function roff(text) {
  sub(/^ +/, "", text)
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/\^/, "\\(ha", text)
  return "\\&" text
}

# The first line of a paragraph is a heading, unless it goes on as prose.
function flush(is_heading) {
  if (pending != "" && is_heading) {
    print ".SS " roff(pending)
    started = 1
  } else if (pending != "" && started) {
    print ".PP\n" roff(pending)
  }
  pending = ""
}

/^$/ { flush(0); after_blank = 1; next }
after_blank && /^[^ ]/ && $0 != "Usage:" { pending = $0; after_blank = 0; next }
{ flush($0 ~ /^  /); after_blank = 0 }
!started { next }

# A flag, and not a list of flags in a sentence.
/^  --[^ *]+( +[^ -]|$)/ {
  name = $1
  value = ""
  if (equals = index(name, "=")) {
    value = "=\\fI" roff(substr(name, equals + 1)) "\\fR"
    name = substr(name, 1, equals - 1)
  }
  print ".TP\n\\fB" roff(name) "\\fR" value
  sub(/^ +[^ ]+ */, "")
}
NF { print roff($0) }
END { flush(0) }
