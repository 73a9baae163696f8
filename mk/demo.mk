# A simulated month to look at. It measures nothing, and launches nothing.

DEMO := $(BUILD)/demo
DEMO_PLUMBLINE := $(BUILD)/plumbline --config $(DEMO)/plumbline.yaml --state $(DEMO)/state

.PHONY: demo
demo: $(BUILD)/plumbline $(BUILD)/tests/sim/sim_fabric ## serve a simulated month of a busy 512-node cluster with faults
	rm -rf $(DEMO)
	$(BUILD)/tests/sim/sim_fabric --scene busy --nodes 512 --topology routes --now --measures 10 $(DEMO)
	$(DEMO_PLUMBLINE) import $(addprefix $(DEMO)/,first.ibnetdiscover routes.dump_fts later.ibnetdiscover \
		facts.csv samples.csv)
	$(DEMO_PLUMBLINE) serve $(ARGS)
