# One set of build flags throughout, so that the tests, the image and the engines share the build cache.
export CGO_ENABLED ?= 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

MODULES := .
LINT_VERSION := v2.12.2
LINT := $(CURDIR)/bin/golangci-lint-$(LINT_VERSION)
TEST := go test -p 1 -parallel 4 -timeout 50m

.PHONY: build demo test test-race lint vet

build:
	go build -o bin/pivot ./images/pivot

demo:
	go run ./internal/lab/demo

test:
	for module in $(MODULES); do (cd $$module && $(TEST) -count 1 ./...) || exit; done

test-race:
	CGO_ENABLED=1 PIVOT_LAB_RACE=1 $(TEST) -race -count 1 -run 'LeavesNoTrace|AsProcesses|AfterEachStep/verify|AtOnce|LateDependent' ./test/e2e

vet:
	for module in $(MODULES); do (cd $$module && go vet -tags engines ./...) || exit; done

lint: $(LINT)
	for module in $(MODULES); do (cd $$module && $(LINT) run --config $(CURDIR)/.golangci.yml ./...) || exit; done

$(LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@
