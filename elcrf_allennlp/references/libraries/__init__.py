"""The records of other programs: their exports, and their CSL-JSON, as records like ours."""
