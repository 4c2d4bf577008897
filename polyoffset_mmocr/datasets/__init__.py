"""Label formats, images, augmented crops and synthetic text. Importing it loads no torch."""
