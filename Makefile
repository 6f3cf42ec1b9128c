# make          builds build/runsilo; it fetches only the page's libraries, into web/
# make demo     installs what is missing, builds, loads examples/, prints reports and serves
# make test     installs what is missing, and runs the tests, some again under sanitizers
# make lint     clang-format, clang-tidy, sqlfluff, shellcheck, black, flake8, mypy, tsc and Biome
# make format   rewrites the C, Python and TypeScript in the project's style
# make docs     regenerates docs/reports.md and docs/schema.md
# make install  installs under PREFIX and DESTDIR; install-compat adds links for the replaced tools
# make dist     writes a tarball that builds without npm, and make deb a Debian package, in build/
# make test-citus, make test-install and make fuzz run the tests that take too long for make test
# make bench    prints the figures of docs/performance.md; ONLY=dagman prints one section

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PREFIX ?= /usr/local
JOBS := $(shell nproc)

# msgpack-c took this name in version 6.
MSGPACK = $(shell $(PKG_CONFIG) --exists msgpack-c && echo msgpack-c || echo msgpack)
LIBRARIES = libpq libarchive libpcre2-8 yaml-0.1 libxxhash libmicrohttpd zlib libzstd expat \
	liblzf libutf8proc sqlite3 $(MSGPACK)
COMPAT := nl_parser nl_loader nl_dbquery vine_parse vine_report
FOLDERS := base input parsers db loader report export server cli compat

# Without these, Spark logs of those codecs are refused, and so are OTF2 traces.
has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)
LZ4 := $(call has_header,lz4.h)
SNAPPY := $(call has_header,snappy-c.h)
OTF2 := $(call has_header,otf2/otf2.h)

SOURCES := $(filter-out $(if $(OTF2),,parsers/otf2/definitions.c parsers/otf2/events.c), \
	$(sort $(shell find $(FOLDERS) -name '*.c')))
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
C_FILES := $(sort $(shell find $(FOLDERS) tests/unit tests/fuzz -name '*.[ch]'))
ASSET_FOLDERS := sql queries formats compat db loader report export server cli
ASSETS := $(sort $(shell find $(ASSET_FOLDERS) -name '*.sql' -o -name '*.yaml'))
INSTALLED_SQL := $(filter sql/% queries/%.sql compat/netlogger/% db/% report/define_function.sql, \
	$(ASSETS))
WEB_FILES := $(shell find web/src -type f) web/build.js

