#!/bin/bash
# Runs the file tests again with a decimal-comma locale at hand, which few machines have installed.
export LOCPATH=$TMPDIR/locales
mkdir -p "$LOCPATH"
if ! localedef -i de_DE -f UTF-8 "$LOCPATH/de_DE.UTF-8" 2>/dev/null; then
    echo "skipped decimal_comma: localedef cannot make de_DE.UTF-8; install the package locales"
elif "$BUILD/test/database/test_files" 2>&1 | grep -q '^success: a_decimal_comma'; then
    echo "ok decimal_comma"
else
    echo "not ok decimal_comma"
fi
