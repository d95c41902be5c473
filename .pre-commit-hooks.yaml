- id: gpu-doctor-lint
  name: Check GPU manifests
  description: Finds mistakes in the manifests of GPU pods. It needs no cluster.
  entry: gpu-doctor lint
  language: node
  types: [yaml]
