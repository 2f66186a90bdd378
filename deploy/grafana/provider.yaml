apiVersion: 1
providers:
  - name: Sparring
    type: file
    options: {path: /etc/dashboards}
