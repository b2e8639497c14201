"""What the two models that find references call a line, and a stretch of words."""

START, MORE = "start", "more"  # the first line of an entry of a list, and its others
NOTE, NOTE_MORE = "note", "note-more"  # the same for a footnote or an endnote
FURNITURE, BODY = "furniture", "body"  # headings, running heads and the like; all other text
WORK, SHORT = "work", "short"  # a whole citation; one such as "Ibid., 57" that points to another
