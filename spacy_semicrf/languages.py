"""What differs between languages, as far as reading and tokenizing go."""

# Written without spaces between words, so entities are read off characters.
UNSPACED_LANGUAGES = frozenset({"ja", "th", "zh"})
