# Every target does its own set-up. It needs Python 3.11 or newer, and uses uv where there is one.
# PYTHON=python3.14 chooses the Python of a new venv.

BIN := .venv/bin
READY := .venv/ready
REFERENCE := .venv-mediapipe
PEERS := .venv-peers
NUMPY1 := .venv-numpy1
TRAIN := .venv-train
COMMA := ,

# NumPy's thread pool only spins on arrays as small as ours.
export OPENBLAS_NUM_THREADS := 1

# The pins are the versions tested on Linux. An older macOS needs older wheels, or would build these for hours.
PINS := $(if $(filter Linux,$(shell uname)),--constraint constraints.txt)
WHEELS := --only-binary av --only-binary opencv-python-headless

ifneq ($(shell uv --version 2>/dev/null),)
venv = uv venv --quiet --python '$(or $(PYTHON),$2)' $1
install = uv pip install --quiet --compile-bytecode --python $1/bin/python
else
venv = $(or $(PYTHON),python3) -m venv $1
install = $1/bin/python -m pip install --quiet
endif

.PHONY: setup demo test test-numpy1 lint format docs reference peers bench prior constraints

setup: $(READY)

demo: $(READY)
	$(BIN)/pose demo $(ARGS)

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

# A sample of the tests on ROS 2 Jazzy's NumPy, and on the older OpenCV and LiteRT that go with it.
NUMPY1_TESTS := tests/pose_core/test_pictures.py tests/pose_core/test_solver.py tests/pose_core/test_lens_file.py \
	tests/pose_capture/sources/test_video_files.py tests/pose_capture/sources/test_image_sequences.py \
	tests/pose_capture/calibration/test_keeper.py tests/pose_app/test_track.py
test-numpy1: $(NUMPY1)/ready
	$(NUMPY1)/bin/pytest --numprocesses 2 --dist loadfile $(or $(ARGS),$(NUMPY1_TESTS))

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=launch $(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Writes docs/settings.md again, and the figures from bench/results.md.
docs: $(READY)
	PYTHONPATH=launch $(BIN)/python tools/write_reference.py
	$(BIN)/python -c 'import bench.page; bench.page.write_pages()'

# Google's own runtime, for the parity test and as the baseline of the benchmarks.
reference: $(REFERENCE)/ready

# Pose2Sim, aniposelib and mink, which the benchmarks run beside POSE.
peers: $(PEERS)/ready

# ARGS names sections; `make bench ARGS=--help` lists them.
bench: $(READY) reference peers
	@$(BIN)/python -m bench $(ARGS)

# Trains the motion prior again, on the CPU.
prior: $(TRAIN)/ready
	PYTHONPATH=tools $(TRAIN)/bin/python -m train_prior ../shared/data/motion-corpus $(ARGS)

# backports-strenum is left out: uv takes a release that pip refuses, since it asks for a Python before 3.11.
COMPILE := uv pip compile --quiet --python-version 3.11 --no-annotate --no-header --no-emit-package backports-strenum
constraints:
	$(COMPILE) --universal --extra dev --output-file constraints.txt pyproject.toml
	echo numpy==1.26.4 | $(COMPILE) --output-file constraints-numpy1.txt pyproject.toml -

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(call venv,.venv,>=3.11)
	$(call install,.venv) $(PINS) $(WHEELS) --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@

$(REFERENCE)/ready: pyproject.toml
	test -x $(REFERENCE)/bin/python || $(call venv,$(REFERENCE),>=3.11$(COMMA)<3.13)
	$(call install,$(REFERENCE)) --editable '.[mediapipe]' mediapipe==0.10.18
	touch $@

$(NUMPY1)/ready: pyproject.toml constraints-numpy1.txt
	test -x $(NUMPY1)/bin/python || $(call venv,$(NUMPY1),>=3.11$(COMMA)<3.13)
	$(call install,$(NUMPY1)) --constraint constraints-numpy1.txt $(WHEELS) --editable . hypothesis pytest pytest-xdist
	touch $@

$(TRAIN)/ready: pyproject.toml constraints.txt
	test -x $(TRAIN)/bin/python || $(call venv,$(TRAIN),>=3.11)
	$(call install,$(TRAIN)) $(PINS) $(WHEELS) --editable '.[train]'
	touch $@

$(PEERS)/ready: bench/peers/requirements.txt constraints.txt
	test -x $(PEERS)/bin/python || $(call venv,$(PEERS),>=3.11$(COMMA)<3.14)
	$(call install,$(PEERS)) $(PINS) $(WHEELS) --requirement $<
	$(call install,$(PEERS)) --no-deps pose2sim==0.10.49 --editable .
	touch $@
