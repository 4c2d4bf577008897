PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo lint test test-deploy

demo: .venv/ready
	$(BIN)/python tools/demo.py

test: .venv/ready
	$(MAKE) -j2 test-deploy lint
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/mypy

# The install without torch, as the README gives it.
test-deploy:
	rm -rf build
	$(PYTHON) -m venv build/deploy
	build/deploy/bin/python -m pip install --quiet -r requirements-deploy.txt
	build/deploy/bin/python -m pip install --quiet --no-deps .
	build/deploy/bin/python -I tests/without_torch.py --installed

.venv/ready: setup.py
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e ".[lite,onnx,read,dev]"
	$(BIN)/python -m pip check
	touch $@
