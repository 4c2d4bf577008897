"""The suffixes by which files in a folder count as images."""

TIFF_SUFFIXES = ('.tif', '.tiff')
IMAGE_SUFFIXES = (
    *('.jpg', '.jpeg', '.jpe', '.jfif', '.png', '.webp', '.bmp', '.gif', '.avif', '.jp2'),
    *('.pbm', '.pgm', '.ppm', '.pnm', '.heic', '.heif', *TIFF_SUFFIXES),
)


def is_image(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES)


def is_pdf(name: str) -> bool:
    return name.lower().endswith('.pdf')
