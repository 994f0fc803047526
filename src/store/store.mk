# What the build makes of the .def tables: views that describe the file, and a check of SQL's names.
DICTIONARY := build/generated/schema/dictionary.sql
SQL += $(DICTIONARY)

$(DICTIONARY): tools/write-dictionary.awk $(sort $(wildcard src/model/*.def)) \
               $(sort $(wildcard schema/*.sql)) schema/dictionary.sql.in
	@mkdir -p $(@D)
	awk -f $^ >$@

build/generated/sql.c: | build/generated/sql-names-checked
build/generated/sql-names-checked: tools/check-sql-names.awk $(sort $(wildcard src/*/*.def)) \
                                   $(sort $(shell find schema src -name '*.sql'))
	@mkdir -p $(@D)
	@awk -f $^
	@touch $@
