PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test lint oracles teacher benchmarks check-deploy constraints starter

run: .venv/.installed  ## Serve the starter model. Add flags with ARGS="--port 9000".
	$(BIN)/gramvec serve $(ARGS)

test: .venv/.test
	$(BIN)/pytest $(ARGS)

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

oracles: .venv/.oracles  ## Let the tests compare with real fastText. Needs a C++ compiler.

teacher: .venv/.teacher  ## Let the tests distil from a real teacher. Installs PyTorch.

benchmarks: .venv/.peers  ## One of them: make benchmarks ARGS="queries small"
	$(BIN)/python -m benchmarks $(ARGS)

check-deploy: .venv/.peers
	PATH="$(abspath $(BIN)):$$PATH" deploy/check.sh

constraints:  ## Needs uv.
	uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header \
		--no-annotate --group test --group lint --group peers --output-file constraints.txt

starter: .venv/.teacher  ## make starter TEXT="en-17m.txt.xz en-rest.txt.xz"
	mkdir -p models
	$(BIN)/python starter/choose_text.py models $(TEXT)
	$(BIN)/gramvec train $(TEXT) --threads 1 --dim 128 --epochs 5 --min-count 3 --max-rare 0 \
		--max-ngrams 500000 -o models/wikipedia.gramvec
	$(BIN)/gramvec distill models/texts.txt --texts 1000000 --words models/words.txt \
		--teacher sentence-transformers/all-MiniLM-L6-v2 \
		--teacher sentence-transformers/paraphrase-MiniLM-L6-v2 \
		-m models/wikipedia.gramvec -o models/distilled.gramvec
	$(BIN)/gramvec shrink -m models/distilled.gramvec --max-ngrams 25000 --max-size 25MB \
		-o core/gramvec/starter.gramvec

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

.venv/.test .venv/.lint .venv/.oracles .venv/.teacher .venv/.peers: .venv/.%: .venv/.installed
	$(INSTALL) --group $*
	touch $@
