# Nothing gets in but what is listed here. Probes and `kubectl port-forward` do not count as traffic.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed, namespace: sparring}
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: services, namespace: sparring}
spec:
  podSelector:
    matchLabels: {tier: run}
  ingress:
    - from:
        - podSelector:
            matchLabels: {tier: run}
      ports: [{port: 7700}, {port: 7701}]
    - from:
        - podSelector:
            matchLabels: {app: prometheus}
      ports: [{port: 9100}, {port: 9101}]
---
# torch.distributed chooses its own ports, and has no authentication.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: learners, namespace: sparring}
spec:
  podSelector:
    matchLabels: {app: learner}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: learner}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: prometheus, namespace: sparring}
spec:
  podSelector:
    matchLabels: {app: prometheus}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: grafana}
      ports: [{port: 9090}]
