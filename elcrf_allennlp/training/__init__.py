"""AllenNLP's training machinery, mended where it drops data or fails to resume."""
