name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  packages: write

jobs:
  release:
    runs-on: ubuntu-24.04
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Check the tag against the version
        run: |
          python3 -m venv .venv
          .venv/bin/pip install --constraint constraints.txt .
          version=$(.venv/bin/python -c 'import farshore; print(farshore.__version__)')
          test "v$version" = "$GITHUB_REF_NAME"
          echo "VERSION=$version" >> "$GITHUB_ENV"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
      - name: Build and push the images
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          build=(docker buildx build --push --platform "linux/amd64,linux/arm64")
          "${build[@]}" --tag "$IMAGE:$VERSION" .
          "${build[@]}" --tag "$IMAGE-agent:$VERSION" --target agent .
      - name: Publish the chart, the manifests and the wheel
        run: |
          sed -i "s|^  repository: .*|  repository: $IMAGE|" charts/farshore/values.yaml
          helm package charts/farshore --destination dist
          .venv/bin/farshore manifests --image "$IMAGE:$VERSION" > dist/farshore.yaml
          .venv/bin/pip wheel --no-deps --wheel-dir dist .
          gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
