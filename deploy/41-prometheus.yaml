apiVersion: apps/v1
kind: Deployment
metadata: {name: prometheus, namespace: sparring}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: prometheus}
  template:
    metadata:
      labels: {app: prometheus, tier: monitoring}
    spec:
      serviceAccountName: prometheus
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: prometheus
          image: prom/prometheus:v3.5.0
          args:
            - --config.file=/etc/prometheus/kubernetes.yaml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.size=2GB
          ports:
            - {name: http, containerPort: 9090}
          resources:
            requests: {cpu: 25m, memory: 256Mi}
          volumeMounts:
            - {name: settings, mountPath: /etc/prometheus, readOnly: true}
            - {name: rules, mountPath: /etc/rules, readOnly: true}
            - {name: data, mountPath: /prometheus}
          readinessProbe:
            httpGet: {path: /-/ready, port: 9090}
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /-/healthy, port: 9090}
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: settings
          configMap: {name: prometheus-files}
        - name: rules
          configMap: {name: rules-files}
        - name: data # The lasting record is metrics.jsonl, in the run folder.
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata: {name: prometheus, namespace: sparring}
spec:
  selector: {app: prometheus}
  ports:
    - port: 9090
