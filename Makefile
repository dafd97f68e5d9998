# Each target first installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
CONTRACT := tests/search tests/crawl/test_recrawl.py tests/crawl/test_frontier.py tests/ingest/test_rows.py \
	tests/ingest/test_packed_records.py tests/subscriptions

# Tests start thousands of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

# The pure parts, and one path each through crawling, adding, searching and the server.
QUICK := tests/settings tests/text tests/accounts tests/test_urls.py tests/test_messages.py \
	tests/extract/test_html.py tests/extract/test_formats.py tests/presence/test_states.py tests/store/test_format.py \
	tests/crawl/test_frontier.py tests/ingest/test_archives.py tests/maintenance/test_stages.py \
	tests/search/test_matching.py tests/search/test_operators.py tests/search/test_ranking.py tests/web/test_admission.py

# Processes, files, locks, the console's jobs and the command line, from a crawl to a restore.
ON_WINDOWS := tests/system tests/runner tests/cli/test_commands.py tests/crawl/test_interruptions.py \
	tests/faults/test_at_once.py tests/ingest/test_files.py tests/maintenance/test_backup.py tests/web/test_jobs.py

.PHONY: demo bench test test-quick test-browser test-cluster test-hdfs test-windows cluster-up cluster-down lint messages

demo: .venv/installed
	$(BIN)/longline demo

test: lint
	$(BIN)/pytest --numprocesses auto -m "not browser and not cluster and not hdfs"

# About a minute on two cores, once mypy has its cache.
test-quick: lint
	$(BIN)/pytest --numprocesses auto --quiet -m "not browser and not cluster" $(QUICK)

test-browser: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto -m browser

# The cluster's own tests, then the contract: ordinary tests, on its database, originals and index.
test-cluster: cluster-up
	$(BIN)/pytest -m cluster && $(BIN)/pytest --numprocesses 2 --backends=database,originals,index $(CONTRACT); \
	status=$$?; $(MAKE) cluster-down; exit $$status

# The tests start and stop the servers themselves.
test-hdfs: .venv/installed-dev
	$(BIN)/python -m tests.hdfs.programs
	$(BIN)/pytest -m hdfs tests/store/test_originals_contract.py tests/hdfs

# Python for Windows, under Wine.
test-windows: .venv/pyvenv.cfg
	$(BIN)/python -m tests.windows.wine -m pytest --numprocesses 2 --timeout 600 \
		-m "not browser and not cluster and not hdfs and not postgresql" $(ON_WINDOWS)

# About an hour and a half. docs/benchmarks.md says what DATA and WEB are.
bench: .venv/installed-bench .venv/installed-core
	$(if $(and $(DATA),$(WEB)),,$(error Name the data: make bench DATA=FOLDER WEB=PATH/labelled_web.py))
	$(BIN)/python -m benchmarks.crawl_speed $(DATA) $(WEB)
	$(BIN)/python -m benchmarks.many_hosts $(DATA)
	$(BIN)/python -m benchmarks.start_up $(DATA)
	$(BIN)/python -m benchmarks.growth $(DATA)
	$(BIN)/python -m benchmarks.search_speed $(DATA) --million
	$(BIN)/python -m benchmarks.idle $(DATA)
	$(BIN)/python -m benchmarks.features $(DATA)

cluster-up cluster-down: .venv/installed-dev
	$(BIN)/python -m tests.cluster.servers $(subst cluster-,,$@)

# Gathers the messages from the source; new and changed ones then need their Chinese in zh.po.
messages: .venv/installed-dev
	$(BIN)/python -m tests.support.catalogues

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) ".[dev]"
	touch $@ .venv/installed

.venv/installed-bench: .venv/installed-dev
	$(INSTALL) ".[bench]"
	touch $@

# A second environment, without the extras.
.venv/installed-core: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PYTHON) -m venv .venv/core
	$(subst .venv,.venv/core,$(INSTALL)) .
	touch $@
