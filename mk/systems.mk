# Other systems. These install what they need, and with QUICK=1 do only the part that CI does.
.PHONY: test-windows test-cross

test-windows test-cross: test-%:
	BUILD=$(BUILD) JOBS=$(JOBS) CONDA=$(CONDA) test/$*/run $(if $(QUICK),-q) $(ONLY)
