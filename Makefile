PYTHON ?= python3
# PyPI's PyTorch for Linux brings gigabytes of CUDA. Where this index answers, pip prefers its build.
CPU_TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
TORCH := $(shell grep '^torch==' requirements/dev.txt)
OFFLINE := scripts/offline

.PHONY: demo test test-install test-integrations test-chemdataextractor allennlp test-allennlp clean

demo: .venv/installed
	.venv/bin/chemner extract examples/paper.pdf --format table

test: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/pytest -q

test-install: .venv-dev/installed
	.venv-dev/bin/pytest -q tests/integration/test_install.py

test-integrations: .venv-integrations/installed
	$(OFFLINE) .venv-integrations/bin/pytest -q $(addprefix tests/integration/test_,spacy.py ray.py browser.py manual.py)

test-chemdataextractor: .venv-chemdataextractor/installed
	$(OFFLINE) .venv-chemdataextractor/bin/pytest -q --disable-warnings tests/integration/test_chemdataextractor.py

test-allennlp: allennlp
	$(OFFLINE) .venv-allennlp/bin/pytest -q tests/integration/test_allennlp.py

allennlp: .venv-allennlp/mended

.venv-allennlp/mended: .venv-allennlp/installed scripts/allennlp_mend.py
	.venv-allennlp/bin/pip install -q --no-deps --no-compile allennlp==2.10.1 cached-path==1.8.10
	site=$$(.venv-allennlp/bin/python -c 'import site; print(site.getsitepackages()[0])'); \
	cp scripts/allennlp_mend.py "$$site" && echo 'import allennlp_mend' > "$$site/zz_allennlp_mend.pth"
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e '.[names]'
	touch $@

.venv-dev/installed: EXTRAS = train,names,server,pandas
.venv-integrations/installed: EXTRAS = names,server,pandas,spacy,ray
.venv-chemdataextractor/installed: EXTRAS = chemdataextractor
.venv-allennlp/installed: EXTRAS = train

.venv-%/installed: pyproject.toml requirements/%.txt
	$(PYTHON) -m venv .venv-$*
	if grep -q '^torch==' requirements/$*.txt; then \
		.venv-$*/bin/pip install -q --no-deps --no-index '$(TORCH)' 2>/dev/null || \
		.venv-$*/bin/pip install -q --no-deps --retries 0 --extra-index-url $(CPU_TORCH_INDEX) '$(TORCH)'; \
	fi
	.venv-$*/bin/pip install -q --no-compile -r requirements/$*.txt -e '.[$(EXTRAS)]'
	touch $@

clean:
	rm -rf .venv .venv-* build dist *.egg-info
