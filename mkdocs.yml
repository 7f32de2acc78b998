site_name: Farshore
docs_dir: build/manual # `make docs` gathers the pages there.
site_dir: build/site
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
theme:
  name: material
  font: false # The pages load nothing from elsewhere.
  features: [content.code.copy, navigation.sections, search.highlight]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
nav:
  - Home: README.md
  - Learn:
      - Tutorial: docs/tutorial.md
      - docs/from-flower.md
      - docs/glossary.md
  - Federated learning:
      - docs/federated.md
      - docs/experiments.md
      - docs/apps.md
      - docs/fleets.md
      - docs/privacy.md
      - docs/transfers.md
      - docs/models.md
      - docs/federation.md
  - Other work:
      - docs/edge.md
      - docs/training.md
      - docs/trainjob.md
      - docs/kueue.md
      - docs/platform.md
      - docs/machines.md
  - Tools:
      - docs/cli.md
      - docs/python.md
      - docs/dashboard.md
      - docs/local-cluster.md
      - docs/node.md
  - Operating:
      - docs/install.md
      - docs/takeover.md
      - docs/operator.md
      - docs/agent.md
  - Examples:
      - examples/pytorch/README.md
      - examples/lora/README.md
      - examples/models/README.md
  - Reference:
      - Rules:
          - docs/reference/rules/edge.md
          - docs/reference/rules/federated.md
          - docs/reference/rules/training.md
          - docs/reference/rules/federation.md
          - docs/reference/rules/platform.md
          - docs/reference/rules/machines.md
      - Fields:
          - docs/reference/README.md
          - docs/reference/edge.md
          - docs/reference/training.md
          - docs/reference/federation.md
          - docs/reference/platform.md
          - docs/reference/machines.md
      - docs/compatibility.md
      - docs/limits.md
      - docs/performance.md
      - docs/reliability.md
  - Developing:
      - CONTRIBUTING.md
      - docs/architecture.md
      - docs/extending.md
      - docs/testing.md
