# No `replicas`: it starts at one, and applying again keeps what `kubectl scale` or the coordinator chose.
apiVersion: apps/v1
kind: Deployment
metadata: {name: dispatcher, namespace: sparring}
spec:
  strategy: # A full cluster has no room for a spare pod.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}
  selector:
    matchLabels: {app: dispatcher}
  template:
    metadata:
      labels: {app: dispatcher, tier: run}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 15
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dispatcher
          image: sparring:local
          args: [serve, dispatcher, "--coordinator=coordinator:7700", "--listen=0.0.0.0:7700", --metrics-port=9100]
          env:
            - name: SPARRING_TOKEN
              valueFrom:
                secretKeyRef: {name: token, key: token}
          ports:
            - {name: metrics, containerPort: 9100}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          startupProbe:
            httpGet: {path: /healthz, port: 9100}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: 9100}
            timeoutSeconds: 5
            periodSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: 9100}
            timeoutSeconds: 5
            periodSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
