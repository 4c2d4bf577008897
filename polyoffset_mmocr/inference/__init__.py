"""From an image to words, with a torch or an ONNX network. Importing it loads no torch."""
