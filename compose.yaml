# docker compose up --build                         trains geese for a few minutes
# docker compose --profile monitoring up --scale ai-server=4
# For another run, put a line in .env:              SPARRING_RUN=duel --minutes 30 --run-dir /runs/duel
name: sparring

x-service: &service
  image: sparring:local
  pull_policy: never
  restart: on-failure
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment: {SPARRING_TOKEN_FILE: /secrets/run/token}
  volumes: [token:/secrets/run:ro]
  depends_on:
    secrets: {condition: service_completed_successfully}
  healthcheck:
    # Starting Python for this would cost more than an idle service does.
    test: [CMD, bash, -c, 'exec 3<>/dev/tcp/$$HOSTNAME/9100 && printf "GET /readyz HTTP/1.0\r\n\r\n" >&3 && grep -qx ok <&3']
    interval: 5s
    start_period: 10m

services:
  secrets:
    image: sparring:local
    pull_policy: never
    build: .
    command: secret /secrets/run/token /secrets/grafana/password
    network_mode: none
    volumes: [token:/secrets/run, grafana-password:/secrets/grafana]

  coordinator:
    <<: *service
    command: serve coordinator --listen 0.0.0.0:7700 --metrics-port 9100 --run-dir /runs/run ${SPARRING_RUN:-geese --steps 1e7}
    ports: ["127.0.0.1:${SPARRING_PORT:-7700}:7700"]
    volumes: [token:/secrets/run:ro, runs:/runs]

  ai-server:
    <<: *service
    command: serve ai-server --coordinator coordinator:7700 --metrics-port 9100
    init: true # Reaps what a game leaves behind.

  dispatcher:
    <<: *service
    command: serve dispatcher --coordinator coordinator:7700 --metrics-port 9100

  # Scale these two together.
  memory-pool:
    <<: *service
    command: serve memory-pool --coordinator coordinator:7700 --metrics-port 9100
    volumes: [token:/secrets/run:ro, rings:/dev/shm]
  learner:
    <<: *service
    command: serve learner --coordinator coordinator:7700 --metrics-port 9100
    volumes: [token:/secrets/run:ro, rings:/dev/shm]
    stop_grace_period: 90s # It stays until the coordinator has its state.

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    command: --config.file=/etc/prometheus/compose.yaml --storage.tsdb.path=/prometheus --storage.tsdb.retention.size=2GB
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - ./deploy/rules:/etc/rules:ro
      - prometheus:/prometheus

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.4.3
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/password
      GF_PATHS_CONFIG: /etc/sparring/grafana.ini
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/grafana.ini:/etc/sparring/grafana.ini:ro
      - ./deploy/grafana/datasource.yaml:/etc/grafana/provisioning/datasources/sparring.yaml:ro
      - ./deploy/grafana/provider.yaml:/etc/grafana/provisioning/dashboards/sparring.yaml:ro
      - ./deploy/dashboards:/etc/dashboards:ro
      - grafana-password:/secrets/grafana:ro
    depends_on:
      secrets: {condition: service_completed_successfully}

volumes:
  runs:
  token:
  grafana-password:
  prometheus:
  rings:
    driver_opts: {type: tmpfs, device: tmpfs, o: "size=1g,mode=1777"}