NODE_MODULES := web/node_modules/.package-lock.json
# A tarball has the page ready in web/built.
BUILT_PAGE := $(wildcard web/built/*)
PAGE := $(if $(BUILT_PAGE)$(shell command -v npm),$(BUILD)/page/app.js)
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/assets.o $(BUILD)/obj/parser_version.o
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)

# These are worked out on first use, which is after `make demo` has installed the libraries.
once = $(eval $(1) := $(shell $(2) 2>/dev/null))$($(1))
LIBRARY_CFLAGS = $(call once,LIBRARY_CFLAGS,$(PKG_CONFIG) --cflags $(LIBRARIES))
LIBRARY_LIBS = $(call once,LIBRARY_LIBS,$(PKG_CONFIG) --libs $(LIBRARIES))
PG_BIN = $(call once,PG_BIN,pg_config --bindir)
PYTHON = $(call once,PYTHON,sh scripts/deps.sh python)

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wno-missing-field-initializers
COMPILE_FLAGS = -std=c11 -D_GNU_SOURCE -I. $(LIBRARY_CFLAGS:-I%=-isystem %) $(WARNINGS) \
	-DRUNSILO_VERSION='"$(VERSION)"' -DBUILT_WITH_PG_BIN='"$(PG_BIN)"' \
	$(if $(LZ4),-DHAVE_LZ4) $(if $(SNAPPY),-DHAVE_SNAPPY) $(if $(OTF2),-DHAVE_OTF2)
COMPILE = $(CC) $(COMPILE_FLAGS) $(if $(WERROR),-Werror) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) -lyajl -lm -pthread \
	$(if $(LZ4),-llz4) $(if $(SNAPPY),-lsnappy) $(if $(OTF2),-lotf2)

BLACK_FLAGS := --line-length 100 scripts tests
SANITIZE := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

# With clang, one build serves the sanitized tests and the fuzzer.
HAS_FUZZER = $(call once,HAS_FUZZER,sh scripts/deps.sh check fuzz && echo yes)
SANITIZED = BUILD=$(BUILD)/sanitized \
	$(if $(HAS_FUZZER),CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link',CFLAGS='$(SANITIZE)')

.PHONY: all demo test suite suite-sanitized lint tidy format docs bench install install-compat
.PHONY: dist deb test-versions test-citus test-install fuzz browser clean libraries
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

all: $(BUILD)/runsilo

$(BUILD)/runsilo: $(OBJECTS)
	@echo '  LINK  $@'
	@$(LINK)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out %/cli/main.o,$(OBJECTS))
	@echo '  LINK  $@'
	@$(LINK) -lcunit

$(BUILD)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	@echo '  CC    $<'
	@$(COMPILE) -c -o $@ $<

$(BUILD)/obj/input/decoder.o $(BUILD)/obj/parsers/otf2/find.o: $(BUILD)/with-$(LZ4)-$(SNAPPY)-$(OTF2)

$(BUILD)/with-$(LZ4)-$(SNAPPY)-$(OTF2):
	@mkdir -p $(@D) && rm -f $(BUILD)/with-* && touch $@

$(BUILD)/obj/assets.o $(BUILD)/obj/parser_version.o: $(BUILD)/obj/%.o: $(BUILD)/%.c | libraries
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

# A run that other parsers have read is parsed again when it is next loaded.
$(BUILD)/parser_version.c: $(filter base/% input/% parsers/%,$(C_FILES))
	@mkdir -p $(@D)
	@echo "const char parser_version[] = \"$(VERSION) $$(cat $^ | sha256sum | cut -c1-16)\";" > $@

# The folders are listed so that removing a file is noticed too.
$(BUILD)/assets.c: $(ASSETS) $(shell find $(ASSET_FOLDERS) -type d) scripts/embed.sh $(PAGE)
	@mkdir -p $(@D)
	@echo '  EMBED sql/ queries/ formats/ web/'
	@sh scripts/embed.sh $(BUILD) $(ASSETS) $$(ls -d $(BUILD)/page/* 2>/dev/null) > $@
	@echo "const char sql_revision[] = \"$$(sh scripts/revision.sh $(INSTALLED_SQL))\";" >> $@

# Without npm, or with no way to its registry, all but the page is built.
$(BUILD)/page/app.js: $(WEB_FILES) web/package-lock.json
	@echo '  PAGE  web/'
	@if [ -n '$(BUILT_PAGE)' ]; then mkdir -p $(@D) && cp $(BUILT_PAGE) $(@D); \
	elif $(MAKE) -s $(NODE_MODULES); then node web/build.js $(@D); \
	else echo 'warning: the libraries of the page cannot be fetched, so it is left out'; fi

$(NODE_MODULES): web/package-lock.json
	@cd web && npm ci --silent --no-audit --no-fund --fetch-retries=0 && touch ../$@

libraries:
	@sh scripts/deps.sh check build

demo:
	@sh scripts/deps.sh install build codec run $(if $(BUILT_PAGE),,page)
	@sh scripts/deps.sh try otf2 plot
	@$(MAKE) -j$(JOBS) all
	@sh scripts/demo.sh $(BUILD)/runsilo
	@$(BUILD)/runsilo serve

# Sanitizers see no SQL, so make test leaves them the tests that are mostly of C.
MOSTLY_C := tests/golden $(addprefix tests/system/,input compat server/test_server.py \
	loader/test_backup.py loader/test_collectors.py loader/test_resumed.py \
	parsers/test_described.py parsers/test_traces.py report/test_large_runs.py)

test:
	@sh scripts/deps.sh install build codec run page test
	@sh scripts/deps.sh $(if $(NO_SKIPS),install,try) otf2 plot recipe shell pooler browser fuzz
	@sh scripts/deps.sh bpls build/adios2
	@$(MAKE) -j$(JOBS) all
	@$(MAKE) test-versions
	@$(MAKE) suite
	@$(MAKE) browser
	@$(MAKE) suite-sanitized ONLY='$(MOSTLY_C)'
	@$(MAKE) fuzz

# With NO_SKIPS=1, as in CI, a test that lacks a program fails.
skip = $(if $(NO_SKIPS),{ echo 'error: unexpected in CI: $(1)'; false; },echo 'SKIPPED: $(1)')
PYTEST = $(PYTHON) -m pytest -n $(JOBS) --maxprocesses 4 $(if $(NO_SKIPS),--no-skips)

# For the tests that move a warehouse between versions, once test-versions has installed it.
RUNSILO_OTHER_PG_BIN ?= $(wildcard $(abspath build/postgresql-14/bin))

# For some of the tests: make suite ONLY='-k quirk'
suite:
	@$(MAKE) -j$(JOBS) $(BUILD)/runsilo $(BUILD)/unit-tests
	$(BUILD)/unit-tests
	RUNSILO=$(BUILD)/runsilo RUNSILO_OTHER_PG_BIN=$(RUNSILO_OTHER_PG_BIN) \
		$(PYTEST) --dist loadfile $(ONLY)

# The golden cases on the oldest PostgreSQL that runsilo supports, and on the newest that there is.
test-versions: all
	@if ! command -v micromamba >/dev/null; then $(call skip,other versions of PostgreSQL); else \
		for package in postgresql=14 postgresql; do \
			folder=$(abspath $(BUILD))/$$(echo $$package | tr = -) && \
			sh scripts/deps.sh conda $$folder $$package && $$folder/bin/postgres --version && \
			RUNSILO_PG_BIN=$$folder/bin RUNSILO=$(BUILD)/runsilo \
				$(PYTEST) -q tests/golden || exit; \
		done; fi

test-citus: all
	RUNSILO=$(BUILD)/runsilo $(PYTHON) -m pytest --citus $(or $(ONLY),tests/golden tests/citus)

test-install: all
	RUNSILO=$(BUILD)/runsilo $(PYTHON) -m pytest tests/install $(ONLY)

# Chromium and lighttpd come from Debian alone, so without root these tests may have to be left out.
browser: all
	@if sh scripts/deps.sh install browser; then \
		cd web && RUNSILO=$(abspath $(BUILD))/runsilo npx playwright test $(ONLY); \
	else $(call skip,the tests in a browser); fi

suite-sanitized:
	@$(MAKE) suite $(SANITIZED)

# For longer, or for some targets: make fuzz SECONDS=300 ONLY='spark tau'
SECONDS ?= 2
fuzz: all
	@if [ -z '$(HAS_FUZZER)' ]; then $(call skip,fuzzing without libFuzzer); else \
		$(MAKE) -j$(JOBS) $(SANITIZED) $(BUILD)/sanitized/fuzzer && \
		PYTHONPATH=tests $(PYTHON) tests/fuzz/run.py $(BUILD)/sanitized $(SECONDS) $(ONLY); fi

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/targets.o $(filter-out %/cli/main.o,$(OBJECTS))
	@echo '  LINK  $@'
	@$(LINK) -fsanitize=fuzzer

# These are part of a release, and so never change.
RELEASED_MIGRATIONS := $(wildcard sql/migrations/000[1-3]_*)

lint:
	@sh scripts/deps.sh install build codec page test lint
	@sh scripts/deps.sh try otf2
	@$(MAKE) -s $(NODE_MODULES)
	cd web && npx tsc && npx biome ci
	@echo clang-format
	@clang-format --dry-run --Werror $(C_FILES)
	@$(MAKE) tidy
	@echo sqlfluff
	@$(PYTHON) scripts/lint_sql.py $(filter-out $(RELEASED_MIGRATIONS),$(filter %.sql,$(ASSETS)))
	shellcheck scripts/*.sh packaging/*.sh packaging/*.bash .ci/run
	black --check --quiet --diff $(BLACK_FLAGS)
	flake8 scripts tests
	mypy scripts tests/bench

# The analyser follows this many states in each function, and its time grows with them.
ANALYSER_STATES ?= 25000

tidy:
	@echo clang-tidy
	@printf '%s\n' $(SOURCES) $(UNIT_SOURCES) tests/fuzz/targets.c | \
		ANALYSER_STATES=$(ANALYSER_STATES) \
		xargs -P $(JOBS) -I FILE sh scripts/tidy.sh FILE $(COMPILE_FLAGS)

format:
	@clang-format -i $(C_FILES)
	@black --quiet $(BLACK_FLAGS)
	@cd web && npx biome check --write

docs: all
	$(PYTHON) scripts/reference.py $(BUILD)/runsilo docs

bench:
	@sh scripts/deps.sh install build codec run page test
	@$(MAKE) -j$(JOBS) all
	@$(MAKE) run-bench

.PHONY: run-bench
run-bench:
	$(PYTHON) tests/bench/bench.py $(BUILD)/runsilo $(ONLY)

SHARE = $(DESTDIR)$(PREFIX)/share

install: all
	@$(BUILD)/runsilo --manual > $(BUILD)/runsilo.1
	install -D -m 755 $(BUILD)/runsilo '$(DESTDIR)$(PREFIX)/bin/runsilo'
	install -D -m 644 $(BUILD)/runsilo.1 '$(SHARE)/man/man1/runsilo.1'
	install -D -m 644 packaging/runsilo.bash '$(SHARE)/bash-completion/completions/runsilo'
	install -D -m 644 packaging/runsilo.zsh '$(SHARE)/zsh/site-functions/_runsilo'
	install -D -m 644 -t '$(SHARE)/doc/runsilo' README.md CHANGELOG.md LICENSE $(wildcard $(BUILD)/page/*.txt)
	cp -R docs examples '$(SHARE)/doc/runsilo'

install-compat: install
	for name in $(COMPAT); do ln -sf runsilo '$(DESTDIR)$(PREFIX)/bin/'$$name; done

NAME := runsilo-$(VERSION)

dist: $(BUILD)/page/app.js
	@test -f $<
	@git ls-files -z | tar --null -T - -czf $(BUILD)/$(NAME).tar.gz --owner 0 --group 0 \
		--transform 's,^page,web/built,S;s,^,$(NAME)/,S' -C $(BUILD) page
	@echo '  TAR   $(BUILD)/$(NAME).tar.gz'

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(BUILD)/deb PREFIX=/usr
	@sh packaging/deb.sh $(BUILD)/deb $(VERSION)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
