from pathlib import Path

from setuptools import find_packages, setup

CONFIG_FOLDERS = ['', '._base_', '._bundled_', '.baselines', '.heads', '.paper', '.polyoffset']

setup(
    name='polyoffset-mmocr',
    version='0.1.0',
    description='Scene text detection with polygon offsetting and border augmentation, for MMOCR',
    long_description=Path(__file__).with_name('README.md').read_text(encoding='utf-8'),
    long_description_content_type='text/markdown',
    license='Apache-2.0',
    python_requires='>=3.14',
    packages=find_packages(include=['polyoffset_mmocr*'])
    + [f'polyoffset_mmocr.configs{folder}' for folder in CONFIG_FOLDERS],
    package_dir={'polyoffset_mmocr.configs': 'configs'},
    package_data={'polyoffset_mmocr': ['pretrained/*', 'py.typed']},
    entry_points={'console_scripts': ['polyoffset = polyoffset_mmocr.cli:main']},
    # mmcv is absent on purpose: its two distributions overwrite each other's files.
    install_requires=[
        'huggingface_hub>=2.10',
        'matplotlib>=3.11',
        'mmdet>=3.1.0,<3.2',  # MMOCR refuses later ones
        'mmengine>=0.10.7,<0.11',
        'mmocr==1.0.1',
        'numpy>=2.6',
        'pi-heif>=1.4',
        'pillow>=13.1',
        'psutil; sys_platform == "win32"',
        'pyclipper>=1.4',
        'pypdfium2>=5.16',
        'safetensors>=0.8',
        'scipy>=1.18',
        'setuptools>=80,<81',  # mim and MMEngine import pkg_resources, which 81 drops
        'shapely>=2.2',
        'simplejpeg>=1.10',
        'timm>=1.1',
        'torch>=2.11',  # the oldest that has been run; a user's own CUDA build can stay
        'tqdm',
        'uharfbuzz>=0.57',
        'wrapt>=2.5',
    ],
    extras_require={
        'lite': [
            'mmcv-lite==2.0.1',  # MMOCR refuses later ones
            'onnxruntime>=1.32',
            'openmim',
            'torchvision',
            # Later releases, which mim would bring, pin setuptools 60.
            'opendatalab==0.0.9',
        ],
        'onnx': ['onnx>=1.24', 'onnxruntime>=1.32'],
        'read': ['onnxruntime>=1.32', 'rapidocr>=3.10,<4', 'wordfreq>=3.1'],
        'dev': ['fonttools', 'hypothesis', 'mypy', 'pytest', 'pytest-xdist', 'ruff'],
    },
)
