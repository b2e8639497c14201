"""From labelled files to a calibrated model in one step: `elcrf fit`."""
