# Your own image and game: kubectl apply -k examples/own-game
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../deploy]
images:
  - {name: sparring, newName: my-game, newTag: local}
configMapGenerator:
  - name: run
    namespace: sparring
    behavior: replace
    files: [run.yaml]
    options: {disableNameSuffixHash: true}
patches:
  - path: coordinator.yaml
