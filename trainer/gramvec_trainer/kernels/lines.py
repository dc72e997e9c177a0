"""Numbered text, as every kernel here has it: int32 word ids, with a mark after each line."""

BREAK = -1  # ends a line
MAX_LINE = 1000  # tokens; numbering breaks longer lines
