PYTHON ?= python3
BIN := .venv/bin
UV := uv==0.14.1
INSTALL := $(BIN)/uv pip install --quiet --python .venv
INSTALLED := .venv/.installed
# The tests' oracle. Its own dependencies are over a hundred packages that Hungry Geese does not need.
KAGGLE := kaggle-environments==1.33.3

DEVICE ?= cpu

.PHONY: install demo test pytest lint types test-long test-learning wheels image smoke test-cluster
.PHONY: chaos soak fleet benchmark benchmark-rest ablation generate lock football test-football

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(UV)
	$(INSTALL) --compile-bytecode --requirement requirements.lock
	$(INSTALL) --no-deps --editable . $(KAGGLE)
	touch $@

demo: install
	$(BIN)/sparring train geese --minutes 2 --run-dir runs/demo-geese
	$(BIN)/sparring eval runs/demo-geese --against greedy --episodes 1000
	$(BIN)/sparring watch runs/demo-geese --against greedy --against careful --against rammer \
		--out runs/demo-geese/replay.html
	$(BIN)/sparring report runs/demo-geese

# Hundreds of processes start, and each would otherwise compile the source again.
test: export PYTHONDONTWRITEBYTECODE=
test: lint
	$(MAKE) --jobs 2 types pytest

pytest: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m tools.check_layers

# mypy cannot follow the mapping of services/ to sparring.services, so it gets links laid out as installed.
types: install
	rm -rf build/typed && mkdir -p build/typed/sparring
	ln -s "$(CURDIR)"/sparring/* "$(CURDIR)"/services build/typed/sparring/
	ln -s "$(CURDIR)"/benchmarks "$(CURDIR)"/tools build/typed/
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache \
		sparring tools benchmarks/*.py

test-long: install
	$(BIN)/pytest -m long --numprocesses 2 --dist worksteal

test-learning: install
	$(BIN)/pytest -m learning -s

# The wheel stays in build/football, so the engine is compiled only once.
football: install
	$(BIN)/python -m tools.build_football build/football
	$(INSTALL) --no-index --find-links build/football gfootball

test-football: football
	$(BIN)/pytest -m football

# For a build without a network. The wheels are for the image's Python, on this machine's kind of Linux.
wheels: install
	rm -rf wheels && mkdir wheels
	$(BIN)/python tools/image/requirements.py $(DEVICE) --extras "$(EXTRAS)" $(WHEEL_FLAGS) > wheels/requirements.txt
	$(BIN)/pip download --quiet --dest wheels --only-binary :all: --python-version $$(cat .python-version) \
		--constraint requirements.lock --requirement wheels/requirements.txt

image:
	docker build --tag sparring:local --build-arg DEVICE=$(DEVICE) --build-arg EXTRAS="$(EXTRAS)" .

smoke: install
	$(BIN)/pytest -m smoke -s -v --exitfirst

test-cluster: install image
	$(BIN)/pytest -m cluster -s -v --exitfirst

chaos: install
	$(BIN)/python -m tests.chaos

soak: install
	$(BIN)/python -m tests.soak

fleet: install
	$(BIN)/python -m benchmarks.learners
	$(BIN)/python -m benchmarks.relays
	$(BIN)/python -m benchmarks.members

benchmark: install
	$(BIN)/python -m benchmarks

benchmark-rest: install
	for name in solving footprint pipe defaults width; do $(BIN)/python -m benchmarks.$$name || exit 1; done

ablation: install
	$(BIN)/python -m benchmarks.ablation

generate: install
	$(BIN)/python -m tools.generate_wire
	$(BIN)/python -m tools.settings_page > docs/settings.md
	$(BIN)/python -m tools.monitoring

# Takes the newest of everything. torch's own dependencies differ by platform, so they are left to it.
lock:
	rm -rf build/lock && $(PYTHON) -m venv build/lock
	build/lock/bin/pip install --quiet --editable '.[atari,dogfight,onnx,video,dev]'
	build/lock/bin/pip freeze --exclude-editable | grep -v -E '^(nvidia-|cuda-|triton)' | sed 's/+.*//' \
		> requirements.lock
