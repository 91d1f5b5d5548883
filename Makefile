PREFIX ?= /usr/local
GO ?= go
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build test bench lint install clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -o sluice ./cmd/sluice

test:
	$(GO) test ./...

bench:
	$(GO) run ./tests/bench $(BENCH)

lint:
	$(GO) vet ./...
	$(GO) run $(LINTER) run ./...

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 sluice '$(DESTDIR)$(PREFIX)/bin/sluice'

clean:
	rm -f sluice
