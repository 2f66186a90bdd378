# kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [base] # Sparring's own manifests.
namespace: sparring-PROJECT
images:
  - {name: sparring, newName: "PROJECT", newTag: local}
configMapGenerator:
  - name: run
    namespace: sparring
    behavior: replace
    files: [run.yaml]
    options: {disableNameSuffixHash: true}
