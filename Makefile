# One set of build flags throughout, so that the tests, the image and the engines share the build cache.
export CGO_ENABLED ?= 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
export PROVIDER_CRDS ?= ../shared/providers

MODULES := . workflows/check tasks/check internal/dev/lab/tools
LINT_VERSION := v2.12.2
LINT := $(CURDIR)/bin/golangci-lint-$(LINT_VERSION)
# The linter's cache holds absolute paths, so another checkout's entries would hide this one's nolint comments.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
TEST := go test -p 1 -parallel 4 -timeout 50m
# These have a target of their own, to keep `make test` short.
WAVE_TESTS := TestWave_|TestScale_|TestSilentWatch_
INPUT_TESTS := TestGraphs_|TestAcme|TestClusterctl|TestV1beta1_|TestVersions|TestStatus_|TestBackup_|TestRestore_
WORLD_TESTS := TestWorld_|TestFaults_|TestGitOps|TestFence
SHARING_TESTS := TestShared_|TestRace_|TestDrift_
STANDBY_TESTS := TestStandby_
# With SAMPLE=true a target runs only the tests that it gives to this, and with SAMPLE=false only its others.
sample = $(if $(SAMPLE),$(if $(filter true,$(SAMPLE)),-run,-skip) '$(1)')
BUILDING := Building the demo. The first time, that takes some minutes.

.PHONY: build tools programs image release generate demo demo-argo demo-tekton bench test test-all test-aws test-unit test-inputs test-explore test-waves test-world test-sharing test-standby test-nemesis test-install test-kills test-engines test-argo4 test-node test-store test-controllers test-skew test-flux test-argocd test-providers test-race lint vet

build:
	go build -o bin/pivot ./images/pivot

# All that the tests need, so that a new machine can warm up in the background.
tools: build programs $(LINT)
	for module in $(MODULES); do (cd $$module && go test -tags engines,controllers,providers,node -c -o /dev/null ./...) || exit; done
	CGO_ENABLED=1 go test -race -c -o /dev/null ./test/e2e
	CGO_ENABLED=1 go build -race -o /dev/null ./images/pivot

# The other projects' programs that the tests run.
programs:
	go run ./internal/dev/lab/warm

# ARCHS and REPOSITORY reach it as variables.
image:
	go run ./internal/dev/image/build

# REPOSITORY, PLATFORMS and PUBLISH reach it as variables.
release:
	go run ./internal/dev/release/build

generate:
	go run ./internal/dev/catalog/register
	go run ./internal/dev/catalog/generate

demo:
	@echo "$(BUILDING)"
	go run ./internal/dev/lab/demo

demo-argo demo-tekton: demo-%:
	@echo "$(BUILDING)"
	go run ./internal/dev/lab/engines/demo $*

# Outside CI. BENCH narrows it, as in BENCH="loopback quick", and BENCH="against=HEAD~3" adds an earlier build.
bench:
	go run ./internal/dev/lab/bench $(BENCH)

test: test-unit
	$(TEST) -count 1 -skip '$(INPUT_TESTS)|$(WAVE_TESTS)|$(WORLD_TESTS)|$(SHARING_TESTS)|$(STANDBY_TESTS)|TestKill|TestNemesis|TestInstall|TestStore_' ./test/e2e ./test/shipped ./internal/dev/image
	for module in $(filter-out .,$(MODULES)); do (cd $$module && $(TEST) -count 1 ./...) || exit; done

# CI, and all that it leaves out. test-install runs alone, since it packs the checkout in which test-engines builds a release.
test-all:
	.ci/run
	$(MAKE) --jobs 2 --output-sync SAMPLE=false test-engines test-controllers test-kills test-world test-race test-aws \
		test-flux test-nemesis test-waves test-sharing test-standby test-store test-providers test-skew
	$(MAKE) test-install

test-unit:
	go test -count 1 -skip 'TestExplore_' $$(go list ./... | grep -vE '/test/e2e$$|/test/shipped$$|/internal/dev/image$$')

test-inputs:
	$(TEST) -count 1 -run '$(INPUT_TESTS)' ./test/e2e

test-explore:
	$(TEST) -count 1 -run TestExplore_ ./internal/plan

test-waves:
	$(TEST) -count 1 -run '$(WAVE_TESTS)' ./test/e2e

test-world:
	$(TEST) -count 1 -run '$(WORLD_TESTS)' ./test/e2e

test-sharing:
	$(TEST) -count 1 -run '$(SHARING_TESTS)' ./test/e2e

test-standby:
	$(TEST) -count 1 -run '$(STANDBY_TESTS)' ./test/e2e

# SEEDS widens it, as in SEEDS=1-200.
test-nemesis:
	PIVOT_TEST_SEEDS=$(SEEDS) $(TEST) -count 1 -run TestNemesis ./test/e2e

test-store:
	$(TEST) -count 1 -run TestStore_ ./test/e2e

test-install:
	$(TEST) -count 1 -run TestInstall ./test/e2e

# KILLS narrows each sweep to a sample, as in KILLS=10.
test-kills:
	PIVOT_TEST_KILLS=$(KILLS) $(TEST) -parallel 8 -count 1 -run TestKill ./test/e2e

test-engines:
	$(TEST) -count 1 -tags engines $(call sample,TestFrontDoor_RunsOnlyTheApprovedPlan|TestNode_|TestRelease_) ./test/engines

# Outside test-all, because one more Argo takes long to build.
test-argo4:
	PIVOT_TEST_ARGO=v4 $(TEST) -count 1 -tags engines -skip 'Tekton|/tekton|///tekton' ./test/engines

# Outside test-all, because it needs QEMU and Debian's packages.
test-node:
	$(TEST) -parallel 2 -count 1 -tags node ./test/node

test-controllers:
	$(TEST) -count 1 -tags controllers ./test/controllers ./test/disaster

test-skew:
	$(TEST) -count 1 -tags controllers $(call sample,TestMove_) ./test/skew

test-flux:
	$(TEST) -count 1 -tags controllers -run TestFlux ./test/gitops

test-aws:
	$(TEST) -count 1 -tags controllers $(call sample,TestMove_) ./test/aws

# Outside test-all, because Argo CD takes long to build.
test-argocd:
	PIVOT_TEST_ARGOCD=1 $(TEST) -count 1 -tags controllers -run TestArgoCD ./test/gitops

# PROVIDER_CRDS names the folder with the providers' own CRDs.
test-providers:
	$(TEST) -count 1 -tags providers $(call sample,TestProfiles_|TestMove_|TestRefusal_) ./test/providers

test-race:
	CGO_ENABLED=1 PIVOT_LAB_RACE=1 $(TEST) -race -count 1 -run 'AfterEachStep/verify|TwoMoversAtOnce|LateDependentIsNeverLost|AFailedBatch|LosesNoDependent/Secret_created' ./test/e2e

vet:
	for module in $(MODULES); do (cd $$module && go vet -tags engines,controllers,providers,node ./...) || exit; done

lint: $(LINT)
	for module in $(MODULES); do (cd $$module && $(LINT) run --config $(CURDIR)/.golangci.yml ./...) || exit; done

$(LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@
