# docker compose up
# docker compose run --rm trainer train /data/corpus.txt -o /models/my.gramvec
# GRAMVEC_MODEL=/models/my.gramvec docker compose up
x-common: &common
  build: .
  image: gramvec:local
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  gramvec:
    <<: *common
    ports: ["127.0.0.1:${GRAMVEC_PORT:-8000}:8000"]
    environment: # a name without a value is passed on only if it is set
      GRAMVEC_MODEL:
      GRAMVEC_WORKERS:
      GRAMVEC_API_KEY:
    volumes:
      - models:/models:ro
      - snapshots:/snapshots
      - ${GRAMVEC_DATA_DIR:-.}:/data:ro
    restart: unless-stopped
    stop_grace_period: 30s

  trainer:
    <<: *common
    profiles: [tools]
    command: [train, --help]
    healthcheck: { disable: true }
    volumes:
      - models:/models
      - ${GRAMVEC_DATA_DIR:-.}:/data:ro

volumes:
  models:
  snapshots:
