"""Living inside AllenNLP: importing it safely, and standing in for its defaults."""
