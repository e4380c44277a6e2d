# The Python package. `make test-python ONLY=matmul` runs the tests whose name contains "matmul".
PYTHON ?= python3
PYTHON_BUILD := $(BUILD)/python
PIP := $(PYTHON_BUILD)/pip/bin/python -m pip --disable-pip-version-check -q

# What needs numpy or the generated modules to be type-checked.
PACKAGE_USERS := examples/classify_image.py examples/gemm_from_python.py examples/generate_text.py bench/python_overhead.py

.PHONY: python-packages wheel test-python check-python

python-packages: $(PYTHON_BUILD)/packages/ready

$(PYTHON_BUILD)/pip/ready:
	$(PYTHON) -m venv $(@D)
	$(PIP) install 'pip>=23.1'
	touch $@

$(PYTHON_BUILD)/packages/ready: test/python/requirements.txt $(PYTHON_BUILD)/pip/ready
	rm -rf $(@D)
	$(PIP) install --no-compile --no-warn-conflicts --target $(@D) -r $<
	touch $@

wheel: $(PYTHON_BUILD)/pip/ready
	rm -rf $(PYTHON_BUILD)/dist
	$(PIP) wheel --no-deps --config-settings build-dir="$(abspath $(PYTHON_BUILD))/cmake" -w $(PYTHON_BUILD)/dist .

test-python: wheel python-packages
	PYTHON="$(abspath $(PYTHON_BUILD))/pip/bin/python" test/python/run $(PYTHON_BUILD)/dist/*.whl $(PYTHON_BUILD)/packages \
	    -n $(JOBS) --dist worksteal $(if $(ONLY),-k '$(ONLY)')

# The package is checked whole, with its generated modules.
check-python: python-packages
	rm -rf $(PYTHON_BUILD)/tuneblas && cp -R bindings/python/tuneblas $(PYTHON_BUILD)/
	$(PYTHON) -B -m bindings.python.generate $(PYTHON_BUILD)/tuneblas
	PYTHONPATH=$(PYTHON_BUILD)/packages $(PYTHON_BUILD)/pip/bin/python -m mypy --strict --cache-dir $(PYTHON_BUILD)/mypy \
	    $(PYTHON_BUILD)/tuneblas $(PACKAGE_USERS)
