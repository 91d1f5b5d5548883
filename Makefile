PREFIX ?= /usr/local
GO ?= go
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 freebsd-amd64 freebsd-arm64
# --version shows the commit if the build records it, which GOFLAGS may have turned off.
BUILD := CGO_ENABLED=0 $(GO) build -trimpath -buildvcs=auto
SOURCES := Makefile go.mod go.sum $(shell find . -name '*.go')
SHARED := man/man1 bash-completion/completions zsh/site-functions fish/vendor_completions.d

.PHONY: all build test bench stress lint share install dist clean

all: build share

build sluice: $(SOURCES)
	$(BUILD) -o sluice ./cmd/sluice

test:
	$(GO) test ./...

bench:
	$(GO) run ./tests/bench $(BENCH)

stress:
	$(GO) test ./tests/stress -v -count=1 -timeout 30m -full

lint:
	$(GO) vet -tags man ./...
	$(GO) run $(LINTER) run --build-tags man ./...

# The man pages and shell completions, made from the commands.
share build/stamp: $(SOURCES)
	rm -rf build
	mkdir -p $(addprefix build/share/,$(SHARED))
	$(BUILD) -tags man -o build/generator ./cmd/sluice
	build/generator man build/share/man/man1
	build/generator completion bash >build/share/bash-completion/completions/sluice
	build/generator completion zsh >build/share/zsh/site-functions/_sluice
	build/generator completion fish >build/share/fish/vendor_completions.d/sluice.fish
	touch build/stamp

# After make this builds nothing, so it works under sudo, where Go may not be on the PATH.
install: sluice build/stamp
	umask 022; mkdir -p '$(DESTDIR)$(PREFIX)/bin' $(patsubst %,'$(DESTDIR)$(PREFIX)/share/%',$(SHARED))
	install -m 755 sluice '$(DESTDIR)$(PREFIX)/bin/sluice'
	set -e; for dir in $(SHARED); do install -m 644 build/share/$$dir/* '$(DESTDIR)$(PREFIX)/share/'$$dir; done

# An archive for each platform, and a Debian package for each that is Linux.
dist: share
	rm -rf dist
	mkdir dist
	set -e; version=$$(build/generator --version | sed 's/.* v//; s/+.*//'); \
	for platform in $(PLATFORMS); do \
		name=sluice-$$version-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -ldflags=-s -o build/$$name/bin/sluice ./cmd/sluice; \
		mkdir -p build/$$name/contrib; \
		cp contrib/sluice.service build/$$name/contrib; \
		cp -R build/share docs examples README.md CHANGELOG.md CONTRIBUTING.md build/$$name; \
		tar -C build -czf dist/$$name.tar.gz $$name; \
		case $$platform in linux-*) contrib/debian/build build/$$name $$version $${platform#*-} dist;; esac; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) sluice* >SHA256SUMS

clean:
	rm -rf sluice build dist
