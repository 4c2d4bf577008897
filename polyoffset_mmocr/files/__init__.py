"""Reading images, finding inputs and writing files. It loads no torch."""
