# Upgrades one npm package to its latest release, wherever it is declared.
# Put your package in place of `ms`, and your own repositories below. Then:
#   pullwright campaign run dependency-upgrade.yml --dry-run
# Each upgrade waits for approval, unless the operator's policy.allowedDependencies lists the package.
name: upgrade-ms
title: Upgrade ms to its latest release
repositories:
  - github:acme/*

# It edits only the manifests. The harness has the package manager rewrite the lockfiles.
codemod:
  registries: true
  command: |
    export PACKAGE=ms
    git grep -qF "\"$PACKAGE\"" -- '*package.json' || exit 0
    LATEST=$(npm view "$PACKAGE" version)
    export LATEST
    git ls-files -z -- package.json '*/package.json' | xargs -0 node -e '
      const fs = require("node:fs");
      const { PACKAGE, LATEST } = process.env;
      const declared = new RegExp(`("${PACKAGE.replaceAll(".", "\\.")}"\\s*:\\s*"[~^]?)(\\d+[.\\d]*)"`, "g");
      const newer = (version) => (version.localeCompare(LATEST, "en", { numeric: true }) < 0 ? LATEST : version);
      for (const path of process.argv.slice(1)) {
        const text = fs.readFileSync(path, "utf8");
        fs.writeFileSync(path, text.replace(declared, (_, start, version) => `${start}${newer(version)}"`));
      }'

instructions: |
  The package ms has been upgraded in the manifests, and something fails since. Read its changelog and
  its code among the installed packages, then adapt our code to the new release. Keep our behaviour
  as it is, and do not go back to the old release. Hand back if the new release cannot do what we need.

pilot: 5
wave: 20
budget: { usd: 50, usdPerRepository: 3 }
# schedule: "0 6 * * MON"
