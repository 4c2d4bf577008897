"""From the maps of a network to words, as in section 3.4 of the paper. It loads no torch."""
