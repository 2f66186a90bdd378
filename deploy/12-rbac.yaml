# Only the coordinator and Prometheus have an account. Neither can create a pod or change what one runs.
apiVersion: v1
kind: ServiceAccount
metadata: {name: coordinator, namespace: sparring}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: coordinator, namespace: sparring}
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: [ai-server, dispatcher, learner]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [released-workers]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [token, grafana]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: coordinator, namespace: sparring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: coordinator}
subjects:
  - {kind: ServiceAccount, name: coordinator, namespace: sparring}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: prometheus, namespace: sparring}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: prometheus, namespace: sparring}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: prometheus, namespace: sparring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: prometheus}
subjects:
  - {kind: ServiceAccount, name: prometheus, namespace: sparring}
