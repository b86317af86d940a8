#!/bin/sh
# Hands the event to the first spx there is. Without one it does nothing, as the plugin is on in every project.
export SPX_PLUGIN=1
for spx in "$CLAUDE_PROJECT_DIR/node_modules/.bin/spx-ledger" spx-ledger "$CLAUDE_PLUGIN_ROOT/../dist/spx.cjs" spx; do
  if command -v "$spx" >/dev/null 2>&1; then exec "$spx" hook claude; fi
done
