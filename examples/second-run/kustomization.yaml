# A run beside the first, with its own token, volume and monitoring: kubectl apply -k examples/second-run
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../deploy]
namespace: sparring-duel
configMapGenerator:
  - name: run
    namespace: sparring
    behavior: replace
    files: [run.yaml]
    options: {disableNameSuffixHash: true}
