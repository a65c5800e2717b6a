#!/usr/bin/env bash
# Push the packages that build.sh made: package/push.sh REGISTRY TAG
# OUT and CROSSPLANE mean what they mean to build.sh. Every architecture found goes under the one tag.
set -euo pipefail

OUT=${OUT:-$(cd "$(dirname "$0")/.." && pwd)/dist}
CROSSPLANE=${CROSSPLANE:-crossplane}

if (($# != 2)); then
  echo "usage: $0 REGISTRY TAG, such as registry.example.com/platform v0.1.0" >&2
  exit 2
fi

functions=("$OUT"/function-holdfast-*.xpkg)
configuration=$OUT/configuration-holdfast.xpkg
if [[ ! -f ${functions[0]} || ! -f $configuration ]]; then
  echo "$0: $OUT does not hold both packages; run make xpkg first" >&2
  exit 2
fi

"$CROSSPLANE" xpkg push --package-files "$(IFS=, && echo "${functions[*]}")" "$1/function-holdfast:$2"
"$CROSSPLANE" xpkg push --package-files "$configuration" "$1/configuration-holdfast:$2"
