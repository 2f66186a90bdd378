# Learners on GPUs, and AI servers on spot nodes: kubectl apply -k examples/gpu-and-spot
# Push two images first, and put their names here and in learner.yaml:
#   docker build --platform linux/amd64 --tag registry.example.com/sparring:cpu-1 .
#   docker build --platform linux/amd64 --tag registry.example.com/sparring:cuda-1 --build-arg DEVICE=cuda .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../deploy]
images:
  - {name: sparring, newName: registry.example.com/sparring, newTag: cpu-1}
configMapGenerator:
  - name: run
    namespace: sparring
    behavior: replace
    files: [run.yaml]
    options: {disableNameSuffixHash: true}
patches:
  - path: coordinator.yaml
  - path: dispatcher.yaml
  - path: learner.yaml
  - path: ai-server.yaml
  - path: steady.yaml
    target: {kind: Deployment, name: coordinator|dispatcher|learner|prometheus|grafana}
