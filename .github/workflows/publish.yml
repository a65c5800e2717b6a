name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the project's version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install the Crossplane CLI
        run: |
          .ci/tools crossplane
          echo "$HOME/.cache/holdfast-tools/bin" >>"$GITHUB_PATH"
      - uses: docker/setup-qemu-action@v3
        with:
          platforms: arm64
      - name: Build
        run: make xpkg ARCHS="amd64 arm64"
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ secrets.GITHUB_TOKEN }}
      - name: Push
        run: package/push.sh "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" "$GITHUB_REF_NAME"
