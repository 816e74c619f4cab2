"""What the text networks predict for each token."""

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
TAGS = ("O", "B", "I", "E", "S")
KINDS = ("systematic", "trivial", "formula", "abbreviation", "family", "identifier", "multiple")
