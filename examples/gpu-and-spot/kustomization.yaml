# Learners on GPUs, and AI servers on spot nodes: kubectl apply -k examples/gpu-and-spot
# Push two images first, and put their names here and in learner.yaml:
#   docker build --tag registry.example.com/sparring:cpu .
#   docker build --tag registry.example.com/sparring:cuda --build-arg DEVICE=cuda .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../deploy]
images:
  - {name: sparring, newName: registry.example.com/sparring, newTag: cpu}
configMapGenerator:
  - name: run
    namespace: sparring
    behavior: replace
    files: [run.yaml]
    options: {disableNameSuffixHash: true}
patches:
  - path: learner.yaml
  - path: ai-server.yaml
  - path: steady.yaml
    target: {kind: Deployment, name: coordinator|dispatcher|learner}
